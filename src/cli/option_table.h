// What every command does with its rows of options: hand them to getopt_long, and list them in help.
#pragma once

#include <getopt.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "model/job_options.h"

namespace sluice::cli {

using OptionRows = std::span<const OptionSyntax* const>;

// Each word of a list with blanks between. Unlike split(), it does not allocate, which a command's start would feel.
template <class Visit>
void for_each_word(std::string_view words, Visit visit) {
  for (std::optional<std::string_view> rest = words; rest && !rest->empty();) {
    const auto [word, after] = split_once(*rest, ' ');
    visit(word);
    rest = after;
  }
}

// no_argument, required_argument or optional_argument
int argument_rule(const OptionSyntax& syntax);

class OptionScanner {
 public:
  enum class Operands { EndOptions, MixWithOptions };
  static constexpr int kEnd = -1;
  static constexpr int kRefused = -2;  // The cause and a hint have been printed.

  // Starts getopt_long afresh; optind and optarg are as it leaves them.
  OptionScanner(OptionRows rows, Operands operands);
  OptionScanner(const OptionScanner&) = delete;

  // The position of the next option's row, kEnd or kRefused.
  int next(std::span<char*> arguments) const;

 private:
  OptionRows rows_;
  std::string names_;
  std::string letters_;
  std::vector<option> flags_;
};

// For --help, a line for each option; for --usage, the bare flags. Rows without help are left out.
std::string describe_options(OptionRows rows);
std::string list_options(OptionRows rows);

}  // namespace sluice::cli
