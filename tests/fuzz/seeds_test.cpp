#include <gtest/gtest.h>

#include "fuzzer.h"

namespace sluice::fuzz {
namespace {

void run_seeds(const Fuzzer& fuzzer) {
  for (const std::string_view seed : fuzzer.seeds) {
    fuzzer.run(seed);
    fuzzer.run(seed.substr(0, seed.size() / 2));
  }
  std::exit(0);
}

TEST(FuzzerDeathTest, EachSurvivesItsSeedsWholeAndCutShort) {
  for (const auto& fuzzer : fuzzers()) {
    EXPECT_FALSE(fuzzer.seeds.empty()) << fuzzer.name;
    EXPECT_EXIT(run_seeds(fuzzer), testing::ExitedWithCode(0), "") << fuzzer.name;
  }
}

}  // namespace
}  // namespace sluice::fuzz
