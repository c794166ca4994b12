// One parser, with what must hold of whatever it accepts. libFuzzer drives it; seeds_test.cpp runs its seeds alone.
#pragma once

#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"

namespace sluice::fuzz {

constexpr Instant kNow = 1'800'000'000;

struct Fuzzer {
  std::string_view name;
  void (*run)(std::string_view input);
  // A few good inputs, and each that once broke it.
  std::vector<std::string> seeds;
};

const std::vector<Fuzzer>& fuzzers();
std::vector<Fuzzer> value_fuzzers();
std::vector<Fuzzer> option_fuzzers();
std::vector<Fuzzer> file_fuzzers();
std::vector<Fuzzer> wire_fuzzers();

// Aborts unless it holds.
void require(bool holds, std::source_location where = std::source_location::current());
// Writes a file in this process's own folder, and returns its path.
std::string scratch_file(std::string_view name, std::string_view content);

}  // namespace sluice::fuzz
