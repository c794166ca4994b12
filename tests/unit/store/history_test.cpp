#include <algorithm>
#include <random>

#include "base/text.h"
#include "model/history_edit.h"
#include "store_test.h"

namespace sluice::store {
namespace {

std::vector<AttemptId> attempts_of(const std::vector<JobPtr>& jobs) {
  std::vector<AttemptId> attempts;
  attempts.reserve(jobs.size());
  for (const auto& job : jobs) attempts.push_back(attempt_of(*job));
  return attempts;
}

// The obvious way to answer a search.
bool matches(const HistorySearch& search, const JobRecord& job) {
  if (job.submit_time > search.until || job.end_time < search.since || attempt_of(job) <= search.after) return false;
  if (!search.ids.empty()) return search.ids.contains(job.id) || (job.array && search.ids.contains(job.array->id));
  if (!search.names.empty()) return std::ranges::count(search.names, to_lower(job.spec->name)) != 0;
  return search.users.empty() || std::ranges::count(search.users, job.owner.user) != 0 ||
         std::ranges::count(search.users, std::to_string(job.owner.uid)) != 0;
}

TEST_P(StoreTest, EverySearchFindsWhatAPlainFilterDoes) {
  constexpr JobId kJobs = 5000;
  std::mt19937 random(5);
  const auto below = [&](std::uint32_t bound) { return static_cast<std::uint32_t>(random() % bound); };
  std::vector<JobPtr> all;
  for (JobId id = 1; id <= kJobs; ++id) {
    const auto job = make_job(id, format("Name{}", below(4)));
    job->key = JobKey{id + id / 2000 * 5000};
    job->owner.uid = below(3);
    job->owner.user = format("user{}", job->owner.uid);
    job->submit_time = Instant{10} * id;
    job->end_time = job->submit_time + (below(2000) == 0 ? 30'000 : below(100));
    if (id % 1000 > 400) job->array = ArrayPart{.id = id / 1000 * 1000 + 401, .tasks = IndexSet::of(id % 1000)};
    all.push_back(job);
    if (below(10) != 0) continue;
    const auto again = std::make_shared<JobRecord>(*job);
    again->attempt = 1;
    all.push_back(again);
  }
  Batch batch{.history = all};
  std::ranges::shuffle(batch.history, random);
  commit(batch);

  std::size_t found = 0;
  for (int round = 0; round < 60; ++round) {
    HistorySearch search{.since = round % 5 == 0 ? 0 : below(10 * kJobs)};
    search.until = search.since + (round % 3 == 0 ? 10 * kJobs : below(5000));
    if (round % 7 == 0) search.after = attempt_of(*all[below(kJobs)]);
    if (round % 4 == 1) search.names = {"name1", "none", "name3"};
    if (round % 4 == 2) search.users = {"user1", "2", "1"};
    for (int count = 0; round % 4 == 3 && count < 40; ++count)
      search.ids[below(2) == 0 ? below(kJobs) : below(5) * 1000 + 401];
    auto expected = all;
    std::erase_if(expected, [&](const JobPtr& job) { return !matches(search, *job); });
    ASSERT_EQ(attempts_of(find(search, 1 + below(700))), attempts_of(expected)) << "round " << round;
    found += expected.size();
  }
  EXPECT_GT(found, 4 * kJobs);
}

TEST_P(StoreTest, AWrappedIdMeansItsNewestJob) {
  Batch batch;
  for (const JobId id : {7, 8, 7, 9}) {
    const auto job = make_job(id);
    job->key = JobKey{batch.history.size() + 1};
    if (id == 8 || batch.history.empty()) job->array = ArrayPart{.id = 7};
    batch.history.push_back(job);
  }
  commit(batch);
  EXPECT_EQ(ids_of(find({.ids = {{7, {}}}})), (Ids{7, 8, 7}));
  EXPECT_EQ(attempts_of(find({.ids = {{7, {}}}, .newest_of_id = true})), std::vector<AttemptId>{{JobKey{3}}});
  EXPECT_TRUE(find({.ids = {{7, {JobKey{5}}}}, .newest_of_id = true}).empty());
}

TEST_P(StoreTest, ASearchForTasksPassesOverTheOthersButNotOverGroups) {
  Batch batch;
  for (JobId id = 2; id <= 6; ++id) {
    const auto job = make_job(id);
    job->array = ArrayPart{.id = 1, .tasks = id == 6 ? *IndexSet::parse("20-30", 100) : IndexSet::of(id - 2)};
    batch.history.push_back(job);
  }
  commit(batch);
  EXPECT_EQ(ids_of(find({.ids = {{1, {.tasks = {0, 2, 25}}}}})), (Ids{2, 4, 6}));
}

TEST_P(StoreTest, ManyStepsComeInPieces) {
  const AttemptId attempt{JobKey{1}};
  Batch batch;
  for (StepId id = 0; id < 2500; ++id)
    batch.steps.push_back({.attempt = attempt, .id = id, .name = std::string(id < 500 ? 1000 : 1, 'n')});
  commit(batch);
  std::vector<std::string> piece;
  const auto next = store->open_reader().value()->steps(attempt, 0, piece).value();
  EXPECT_EQ(next, piece.size());
  const auto steps = steps_of(attempt);
  ASSERT_EQ(steps.size(), 2500);
  EXPECT_TRUE(std::ranges::is_sorted(steps, std::less_equal{}, &StepRecord::id));
}

TEST_P(StoreTest, AListingGetsEachAttemptsStepsInAnyOrder) {
  std::mt19937 random(3);
  std::vector<std::pair<AttemptId, std::size_t>> counts;
  Batch batch;
  for (std::uint32_t index = 2; index < 400; ++index) {
    const auto [attempt, count] =
        counts.emplace_back(AttemptId{JobKey{index / 2}, index % 2}, index % 97 == 0 ? 600 : random() % 4);
    for (StepId id = 0; id < count; ++id) batch.steps.push_back({.attempt = attempt, .id = id});
  }
  commit(batch);
  std::shuffle(counts.begin() + 300, counts.end(), random);
  const auto reader = store->open_reader().value();
  EXPECT_TRUE(reader->at_once([&] {
    for (const auto& [attempt, count] : counts) {
      std::vector<std::string> steps;
      EXPECT_EQ(reader->steps(attempt, 0, steps).value(), std::nullopt);
      EXPECT_EQ(steps.size(), count);
      if (count != 0) {
        EXPECT_EQ(steps.back(), wire::encode(StepRecord{.attempt = attempt, .id = static_cast<StepId>(count - 1)}));
      }
    }
    return Result<>();
  }));
}

TEST_P(StoreTest, AnAmendmentChangesOnlyItsAttempts) {
  const auto first = make_job(1, std::string(2000, 'n'));
  const auto second = make_job(2);
  second->spec = first->spec;
  commit({.history = {first, second}});
  const HistoryEdit edit{.amendment = {.comment = "paid", .derived_exit = ExitStatus{3}},
                         .amended = {{JobKey{1}}, {JobKey{9}}}};
  commit({.history_edits = {std::make_shared<const HistoryEdit>(edit)}});
  const auto jobs = find({});
  ASSERT_EQ(ids_of(jobs), (Ids{1, 2}));
  EXPECT_EQ(jobs[0]->spec->comment, "paid");
  EXPECT_EQ(jobs[0]->derived_exit.code, 3);
  EXPECT_EQ(jobs[1]->spec->comment, "");
  EXPECT_EQ(jobs[1]->spec->name, first->spec->name);
}

}  // namespace
}  // namespace sluice::store
