#include <algorithm>
#include <random>

#include "base/text.h"
#include "model/job_tres.h"
#include "store/report_reader.h"
#include "store/store_test.h"
#include "store/stretch_block.h"

namespace sluice::store {
namespace {

constexpr Instant kStart = 1'700'000'000;

class UsageTest : public StoreTest {
 protected:
  // CPU-seconds by account.
  std::map<std::string, std::int64_t> stored_usage(Period period) {
    std::map<std::string, std::int64_t> sums;
    const auto snapshot = reader.take_snapshot(period).value();
    EXPECT_TRUE(reader.read(snapshot, [&](auto stretches) {
      for (const auto& one : stretches) {
        const auto seconds = std::min(one.end(), period.end) - std::max(one.start, period.begin);
        const auto cpus = amount_in(reader.terms().charges[one.charge].tres, {TresType::Cpu});
        if (seconds > 0) sums[reader.terms().payers[one.payer].account] += seconds * static_cast<std::int64_t>(cpus);
      }
    }));
    return sums;
  }

  ReportReader reader{Database::open(location, Database::Access::Read).value()};
};
SLUICE_ON_BOTH_STORES(UsageTest);

// Starts, ends, requeues and forgets jobs at random, and notes what ran as it goes.
class Workload {
 public:
  Batch step() {
    now += pick(30);
    Batch batch;
    for (auto count = pick(12); count > 0; --count) {
      auto& job = jobs_[pick(jobs_.size())];
      if (std::ranges::any_of(batch.jobs, [&](const JobPtr& one) { return one->key == job.key; })) continue;
      advance(job, batch);
      batch.jobs.push_back(std::make_shared<JobRecord>(job));
    }
    return batch;
  }

  std::map<std::string, std::int64_t> usage(Period period) const {
    std::map<std::string, std::int64_t> sums;
    for (const auto& [attempt, job] : started_) {
      const auto seconds = std::min(job.end_time, period.end) - std::max(job.start_time, period.begin);
      if (seconds > 0) sums[job.spec->account] += seconds * allocated_cpus(job.allocation);
    }
    return sums;
  }

  std::uint32_t pick(std::size_t count) { return random_() % count; }
  Instant now = kStart;

 private:
  void advance(JobRecord& job, Batch& batch) {
    if (job.key != JobKey::None && job.state == JobState::Pending) {
      job.state = JobState::Running;
      job.start_time = now;
      job.end_time = kForever;
      job.allocation.shares = {{"n1", 1 + pick(64)}};
      started_[attempt_of(job)] = job;
    } else if (job.state == JobState::Running) {
      job.state = JobState::Completed;
      job.end_time = now;
      started_[attempt_of(job)] = job;
    } else if (job.key != JobKey::None && pick(3) == 0) {
      batch.history.push_back(std::make_shared<JobRecord>(job));
      job = {.key = job.key, .attempt = job.attempt + 1, .id = job.id, .spec = job.spec};
    } else {
      if (job.key != JobKey::None) {
        batch.history.push_back(std::make_shared<JobRecord>(job));
        batch.removed_jobs.push_back(job.key);
      }
      job = *make_job(++last_id_);
      job.spec = std::make_shared<JobSpec>(JobSpec{.account = format("account{}", pick(300))});
    }
  }

  std::mt19937 random_{5};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  JobId last_id_ = 0;
  std::vector<JobRecord> jobs_{40};
  std::map<AttemptId, JobRecord> started_;
};

TEST_P(UsageTest, EveryAttemptCountsOnceInAnyPeriod) {
  Workload workload;
  for (int commit_count = 1; commit_count <= 1600; ++commit_count) {
    commit(workload.step());
    if (commit_count % 300 == 0) reopen();
    if (commit_count % 50 != 0) continue;
    const Instant middle = kStart + workload.pick(workload.now - kStart);
    for (const Period period :
         {Period{0, workload.now}, {0, middle}, {middle, std::min(middle + 3600, workload.now)}}) {
      ASSERT_EQ(stored_usage(period), workload.usage(period));
    }
  }
  EXPECT_FALSE(reader.take_snapshot({0, workload.now}).value().full_rows.empty());
}

TEST_P(UsageTest, SuspensionsAndEarlierSizesCountWhenTheyWere) {
  auto job = make_job(1);
  job->state = JobState::Completed;
  job->start_time = kStart;
  job->suspended_for = 50;
  job->suspend_time = kStart + 70;
  job->end_time = kStart + 100;
  job->allocation.shares = {{"n1", 1}};
  job->earlier_sizes = {{kStart + 80, "n[1-2]", 2, standard_list(2, 0, 2)}};
  commit({.history = {job}});
  EXPECT_EQ(stored_usage({0, kStart + 70})[""], 2 * 20);
  EXPECT_EQ(stored_usage({kStart + 70, kForever})[""], 2 * 10 + 20);
}

TEST(StretchBlock, KeepsExtremesAndRefusesWhatIsCutShort) {
  const std::vector<Stretch> stretches{{kStart, Stretch::kStillRunning, 0, 70'000, 1}, {kStart << 8, 0, 0, 1, 1}};
  const auto block = encode_block(stretches);
  std::vector<Stretch> read;
  ASSERT_TRUE(append_block(read, block));
  EXPECT_EQ(encode_block(read), block);
  EXPECT_EQ(read.at(1).start, kStart << 8);
  EXPECT_EQ(read.at(0).seconds, Stretch::kStillRunning);
  EXPECT_FALSE(append_block(read, std::string_view(block).substr(0, block.size() - 1)));
  EXPECT_FALSE(append_block(read, ""));
}

}  // namespace
}  // namespace sluice::store
