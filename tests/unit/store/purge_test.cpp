#include "store/purge.h"

#include <filesystem>

#include "base/file.h"
#include "base/text.h"
#include "base/time.h"
#include "model/purge_age.h"
#include "store/archive_load.h"
#include "store_test.h"

namespace sluice::store {
namespace {

namespace fs = std::filesystem;
using enum RecordKind;

Instant at(std::string_view time) { return parse_instant(time, 0).value(); }

class PurgeTest : public StoreTest {
 protected:
  // Job N ran on the Nth of March, with one step. 1 and 3 have the same script and the same big spec.
  PurgeTest() {
    Batch batch{.new_blobs = {shared, own, environment}};
    for (JobId id = 1; id <= 3; ++id) {
      const auto job = make_job(id, std::string(2000, static_cast<char>('a' + id)));
      if (id == 3) job->spec = batch.history.front()->spec;
      job->submit_time = at(format("2030-03-0{}T10:00", id));
      job->end_time = job->submit_time + 60;
      job->script_digest = (id == 2 ? own : shared).digest;
      if (id == 2) job->environment_digest = environment.digest;
      batch.history.push_back(job);
      batch.steps.push_back({.attempt = attempt_of(*job),
                             .state = JobState::Completed,
                             .start_time = job->submit_time,
                             .end_time = job->end_time});
    }
    commit(batch);
  }

  void apply(const Parcel& parcel) {
    for (const auto& edit : parcel.edits) commit({.history_edits = {std::make_shared<const HistoryEdit>(edit)}});
  }

  // At noon on the 4th, so that a day's age leaves job 3.
  Result<std::vector<std::string>> purge(std::vector<RecordKind> archived, RecordKind kind = Job) {
    Purge run(location, "test", {{{kind, *parse_purge_age("1day")}}, std::move(archived), archives},
              at("2030-03-04T12:00"));
    while (!run.done()) {
      const auto parcel = run.advance();
      if (!parcel) return fail(parcel.error());
      apply(*parcel);
    }
    return run.files();
  }

  std::uint64_t load(const std::vector<std::string>& files) {
    std::uint64_t added = 0;
    for (const auto& file : files) {
      const auto plan = plan_load(location, "test", file).value();
      apply(plan.parcel);
      added += plan.parcel.records;
    }
    return added;
  }

  std::string refusal_of(const std::string& file, const std::string& cluster = "test") {
    const auto plan = plan_load(location, cluster, file);
    return plan ? "" : describe(plan.error());
  }

