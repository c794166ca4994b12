// What one reading of a configuration has seen: its files and their problems.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "config/config.h"

namespace sluice::config {

struct Place {
  std::uint32_t file = 0;  // From Report::add_file().
  std::uint32_t line = 0;  // 0: the file as a whole.
  bool operator==(const Place&) const = default;
};

class Files;

class Report {
 public:
  // Without `files`, they are this host's.
  explicit Report(Files* files = nullptr) : files_(files) {}
  Files& files() const;

  std::uint32_t add_file(std::string path);
  const std::string& path_of(Place place) const { return paths_[place.file]; }
  std::size_t file_count() const { return paths_.size(); }
  // "slurm.conf:12"
  std::string locate(Place place) const;

  void error(Place place, std::string_view message) { add(place, Severity::Error, message, false); }
  void warning(Place place, std::string_view message) { add(place, Severity::Warning, message, false); }
  void unenforced(Place place, std::string_view message) { add(place, Severity::Warning, message, true); }
  void note(Place place, std::string_view message) { add(place, Severity::Note, message, false); }

  // Counts the memory that a line is about to expand into. False, with an error, once a short file asks for too much.
  bool reserve(Place place, std::size_t bytes);

  // By file, in the order read, and by line.
  std::vector<Problem> take_problems();

 private:
  struct Found {
    std::uint32_t file;
    Problem problem;
  };

  void add(Place place, Severity severity, std::string_view message, bool unenforced);

  Files* files_;
  std::vector<std::string> paths_;
  std::vector<Found> found_;
  std::size_t reserved_bytes_ = 0;
};

// Users' text, cut to a length that suits a message.
std::string excerpt(std::string_view text);

}  // namespace sluice::config
