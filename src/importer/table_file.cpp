#include "importer/table_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/text.h"

namespace sluice::importer {
namespace {

constexpr std::size_t kReadBytes = 256 << 10;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

Result<TableFile> TableFile::open(const std::string& path, std::string delimiter) {
  TableFile file;
  file.path_ = path;
  file.delimiter_ = std::move(delimiter);
  file.fd_.reset(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.fd_) return fail_errno(path);
  const auto found = file.next();
  if (!found) return fail(found.error());
  if (!*found) return fail(format("{} is empty", path));
  if (file.line_.contains('\r')) return file.failure("its lines end in CR alone; save it with LF or CRLF");
  file.ends_in_delimiter_ = file.cells_.size() > 1 && file.cells_.back().empty();
  file.split_line();
  file.header_line_ = file.line_;
  file.header_.assign(file.cells_.begin(), file.cells_.end());
  file.cells_.clear();
  return file;
}

std::optional<std::size_t> TableFile::find_column(std::string_view name) const {
  const auto found = std::ranges::find_if(header_, [&](const std::string& title) { return iequals(title, name); });
  return found == header_.end() ? std::nullopt : std::optional(found - header_.begin());
}

Result<std::optional<std::string_view>> TableFile::read_line() {
  auto end = buffer_.find('\n', position_);
  while (end == std::string::npos) {
    buffer_.erase(0, std::exchange(position_, 0));
    const auto had = buffer_.size();
    if (had > kMaxLineBytes)
      return fail(format("{}:{}: the line exceeds {} bytes", path_, lines_read_ + 1, kMaxLineBytes));
    buffer_.resize(had + kReadBytes);
    const auto got = TEMP_FAILURE_RETRY(::read(fd_.get(), buffer_.data() + had, kReadBytes));
    if (got < 0) return fail_errno(path_);
    buffer_.resize(had + got);
    bytes_read_ += got;
    if (got == 0 && had == 0) return std::nullopt;
    if (got == 0) buffer_ += '\n';
    end = buffer_.find('\n', had);
  }
  auto line = std::string_view(buffer_).substr(position_, end - position_);
  position_ = end + 1;
  ++lines_read_;
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.contains('\0')) {
    return fail(format("{}:{}: this is not plain text; is it compressed, or saved as UTF-16?", path_, lines_read_));
  }
  return line;
}

Result<bool> TableFile::next() {
  while (true) {
    const auto line = read_line();
    if (!line) return fail(line.error());
    if (!*line) return false;
    line_ = **line;
    first_line_ = lines_read_;
    split_line();
    if (line_ != header_line_ && !std::ranges::all_of(cells_, &std::string_view::empty)) return true;
  }
}

Result<bool> TableFile::extend() {
  const auto line = read_line();
  if (!line) return fail(line.error());
  if (!*line || line_.size() > kMaxLineBytes) return false;
  (line_ += '\n') += **line;
  split_line();
  return true;
}

void TableFile::split_line() {
  cells_.clear();
  std::string_view rest = line_;
  const auto find = [&] { return delimiter_.size() == 1 ? rest.find(delimiter_[0]) : rest.find(delimiter_); };
  for (auto end = find(); end != std::string_view::npos; end = find()) {
    cells_.push_back(trim(rest.substr(0, end)));
    rest.remove_prefix(end + delimiter_.size());
  }
  if (!ends_in_delimiter_ || !trim(rest).empty() || cells_.size() < header_.size()) cells_.push_back(trim(rest));
}

std::vector<std::string_view> TableFile::cells_with(const std::vector<std::size_t>& inner) const {
  std::vector<std::string_view> cells;
  std::string_view rest = line_;
  cells.reserve(inner.size());
  for (const auto count : inner) {
    auto end = rest.find(delimiter_);
    for (std::size_t kept = 0; kept < count; ++kept) end = rest.find(delimiter_, end + delimiter_.size());
    cells.push_back(trim(rest.substr(0, end)));
    rest.remove_prefix(end == std::string_view::npos ? rest.size() : end + delimiter_.size());
  }
  return cells;
}

std::unexpected<Error> TableFile::failure(std::string_view problem) const {
  return fail(format("{}:{}: {}", path_, first_line_, problem));
}

}  // namespace sluice::importer
