#include "model/cron_schedule.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <ctime>

#include "base/time.h"

namespace sluice {
namespace {

class CronTimes : public testing::Test {
 protected:
  void SetUp() override { use_zone("UTC"); }
  void TearDown() override { use_zone("UTC"); }

  static void use_zone(const char* zone) {
    ::setenv("TZ", zone, 1);
    ::tzset();
  }
  static std::string next(std::string_view times, std::string_view after) {
    const auto schedule = CronSchedule::parse(times);
    if (!schedule) return describe(schedule.error());
    return format_instant(schedule->next_after(parse_instant(after, 0).value_or(0)).value_or(0), "never");
  }
};

TEST_F(CronTimes, ListsRangesStepsAndNames) {
  EXPECT_EQ(next("* * * * *", "2031-12-31T23:59:00"), "2032-01-01T00:00:00");
  EXPECT_EQ(next("1-5,30 8-17/2 * * wed", "2031-01-01T08:30:00"), "2031-01-01T10:01:00");
  EXPECT_EQ(next("10/20 * * * *", "2031-01-01T08:31:10"), "2031-01-01T08:50:00");
  EXPECT_EQ(next("0 0 * * 7", "2031-01-01T00:00:00"), "2031-01-05T00:00:00");
  EXPECT_EQ(next("0 0 * * SAT-sun", "2031-01-04T00:00:00"), "2031-01-05T00:00:00");
  EXPECT_EQ(next("@fika", "2031-01-01T15:00:00"), "2031-01-02T15:00:00");
}

TEST_F(CronTimes, TwoRestrictedDaysAreAlternatives) {
  EXPECT_EQ(next("0 0 13 * fri", "2031-01-01T00:00:00"), "2031-01-03T00:00:00");
  EXPECT_EQ(next("0 0 13 * fri", "2031-01-11T00:00:00"), "2031-01-13T00:00:00");
}

TEST_F(CronTimes, RareAndImpossibleDates) {
  EXPECT_EQ(next("0 0 29 feb *", "2096-03-01T00:00:00"), "2104-02-29T00:00:00");
  EXPECT_EQ(next("0 0 31 apr *", "2031-01-01T00:00:00"), "never");
}

TEST_F(CronTimes, AnHourThatSummerTimeSkipsStillRunsThatDay) {
  use_zone("CET-1CEST,M3.5.0,M10.5.0/3");
  EXPECT_EQ(next("30 2 * * *", "2031-03-30T00:00:00"), "2031-03-30T03:30:00");
  EXPECT_EQ(next("30 2 * * *", "2031-03-30T03:30:00"), "2031-03-31T02:30:00");
}

TEST_F(CronTimes, RefusesWhatIsWrong) {
  for (const auto* times : {"", "* * * *", "60 * * * *", "* * 0 * *", "5-1 * * * *", "*/0 * * * *", "1, * * * *",
                            "*-5 * * * *", "* * * ja *", "* * * * 8", "@reboot"}) {
    EXPECT_FALSE(CronSchedule::parse(times)) << times;
  }
}

}  // namespace
}  // namespace sluice
