// Where a reading gets its files: from this host, perhaps keeping a copy of each, or from such copies alone.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/reader.h"
#include "model/versions.h"

namespace sluice::config {

struct Reading {
  Sources sources;
  // By file, the statements whose meaning no node, partition or listed key shows. They may hold secrets.
  std::map<std::string, std::vector<std::vector<Setting>>> statements;
};

class Files {
 public:
  struct Status {
    mode_t mode = 0;
    std::pair<dev_t, ino_t> identity;
    bool is_readable = true;
  };

  Files() = default;
  // `path` is that of slurm.conf. Paths beneath `home`, if that is given, mean files in its folder.
  static Files keeping_copies(const std::string& path, std::string_view home = {});
  // As if they lay at `path`.
  static Files from_copies(Sources sources, const std::string& path);
  bool are_copies() const { return source_ == Source::Copies; }

  Result<Status> status(const std::string& path) const;
  bool exists(const std::string& path) const { return status(path).has_value(); }
  Result<std::string> read(const std::string& path, std::size_t limit);
  // For a file that stands for others: what `gather` makes of it on this host is what is kept.
  Result<std::string> read_through(const std::string& path, Result<std::string> (*gather)(const std::string&));
  // The file of that name, or else the matches of that pattern, sorted. The folder's own name is no pattern.
  std::vector<std::string> find(std::string_view folder, const std::string& name) const;

  // Of the copies.
  std::vector<std::string> unread() const;

  // For a file that has been read.
  void set_kind(const std::string& path, SourceKind kind);
  void note_statement(const std::string& path, Statement statement);
  Reading take() { return std::move(reading_); }

 private:
  enum class Source { Host, HostKept, Copies };

  std::string name_of(std::string_view path) const;
  std::string on_host(const std::string& path) const;
  const SourceFile* find_copy(const std::string& path) const;
  void keep(const std::string& path, const std::string& text);

  Source source_ = Source::Host;
  std::string folder_;
  Reading reading_;
  std::map<std::string, std::size_t, std::less<>> positions_;  // By name.
  std::set<std::string> was_read_;
};

bool is_pattern(std::string_view name);

}  // namespace sluice::config
