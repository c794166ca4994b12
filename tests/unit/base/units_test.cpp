#include "base/units.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace sluice {
namespace {

TEST(Memory, ReadsEachUnit) {
  const std::pair<std::string_view, Megabytes> cases[] = {
      {"0", 0}, {"100", 100}, {"100MB", 100}, {"2g", 2048}, {"4Gb", 4096}, {"4096K", 4}, {"1k", 1}, {"1T", 1 << 20},
  };
  for (const auto& [text, size] : cases) EXPECT_EQ(parse_memory(text), size) << text;
  for (const auto* text : {"", "G", "1.5G", "-1", "1X", "1GBB", "1 G", "1B", "99999999999T", "99999999999999999999"}) {
    EXPECT_FALSE(parse_memory(text)) << text;
  }
}

TEST(Memory, PrintsInTheLargestExactUnit) {
  const std::pair<Megabytes, std::string_view> cases[] = {
      {0, "0"}, {512, "512M"}, {1024, "1G"}, {1500, "1500M"}, {64000, "62.50G"}, {1 << 20, "1T"}, {3 << 19, "1.50T"},
  };
  for (const auto& [size, text] : cases) EXPECT_EQ(format_memory(size), text);
}

RC_GTEST_PROP(Memory, ReadsTheWholeSizesThatItPrints, (std::uint32_t size)) {
  RC_PRE(!format_memory(size).contains('.'));
  RC_ASSERT(parse_memory(format_memory(size)).value() == Megabytes{size});
}

}  // namespace
}  // namespace sluice
