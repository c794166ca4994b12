#include "config/report.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace sluice::config {
namespace {

constexpr std::size_t kMaxExpandedBytes = std::size_t{1} << 30;
constexpr std::size_t kMaxExcerptBytes = 80;

}  // namespace

std::uint32_t Report::add_file(std::string path) {
  paths_.push_back(std::move(path));
  return static_cast<std::uint32_t>(paths_.size() - 1);
}

std::string Report::locate(Place place) const { return format("{}:{}", path_of(place), place.line); }

bool Report::reserve(Place place, std::size_t bytes) {
  if (bytes > kMaxExpandedBytes - reserved_bytes_) {
    error(place, format("the nodes, node sets and partitions expand to more than {} MiB", kMaxExpandedBytes >> 20));
    return false;
  }
  reserved_bytes_ += bytes;
  return true;
}

void Report::add(Place place, Severity severity, std::string_view message, bool unenforced) {
  found_.push_back({place.file, {path_of(place), place.line, severity, printable(message), unenforced}});
}

std::vector<Problem> Report::take_problems() {
  std::ranges::stable_sort(found_, {}, [](const Found& found) { return std::pair(found.file, found.problem.line); });
  std::vector<Problem> problems;
  problems.reserve(found_.size());
  for (auto& found : std::exchange(found_, {})) problems.push_back(std::move(found.problem));
  return problems;
}

std::string excerpt(std::string_view text) {
  if (text.size() <= kMaxExcerptBytes) return std::string(text);
  return format("{}...", text.substr(0, kMaxExcerptBytes));
}

}  // namespace sluice::config
