#include "base/time.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdlib>
#include <ctime>

namespace sluice {
namespace {

class Zone {
 public:
  explicit Zone(const char* name) { use(name); }
  ~Zone() { use("UTC"); }

 private:
  static void use(const char* name) {
    ::setenv("TZ", name, 1);
    ::tzset();
  }
};

constexpr Instant kNow = 1'781'524'800;  // 2026-06-15T12:00:00Z

std::string when(std::string_view text, Tense tense = Tense::Future) {
  const auto instant = parse_instant(text, kNow, tense);
  return instant ? format_instant(*instant) : "refused";
}

TEST(Duration, ReadsEachForm) {
  const std::pair<std::string_view, Seconds> cases[] = {
      {"0", 0},        {"5", 300},        {"5:30", 330},         {"1:02:03", 3723}, {"36:00:00", 129600},
      {"2-0", 172800}, {"1-2:30", 95400}, {"1-02:03:04", 93784}, {"-1", kForever},  {"unlimited", kForever},
  };
  for (const auto& [text, seconds] : cases) EXPECT_EQ(parse_duration(text), seconds) << text;
  EXPECT_EQ(parse_time_limit("0:01"), 60);
  EXPECT_EQ(parse_time_limit("INFINITE"), kForever);
}

TEST(Duration, RefusesAllElse) {
  for (const auto* text : {"", "1h", "1:2:3:4", "1-", "-5", "1:", ":1", "1-2-3", "1:2-3", "1.5", " 5", "99999999999"}) {
    EXPECT_FALSE(parse_duration(text)) << text;
  }
}

TEST(Duration, PrintsAsSlurmDoes) {
  EXPECT_EQ(format_duration(0), "0:00");
  EXPECT_EQ(format_duration(610), "10:10");
  EXPECT_EQ(format_duration(3720), "1:02:00");
  EXPECT_EQ(format_duration(129600), "1-12:00:00");
  EXPECT_EQ(format_duration(-1), "INVALID");
  EXPECT_EQ(format_duration_padded(300), "00:05:00");
  EXPECT_EQ(format_duration_padded(kForever), "UNLIMITED");
}

RC_GTEST_PROP(Duration, ReadsWhatItPrints, (std::uint32_t seconds)) {
  RC_ASSERT(parse_duration(format_duration(seconds)).value() == Seconds{seconds});
  RC_ASSERT(parse_duration(format_duration_padded(seconds)).value() == Seconds{seconds});
}

TEST(Instant, ReadsEachForm) {
  const Zone zone("UTC");
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"now", "2026-06-15T12:00:00"},
      {"now+90", "2026-06-15T12:01:30"},
      {"NOW+2hours", "2026-06-15T14:00:00"},
      {"now-1week", "2026-06-08T12:00:00"},
      {"now+5min", "2026-06-15T12:05:00"},
      {"today", "2026-06-15T00:00:00"},
      {"tomorrow", "2026-06-16T00:00:00"},
      {"tomorrow 9:30", "2026-06-16T09:30:00"},
      {"teatime", "2026-06-15T16:00:00"},
      {"midnight", "2026-06-16T00:00:00"},
      {"11:59", "2026-06-16T11:59:00"},
      {"4:30 PM", "2026-06-15T16:30:00"},
      {"12:15am", "2026-06-16T00:15:00"},
      {"2037-03-04", "2037-03-04T00:00:00"},
      {"2037-03-04T05:06", "2037-03-04T05:06:00"},
      {"2037-03-04 05:06:07", "2037-03-04T05:06:07"},
      {"03/04/37", "2037-03-04T00:00:00"},
      {"03.04.37", "2037-03-04T00:00:00"},
      {"030437", "2037-03-04T00:00:00"},
      {"0704-10:00", "2026-07-04T10:00:00"},
      {"03/04-10:00:01", "2027-03-04T10:00:01"},
      {"2028-02-29", "2028-02-29T00:00:00"},
      {"uts1700000000", "2023-11-14T22:13:20"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(when(text), expected) << text;
}

TEST(Instant, LooksBackWhenAsked) {
  const Zone zone("UTC");
  EXPECT_EQ(when("11:00", Tense::Past), "2026-06-15T11:00:00");
  EXPECT_EQ(when("03/04", Tense::Past), "2026-03-04T00:00:00");
  EXPECT_EQ(when("12/24", Tense::Past), "2025-12-24T00:00:00");
}

TEST(Instant, RefusesWhatIsNoTime) {
  for (const auto* text : {"", "someday", "now+", "now+1fortnight", "nowhere", "24:00", "13:00pm", "2027-02-29",
                           "2037-13-01", "2037-03-04T", "2037-03-04T5", "16", "uts", "uts-1", "noon noon"}) {
    EXPECT_EQ(when(text), "refused") << text;
  }
}

TEST(Instant, FollowsTheLocalZoneAcrossSummerTime) {
  const Zone zone("CET-1CEST,M3.5.0,M10.5.0/3");
  EXPECT_EQ(format_instant(kNow), "2026-06-15T14:00:00");
  EXPECT_EQ(parse_instant("2026-12-15T13:00", kNow), kNow + 183 * Seconds{86400});
  EXPECT_EQ(format_instant(0, "N/A"), "N/A");
}

RC_GTEST_PROP(Instant, ReadsWhatItPrints, ()) {
  const Zone zone("UTC");
  const auto instant = *rc::gen::inRange<Instant>(1, Instant{1} << 36);
  RC_ASSERT(parse_instant(format_instant(instant), kNow).value() == instant);
}

}  // namespace
}  // namespace sluice
