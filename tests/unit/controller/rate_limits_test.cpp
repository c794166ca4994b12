// Row C3.
#include "controller/rate_limits.h"

#include <gtest/gtest.h>

#include <string>

namespace sluice::controller {
namespace {

// "+" admitted, "-" refused, "L" refused and logged.
std::string ask(RateLimits& limits, const RateLimitSettings& settings, UserId user, Instant now, int times) {
  std::string verdicts;
  for (int time = 0; time < times; ++time) verdicts += "+-L"[static_cast<int>(limits.take_token(settings, user, now))];
  return verdicts;
}

TEST(RateLimits, RefillsByWholePeriodsUpToTheBucket) {
  const RateLimitSettings settings{.bucket_size = 3, .refill_rate = 2, .refill_period = 10, .log_interval = 15};
  RateLimits limits;
  EXPECT_EQ(ask(limits, settings, 1, 1000, 5), "+++L-");
  EXPECT_EQ(ask(limits, settings, 2, 1000, 1), "+");
  EXPECT_EQ(ask(limits, settings, 1, 1009, 1), "-");
  EXPECT_EQ(ask(limits, settings, 1, 1019, 4), "++L-");
  EXPECT_EQ(ask(limits, settings, 1, 1020, 3), "++-");
  EXPECT_EQ(ask(limits, settings, 1, 9000, 4), "+++L");
  EXPECT_EQ(ask(limits, settings, 1, 500, 1), "L");
  EXPECT_EQ(ask(limits, settings, 1, 510, 3), "++-") << "a clock that is set back locks nobody out";
}

TEST(RateLimits, LogsEachRefusalOrNone) {
  RateLimits limits;
  EXPECT_EQ(ask(limits, {.bucket_size = 1}, 1, 1000, 3), "+LL");
  EXPECT_EQ(ask(limits, {.bucket_size = 1, .log_interval = -1}, 2, 1000, 3), "+--");
}

TEST(RateLimits, AFullTableAdmitsNewcomersUntilItHasRoom) {
  const RateLimitSettings settings{.bucket_size = 1, .table_size = 1};
  RateLimits limits;
  EXPECT_EQ(ask(limits, settings, 1, 1000, 2), "+L");
  EXPECT_EQ(ask(limits, settings, 2, 1000, 2), "++");
  EXPECT_EQ(ask(limits, settings, 2, 1001, 2), "+L");
}

}  // namespace
}  // namespace sluice::controller
