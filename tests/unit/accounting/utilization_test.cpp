#include "accounting/utilization.h"

#include <gtest/gtest.h>

#include "model/job_tres.h"

namespace sluice::accounting {
namespace {

constexpr Instant kHour = 3600;
constexpr Period kPeriod{10 * kHour, 12 * kHour};

Event event(EventKind kind, std::string name, Period period, std::uint64_t cpus) {
  return {.kind = kind,
          .name = std::move(name),
          .start = period.begin,
          .end = period.end,
          .tres = standard_list(cpus, 0, 0)};
}

class UtilizationTest : public testing::Test {
 protected:
  void add_job(Period period, std::uint64_t cpus, Seconds wait = 0, std::string reservation = {}) {
    stretches.push_back({period.begin, static_cast<std::uint32_t>(period.end - period.begin),
                         static_cast<std::uint32_t>(wait), 0, static_cast<std::uint32_t>(terms.charges.size())});
    terms.charges.push_back({.reservation = std::move(reservation), .tres = standard_list(cpus, 0, 0)});
  }

  // In CPU-hours: allocated, down, planned down, planned, idle, overcommitted, reported.
  std::vector<std::uint64_t> hours() const {
    Utilization utilization(kPeriod, tres, terms, events, reservations);
    utilization.add(stretches);
    const auto sums = utilization.result().at(0);
    std::vector all{sums.allocated, sums.down,          sums.planned_down, sums.planned,
                    sums.idle,      sums.overcommitted, sums.reported};
    for (auto& one : all) one = one % kHour == 0 ? one / kHour : kUnlimited;
    return all;
  }

  using Hours = std::vector<std::uint64_t>;
  std::vector<Tres> tres{{TresType::Cpu}};
  UsageTerms terms{{Payer{}}};
  std::vector<Stretch> stretches;
  std::vector<Event> events{event(EventKind::Cluster, "", {1, kForever}, 10)};
  std::vector<Event> reservations;
};

TEST_F(UtilizationTest, WaitingIsPlannedOnlyAsFarAsItsHourHadRoom) {
  add_job({0, 11 * kHour}, 8);
  add_job({11 * kHour, 11 * kHour + kHour / 2}, 6, 5 * kHour);
  EXPECT_EQ(hours(), (Hours{8 + 3, 0, 0, 2, 7, 4, 20}));
}

TEST_F(UtilizationTest, FollowsTheClustersSize) {
  events = {event(EventKind::Cluster, "", {10 * kHour + kHour / 2, 11 * kHour}, 10),
            event(EventKind::Cluster, "", {11 * kHour, kForever}, 4),
            event(EventKind::Node, "n1", {11 * kHour, kForever}, 1)};
  EXPECT_EQ(hours(), (Hours{0, 1, 0, 0, 8, 0, 9}));
}

TEST_F(UtilizationTest, AReservationAndItsJobsCountOnce) {
  reservations = {event(EventKind::Reservation, "r", {0, 11 * kHour}, 4)};
  reservations[0].beneficiaries = {{2, "a", "alice"}, {3, "b", ""}};
  add_job({10 * kHour, 12 * kHour}, 2, 0, "r");
  EXPECT_EQ(hours(), (Hours{4 + 2, 0, 0, 0, 14, 0, 20}));
  ReservedUse use(kPeriod, tres, terms, reservations);
  use.add(stretches);
  ASSERT_EQ(use.idle_rows().size(), 2);
  EXPECT_EQ(use.idle_rows()[1].amounts, Hours{kHour});

  reservations[0].ignores_jobs = true;
  EXPECT_EQ(hours(), (Hours{4, 0, 0, 0, 16, 0, 20}));
}

TEST_F(UtilizationTest, ANodeThatIsDownForMaintenanceIsPlannedDown) {
  reservations = {event(EventKind::Reservation, "r", {0, 11 * kHour}, 4)};
  reservations[0].planned_down = true;
  reservations[0].nodes = "n[1-2]";
  events.push_back(event(EventKind::Node, "n1", {0, kForever}, 2));
  EXPECT_EQ(hours(), (Hours{0, 2, 4, 0, 14, 0, 20}));
}

}  // namespace
}  // namespace sluice::accounting
