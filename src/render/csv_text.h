#pragma once

#include <string>
#include <string_view>

namespace sluice::render {

// Appends a value, in quotes where RFC 4180 wants them. One that a spreadsheet would run as a formula gets a ' first.
void append_csv(std::string& line, std::string_view text);

}  // namespace sluice::render
