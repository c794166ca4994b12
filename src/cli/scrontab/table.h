// The text of a crontab, as entries.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sluice::cli {

struct TableEntry {
  std::string times;
  std::string command;               // With the table's variables replaced.
  std::vector<std::string> options;  // The words of its #SCRON lines.
  // Counted from 0.
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
};

// Without a byte order mark or carriage returns, and with an end to its last line.
std::string tidy_table(std::string_view text);
// Takes a tidy one. The error names the line.
Result<std::vector<TableEntry>> read_table(std::string_view text);

}  // namespace sluice::cli
