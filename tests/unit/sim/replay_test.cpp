#include "sim/replay.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "sim/figures.h"

namespace sluice::sim {
namespace {

// EASY as it is published, by counts and from scratch at each second in which something happens.
class Easy {
 public:
  Easy(const Log& log, bool shortest_first) : jobs_(log.jobs), free_(log.processors), starts_(jobs_.size(), -1) {
    for (; std::ranges::count(starts_, -1) != 0; ++now_) {
      std::erase_if(running_, [&](std::size_t job) {
        const bool ends = starts_[job] + jobs_[job].run_time == now_;
        free_ += ends ? jobs_[job].size : 0;
        return ends;
      });
      std::vector<std::size_t> queue;
      for (std::size_t job = 0; job < jobs_.size(); ++job) {
        if (starts_[job] < 0 && jobs_[job].submit_time <= now_) queue.push_back(job);
      }
      while (!queue.empty() && jobs_[queue.front()].size <= free_) {
        start(queue.front());
        queue.erase(queue.begin());
      }
      if (!queue.empty()) backfill(queue.front(), {queue.begin() + 1, queue.end()}, shortest_first);
    }
  }

  const std::vector<Seconds>& starts() const { return starts_; }

 private:
  void start(std::size_t job) {
    starts_[job] = now_;
    free_ -= jobs_[job].size;
    running_.push_back(job);
  }

  std::int64_t free_at(Seconds time) const {
    auto free = free_;
    for (const auto job : running_) free += starts_[job] + jobs_[job].time_limit <= time ? jobs_[job].size : 0;
    return free;
  }

  void backfill(std::size_t first, std::vector<std::size_t> others, bool shortest_first) {
    auto shadow = now_;
    while (free_at(shadow) < jobs_[first].size) ++shadow;
    if (shortest_first) std::ranges::stable_sort(others, {}, [&](std::size_t job) { return jobs_[job].time_limit; });
    for (const auto job : others) {
      const bool harmless =
          now_ + jobs_[job].time_limit <= shadow || free_at(shadow) - jobs_[job].size >= jobs_[first].size;
      if (jobs_[job].size <= free_ && harmless) start(job);
    }
  }

  const std::vector<LoggedJob>& jobs_;
  std::int64_t free_;
  std::vector<Seconds> starts_;
  std::vector<std::size_t> running_;
  Seconds now_ = 0;
};

Log random_log(unsigned seed) {
  std::mt19937 random(seed);
  const auto up_to = [&](std::uint32_t most) { return static_cast<std::uint32_t>(1 + random() % most); };
  Log log{.processors = 4 + up_to(30)};
  for (Seconds now = 0; log.jobs.size() < 80; now += up_to(6) - 1) {
    const auto limit = up_to(40);
    log.jobs.push_back({now, up_to(2) == 1 ? limit : up_to(limit), limit, up_to(up_to(log.processors)), up_to(3)});
  }
  return log;
}

Schedule replayed(const Log& log, Policy policy) { return replay(log, plain_machine(log, policy).value()).value(); }

std::vector<Seconds> starts(const Log& log, Policy policy) {
  std::vector<Seconds> times;
  for (const auto& run : replayed(log, policy).runs) times.push_back(run.start_time);
  return times;
}

TEST(Replay, EasyStartsEveryJobWhenTheModelDoes) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const auto log = random_log(seed);
    ASSERT_EQ(starts(log, Policy::Easy), Easy(log, false).starts()) << seed;
  }
}

TEST(Replay, ShortestFirstStartsEveryJobWhenTheModelDoes) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const auto log = random_log(seed);
    ASSERT_EQ(starts(log, Policy::ShortestFirst), Easy(log, true).starts()) << seed;
  }
}

TEST(Replay, TheDefaultPolicyProtectsMoreThanTheFirstJob) {
  const Log log{4, {{0, 100, 100, 3}, {1, 100, 100, 2}, {2, 100, 100, 4}, {3, 300, 300, 1}}};
  EXPECT_EQ(starts(log, Policy::Easy), (std::vector<Seconds>{0, 100, 303, 3}));
  EXPECT_EQ(starts(log, Policy::Default), (std::vector<Seconds>{0, 100, 200, 300}));
}

TEST(Replay, FiguresFollowTheirDefinitions) {
  const Log log{2, {{10, 90, 200, 2}, {20, 5, 5, 1}, {30, 1, 1, 3}, {105, 5, 5, 2}}, 4};
  const auto figures = figures_of(replayed(log, Policy::Easy));
  EXPECT_EQ(figures.jobs, 3);
  EXPECT_EQ(figures.skipped, 5);
  EXPECT_DOUBLE_EQ(figures.mean_wait, 80.0 / 3);
  EXPECT_EQ(figures.max_wait, 80);
  EXPECT_DOUBLE_EQ(figures.mean_bounded_slowdown, (1 + 8.5 + 1) / 3);
  EXPECT_DOUBLE_EQ(figures.utilization, (180.0 + 5 + 10) / 200);
}

}  // namespace
}  // namespace sluice::sim
