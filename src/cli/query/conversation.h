// What the commands that take keywords, on their command line or from standard input, have in common.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/text.h"

namespace sluice::cli {

using Words = std::span<const std::string>;

struct Keyword {
  std::string_view name;
  std::size_t least = 0;  // The length of its shortest abbreviation.

  bool matches(std::string_view word) const { return word.size() >= least && istarts_with(name, word); }
};

// Executes each line of standard input, until `done` is set. "!!" repeats a line. The status is 1 if any failed.
int converse(const bool& done, const std::function<int(Words)>& execute);

}  // namespace sluice::cli