  Blob shared = make_blob("shared script");
  Blob own = make_blob("own script");
  Blob environment = make_blob("SECRET=1");
  std::string archives = folder.file("archives");
};
SLUICE_ON_BOTH_STORES(PurgeTest);

TEST(PurgeAge, CountsFromTheStartOfItsUnit) {
  const auto cutoff = [](const char* age) {
    return cutoff_of(parse_purge_age(age).value(), at("2030-03-31T12:34:56"));
  };
  EXPECT_EQ(cutoff("13"), at("2029-02-01"));
  EXPECT_EQ(cutoff("1Month"), at("2030-02-01"));
  EXPECT_EQ(cutoff("31days"), at("2030-02-28"));
  EXPECT_EQ(cutoff("2hours"), at("2030-03-31T10:00"));
  for (const auto* bad : {"", "0", "-1", "days", "1week", "1.5", "99999999999"})
    EXPECT_FALSE(parse_purge_age(bad)) << bad;
}

TEST_P(PurgeTest, OldJobsGoWithAllThatOnlyTheyUsed) {
  EXPECT_TRUE(purge({}).value().empty());
  const auto left = find({});
  ASSERT_EQ(ids_of(left), Ids{3});
  EXPECT_EQ(left[0]->spec->name[0], 'b');
  EXPECT_TRUE(steps_of({JobKey{2}}).empty());
  EXPECT_EQ(steps_of({JobKey{3}}).size(), 1);
  EXPECT_TRUE(store->blob(shared.digest));
  EXPECT_EQ(database().number("SELECT count(*) FROM blobs"), 1);
  EXPECT_EQ(database().number("SELECT count(*) FROM specs"), 1);
  if (server) return;
  store.reset();
  const auto bytes = read_file(path).value();
  EXPECT_FALSE(bytes.contains("SECRET") || bytes.contains("own script") || bytes.contains("CCCCCCCC") ||
               bytes.contains("cccccccc"));
}

TEST_P(PurgeTest, StepsMayGoBeforeTheirJobs) {
  ASSERT_TRUE(purge({}, Step));
  EXPECT_EQ(find({}).size(), 3);
  EXPECT_TRUE(steps_of({JobKey{1}}).empty());
}

// Row A6.
TEST_P(PurgeTest, ArchivesAreNamedAfterTheirPeriodsAndLoadOnce) {
  const auto before = find({});
  const auto files = purge({Job, Step}).value();
  std::vector<std::string> names;
  for (const auto& file : files) {
    names.emplace_back(file_name_of(file));
    EXPECT_EQ(fs::status(file).permissions(), fs::perms{0600});
  }
  EXPECT_EQ(names, (std::vector<std::string>{"test_step_table_archive_2030-03-01T10:00:00_2030-03-02T10:01:00",
                                             "test_job_script_table_archive_2030-03-01T10:00:00_2030-03-02T10:01:00",
                                             "test_job_env_table_archive_2030-03-02T10:00:00_2030-03-02T10:01:00",
                                             "test_job_table_archive_2030-03-01T10:00:00_2030-03-02T10:01:00"}));
  EXPECT_EQ(load(files), 6);
  EXPECT_EQ(load(files), 0);
  const auto after = find({});
  ASSERT_EQ(after.size(), before.size());
  for (std::size_t job = 0; job < after.size(); ++job) EXPECT_EQ(wire::encode(*after[job]), wire::encode(*before[job]));
  EXPECT_EQ(*store->blob(environment.digest).value(), "SECRET=1");
  EXPECT_EQ(steps_of({JobKey{1}}).size(), 1);
  EXPECT_EQ(purge({Job}).value().back(), files.back() + ".2");
}

TEST_P(PurgeTest, LoadedTransactionsKeepTheirIdsFromLaterOnes) {
  commit({.transactions = {{.time = 1, .action = "first"}, {.time = 2, .action = "second"}}});
  const auto files = purge({RecordKind::Transaction}, RecordKind::Transaction).value();
  EXPECT_EQ(database().number("SELECT count(*) FROM transactions"), 0);
  std::optional<TestServer> other;
  location = Location(folder.file("other.db"), server ? other.emplace().url() : "");
  reopen();
  EXPECT_EQ(load(files), 2);
  EXPECT_EQ(load(files), 0);
  commit({.transactions = {{.time = 3, .action = "third"}}});
  EXPECT_EQ(database().number("SELECT id FROM transactions WHERE time = 3"), 3);
}

TEST_P(PurgeTest, NothingGoesIfItsArchiveCannotBeWritten) {
  ASSERT_TRUE(replace_file(archives, "a file is in the way", 0600, Durability::ProcessCrash));
  EXPECT_FALSE(purge({Job, Step}));
  EXPECT_EQ(find({}).size(), 3);
  EXPECT_EQ(steps_of({JobKey{1}}).size(), 1);
}

TEST_P(PurgeTest, ADamagedOrForeignArchiveIsRefused) {
  const auto file = purge({Job}).value().back();
  EXPECT_TRUE(refusal_of(file, "other").ends_with("is from cluster test, and this is other"));
  commit({.history = {std::make_shared<JobRecord>(JobRecord{.key = JobKey{2}, .id = 77, .spec = make_job(1)->spec})}});
  EXPECT_TRUE(refusal_of(file).contains("is from another store"));
  auto bytes = read_file(file).value();
  bytes[bytes.size() / 2] ^= 1;
  ASSERT_TRUE(replace_file(file, bytes, 0600, Durability::ProcessCrash));
  EXPECT_TRUE(refusal_of(file).ends_with("is cut short or damaged"));
  EXPECT_TRUE(refusal_of(archives).ends_with("is not a regular file"));
}

}  // namespace
}  // namespace sluice::store
