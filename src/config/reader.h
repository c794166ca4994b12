// The syntax that slurm.conf and its siblings share: comments, continued lines, Key=value pairs and Include.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "config/report.h"

namespace sluice::config {

struct Entry {
  std::string key;
  std::string value;
  Place place;
};

// The entries of one line and its continuations. Never empty.
using Statement = std::span<const Entry>;

class Reader {
 public:
  using Visit = std::function<void(Statement)>;

  // Relative includes are looked for in `folder` first.
  Reader(std::string folder, Report& report) : folder_(std::move(folder)), report_(report) {}

  // Visits the statements of a file and of those that it includes. False if the file itself cannot be read.
  bool read(const std::string& path, const Visit& visit);
  // For a file in another syntax: whether it holds more than comments. The place is that of its first such line.
  std::optional<Place> find_content(const std::string& path);
  Result<std::string> fetch(const std::string& path);

  // What %c stands for in later Include lines.
  void set_cluster_name(std::string name) { cluster_name_ = std::move(name); }
  std::string take_text() { return std::move(text_); }

 private:
  Result<> read_nested(const std::string& path, std::uint32_t file, const Visit& visit);
  Result<std::vector<std::string>> find_included(std::string_view name, Place place) const;
  void include(std::string_view name, Place place, const Visit& visit);

  std::string folder_;
  Report& report_;
  std::string cluster_name_;
  std::string text_;
  std::vector<std::pair<dev_t, ino_t>> open_files_;
};

}  // namespace sluice::config
