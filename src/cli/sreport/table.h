// The heading, columns and amounts that all of sreport's reports share.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/sreport/request.h"

namespace sluice::cli::sreport {

// TRES-seconds, and what their percentage is of.
struct Amount {
  std::uint64_t seconds = 0;
  std::uint64_t whole = 0;
};
std::string percentage(Amount amount);
std::string spell(const TimeFormat& time_format, Amount amount);

// One line of any report. Each fills in what it has.
struct Line {
  std::string_view account;
  std::string_view login;
  std::string_view label;  // A QOS or wckey.
  std::size_t depth = 0;   // In the tree of accounts.
  std::size_t tres = 0;    // Into UsagePage::tres.
  std::uint64_t used = 0;
  const ReservationUsage* reservation = nullptr;
  // Columns that follow those of the format.
  std::vector<std::string> more;
};

struct Table {
  std::string title;
  bool shows_length = true;       // Of the period.
  std::string units;              // The heading's last lines; by default, what usage is reported in.
  std::string_view fields;        // All that it has, with blanks between.
  std::string format;             // The default.
  std::vector<std::string> more;  // The headers of Line::more.
  std::vector<int> more_widths;
  int amount_width = 8;
  std::vector<Line> lines;
};

// The lines of several clusters get one heading, so these only add them to the shell's sheet and print that.
Result<> add_table(Shell& shell, const Request& request, const UsagePage& page, const Table& table);
void print_sheet(Shell& shell, const Request& request);

}  // namespace sluice::cli::sreport
