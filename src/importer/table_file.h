// A file that sacct or sacctmgr printed with --parsable2 or --parsable, read a row at a time in flat memory.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace sluice::importer {

constexpr std::size_t kMaxLineBytes = 4 << 20;

class TableFile {
 public:
  // Reads the header, which is the first line that is not blank.
  static Result<TableFile> open(const std::string& path, std::string delimiter);

  const std::vector<std::string>& header() const { return header_; }
  std::optional<std::size_t> find_column(std::string_view name) const;

  // Moves to the next line that is neither blank nor the header again. Returns whether there is one.
  Result<bool> next();
  // Adds the following line to this one, for a value that has a line break. Returns whether there was one.
  Result<bool> extend();
  // The line's values, without blanks around them. They last until the next call.
  const std::vector<std::string_view>& cells() const { return cells_; }
  // The same, where each column's value has as many delimiters in it as `inner` says.
  std::vector<std::string_view> cells_with(const std::vector<std::size_t>& inner) const;

  // "FILE:LINE: problem"
  std::unexpected<Error> failure(std::string_view problem) const;
  std::uint32_t line_number() const { return first_line_; }
  std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  Result<std::optional<std::string_view>> read_line();
  void split_line();

  std::string path_;
  std::string delimiter_;
  UniqueFd fd_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::uint64_t bytes_read_ = 0;
  std::uint32_t lines_read_ = 0;
  std::uint32_t first_line_ = 0;
  std::string line_;
  std::string header_line_;
  std::vector<std::string> header_;
  bool ends_in_delimiter_ = false;
  std::vector<std::string_view> cells_;
};

}  // namespace sluice::importer
