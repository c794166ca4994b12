// Batch scripts as files that only their owner can read. Jobs of one user that start close together with the same
// script, as an array's tasks do, share a file.
#pragma once

#include <sys/stat.h>

#include <map>
#include <string>

#include "base/error.h"
#include "model/job.h"

namespace sluice::node {

class Scripts {
 public:
  explicit Scripts(std::string folder) : folder_(std::move(folder)) {}

  // The path, which is held.
  Result<std::string> provide(const Owner& owner, std::string text);
  void hold(const std::string& path) { ++holders_[path]; }
  void release(const std::string& path);

  void stop_sharing();
  void remove_unheld() const;

 private:
  struct Recent {
    std::string text;
    std::string path;
    struct stat written{};
  };

  std::string folder_;
  std::map<std::string, std::size_t> holders_;
  std::map<UserId, Recent> recent_;  // Each is a holder.
};

}  // namespace sluice::node
