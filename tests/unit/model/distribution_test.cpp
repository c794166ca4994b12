#include "model/distribution.h"

#include <gtest/gtest.h>

namespace sluice {
namespace {

TEST(Distribution, ReadsEachLevel) {
  EXPECT_EQ(parse_distribution(""), Distribution{});
  EXPECT_EQ(parse_distribution("Cyclic:block:fcyclic,NoPack"),
            (Distribution{NodeSpread::Cyclic, CpuSpread::Block, CpuSpread::FullCyclic, 0, false}));
  EXPECT_EQ(parse_distribution("plane=4"), (Distribution{.nodes = NodeSpread::Plane, .plane_size = 4}));
  EXPECT_EQ(parse_distribution("pack"), Distribution{.pack = true});
}

TEST(Distribution, PrintsWhatItRead) {
  for (const auto* text : {"", "block", "arbitrary", "plane=2", "*:block", "cyclic:*:fcyclic", "block:cyclic,Pack"}) {
    EXPECT_EQ(to_string(parse_distribution(text).value()), text);
  }
}

TEST(Distribution, RefusesAllElse) {
  for (const auto* text : {"x", "plane", "plane=0", "plane=2:block", "block=2", "fcyclic", "block:", "block:plane",
                           "block:block:block:block", "block,cyclic"}) {
    EXPECT_FALSE(parse_distribution(text)) << text;
  }
}

}  // namespace
}  // namespace sluice
