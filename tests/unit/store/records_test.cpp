#include <algorithm>

#include "base/file.h"
#include "store/store_test.h"
#include "wire/codec.h"

namespace sluice::store {
namespace {

SLUICE_ON_BOTH_STORES(StoreTest);

TEST_P(StoreTest, EveryKindOfRecordComesBack) {
  const auto job = make_job(7, std::string("\xff\0name", 6));
  job->state = JobState::Running;
  job->attempt = 1;
  job->allocation.shares = {{.node = "n1", .cpus = 2}};
  const auto attempt = attempt_of(*job);
  commit({.jobs = {make_job(9), make_job(8), job},
          .removed_jobs = {JobKey{8}},
          .steps = {{.attempt = attempt, .id = 1},
                    {.attempt = attempt, .id = 0, .state = JobState::Completed},
                    {.attempt = {JobKey{8}, 0}, .id = 2}},
          .nodes = {{.name = "n1"}, {.name = "n1", .reason = "fan"}},
          .receipts = {{1, "old", "x"}, {2, "token", ""}},
          .dropped_receipts = {{0, 2}},
          .counters = Counters{3, 10, 11},
          .partition_edits = PartitionEdits{.config_digest = "digest"}});
  commit({});
  const auto state = reopen();
  ASSERT_EQ(ids_of(jobs_of(state)), (Ids{7, 9}));
  EXPECT_EQ(wire::encode(*jobs_of(state)[0]), wire::encode(*job));
  ASSERT_EQ(state.running_steps.size(), 1);
  EXPECT_EQ(state.running_steps[0].id, 1);
  ASSERT_EQ(state.nodes.size(), 1);
  EXPECT_EQ(state.nodes[0].reason, "fan");
  ASSERT_EQ(state.receipts.size(), 1);
  EXPECT_EQ(state.receipts[0].token, "token");
  EXPECT_EQ(state.counters.next_job_id, 11);
  EXPECT_EQ(state.partition_edits.config_digest, "digest");
  const auto steps = steps_of(attempt);
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[0].state, JobState::Completed);
}

TEST_P(StoreTest, ABigSpecIsSharedAndWrittenOnce) {
  const std::string long_name(100'000, 'x');
  const auto big = std::make_shared<const JobSpec>(JobSpec{.comment = long_name});
  Batch batch{.jobs = {make_job(1), make_job(2)}};
  for (JobId id = 3; id <= 100; ++id) {
    const auto task = make_job(id);
    task->spec = big;
    batch.jobs.push_back(task);
  }
  commit(batch);
  commit({.history = jobs_of(reopen())});
  const auto jobs = jobs_of(reopen());
  EXPECT_EQ(jobs[2]->spec, jobs[99]->spec);
  EXPECT_EQ(jobs[99]->spec->comment, long_name);
  EXPECT_EQ(find({}).back()->spec->comment, long_name);
  EXPECT_EQ(database().number("SELECT count(*) FROM specs"), 1);
  EXPECT_LT(database().number("SELECT max(length(spec)) FROM jobs").value(), 1000);
}

TEST_P(StoreTest, AnUnusedBlobIsErasedUnlessHistoryHoldsIt) {
  const auto kept = make_blob("a kept script");
  const auto secret = make_blob("PASSWORD=" + std::string(10'000, 's'));
  const auto job = make_job(1);
  job->script_digest = kept.digest;
  commit({.new_blobs = {kept, secret, make_blob("")}});
  reopen();
  EXPECT_EQ(*store->blob(secret.digest).value(), *secret.bytes);
  EXPECT_EQ(*store->blob(digest_of("")).value(), "");
  commit({.new_blobs = {secret}, .history = {job}, .unused_blobs = {kept.digest, secret.digest}});
  EXPECT_FALSE(store->blob(secret.digest));
  EXPECT_EQ(store->open_reader().value()->blob(kept.digest).value(), *kept.bytes);
  store.reset();
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    const auto bytes = read_file(entry.path()).value();
    EXPECT_FALSE(bytes.contains("PASSWORD") || bytes.contains("ssssssss")) << entry.path();
  }
}

TEST_P(StoreTest, AnyBytesSurviveAndSortAsBytes) {
  const std::vector<std::string> names{"", std::string("\0", 1), "'); --", "B", "\\x41", "a", "a?$1", "\xff"};
  Batch batch;
  for (const auto& name : names) batch.nodes.insert(batch.nodes.begin(), {.name = name});
  // As long as a name may be, and with nothing to compress.
  std::string noise;
  while (noise.size() < 4096) noise += digest_of(noise);
  const auto job = make_job(1);
  job->spec = std::make_shared<JobSpec>(JobSpec{.name = noise, .account = noise});
  job->start_time = 1;
  job->end_time = 2;
  job->state = JobState::Completed;
  batch.history = {job};
  commit(batch);
  EXPECT_TRUE(std::ranges::equal(reopen().nodes, names, {}, &NodeRecord::name));
  EXPECT_EQ(find({.names = {to_lower(noise)}}).at(0)->spec->name, noise);
  EXPECT_EQ(database().number("SELECT count(*) FROM usage_payers"), 1);
}

TEST_P(StoreTest, ABigQueueComesBackInOrder) {
  Batch batch;
  for (JobId id = 6000; id > 0; --id) batch.jobs.push_back(make_job(id, std::string(id % 50 == 0 ? 2000 : 900, 'n')));
  commit(batch);
  const auto ids = ids_of(jobs_of(reopen()));
  EXPECT_EQ(ids.size(), 6000);
  EXPECT_TRUE(std::ranges::is_sorted(ids, std::less_equal{}));
  EXPECT_GT(store->open_reader().value()->size_bytes().value(), 6000 * 900);
}

TEST_P(StoreTest, ABlobCanComeBackAfterItWasErased) {
  const auto blob = make_blob("script");
  commit({.new_blobs = {blob}});
  commit({.unused_blobs = {blob.digest}});
  commit({.new_blobs = {blob}});
  reopen();
  EXPECT_EQ(*store->blob(blob.digest).value(), "script");
}

}  // namespace
}  // namespace sluice::store
