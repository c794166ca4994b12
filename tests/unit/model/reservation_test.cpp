#include "model/reservation.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <ctime>

#include "base/time.h"

namespace sluice {
namespace {

// In a zone whose clocks go forward on Sunday, 28 March 2027.
class Recurrence : public testing::Test {
 protected:
  void SetUp() override {
    if (const char* zone = std::getenv("TZ")) zone_ = zone;
    ::setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    ::tzset();
  }
  void TearDown() override {
    std::ignore = zone_ ? ::setenv("TZ", zone_->c_str(), 1) : ::unsetenv("TZ");
    ::tzset();
  }

  static Instant at(std::string_view text) { return parse_instant(text, 0).value(); }

  static Reservation half_hour(std::string_view begin, std::string_view flags) {
    Reservation reservation{.period = {at(begin), at(begin) + 1800}};
    EXPECT_TRUE(edit_flags(reservation, flags, false));
    return reservation;
  }

  static std::string next(std::string_view begin, std::string_view flags, std::string_view after) {
    return format_instant(period_after(half_hour(begin, flags), at(after)).value_or(Period{}).begin);
  }

 private:
  std::optional<std::string> zone_;
};

TEST_F(Recurrence, KeepsTheLocalTimeOfDay) {
  EXPECT_EQ(next("2027-03-26T09:00", "", "2027-03-26T09:30"), "Unknown");
  EXPECT_EQ(next("2027-03-26T09:00", "HOURLY", "2027-03-26T11:29"), "2027-03-26T11:00:00");
  EXPECT_EQ(next("2027-03-26T09:00", "DAILY", "2027-03-27T09:30"), "2027-03-28T09:00:00");
  EXPECT_EQ(next("2027-03-26T09:00", "WEEKDAY", "2027-03-26T09:30"), "2027-03-29T09:00:00");
  EXPECT_EQ(next("2027-03-21T09:00", "WEEKEND", "2027-03-21T09:30"), "2027-03-27T09:00:00");
  EXPECT_EQ(next("2027-03-26T09:00", "WEEKLY", "2037-03-26T09:30"), "2037-03-27T09:00:00");
}

TEST_F(Recurrence, OverlapsInAnyPeriod) {
  const auto weekdays = half_hour("2027-03-26T09:00", "WEEKDAY");
  EXPECT_TRUE(overlap_in_time(weekdays, half_hour("2030-01-07T09:15", "")));
  EXPECT_TRUE(overlap_in_time(weekdays, half_hour("2027-03-27T09:15", "DAILY")));
  EXPECT_FALSE(overlap_in_time(weekdays, half_hour("2027-03-27T09:00", "WEEKEND")));
  EXPECT_FALSE(overlap_in_time(weekdays, half_hour("2027-03-01T09:30", "HOURLY")));
}

TEST(ReservationFlags, ASignHoldsUntilTheNext) {
  Reservation reservation;
  ASSERT_TRUE(edit_flags(reservation, "maint,daily,license_only,purge_comp,no_hold_jobs_after", false));
  ASSERT_TRUE(edit_flags(reservation, "-DAILY,MAINT,+WEEKLY", false));
  EXPECT_EQ(flag_names(reservation), "WEEKLY,ANY_NODES,PURGE_COMP=00:05:00,NO_HOLD_JOBS_AFTER_END");
  EXPECT_FALSE(edit_flags(reservation, "SPEC_NODES", false));
}

}  // namespace
}  // namespace sluice
