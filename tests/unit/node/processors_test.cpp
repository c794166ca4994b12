#include "node/processors.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace sluice::node {
namespace {

TEST(Processors, FollowHwlocsOrderAndKeepTheKernelsNumbers) {
  ::setenv("HWLOC_SYNTHETIC", "pack:2 numa:1 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)", 1);
  const auto found = find_processors();
  ::unsetenv("HWLOC_SYNTHETIC");
  const std::vector<Processor> expected{{0, 0, 0, 0}, {0, 0, 4, 0}, {0, 1, 1, 0}, {0, 1, 5, 0},
                                        {1, 2, 2, 1}, {1, 2, 6, 1}, {1, 3, 3, 1}, {1, 3, 7, 1}};
  EXPECT_EQ(found.value(), expected);
}

}  // namespace
}  // namespace sluice::node
