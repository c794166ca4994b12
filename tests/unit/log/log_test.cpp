#include "log/log.h"

#include <gtest/gtest.h>

namespace sluice::log {
namespace {

TEST(Log, TakesSlurmsLevels) {
  EXPECT_EQ(parse_level("Quiet"), Level::Error);
  EXPECT_EQ(parse_level("verbose"), Level::Info);
  EXPECT_EQ(parse_level("3"), Level::Info);
  EXPECT_EQ(parse_level("debug5"), Level::Debug);
  for (const auto* wrong : {"", "10", "-1", "debug6"}) EXPECT_EQ(parse_level(wrong), std::nullopt) << wrong;
}

TEST(Log, AnEventIsOneLine) {
  testing::internal::CaptureStderr();
  set_level(Level::Info);
  debug("not shown");
  warning("job {} is named {}", 7, "one\n{two}");
  const auto text = testing::internal::GetCapturedStderr();
  EXPECT_EQ(text.substr(std::string_view("[2037-03-04T05:06:07.890] ").size()),
            "warning: job 7 is named one\\n{two}\n");
}

}  // namespace
}  // namespace sluice::log
