// Brings files, folders, links and a user to a wanted state, beneath some root, and tells of each change.
#pragma once

#include <sys/stat.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/ids.h"

namespace sluice::daemon {

class HostState {
 public:
  using Tell = std::function<void(std::string_view change)>;

  // `root` is a real path. Paths below are as the host will see them.
  HostState(std::string root, bool dry_run, Tell tell)
      : root_(std::move(root)), dry_run_(dry_run), tell_(std::move(tell)) {}

  std::string locate(std::string_view path) const;
  bool has(std::string_view path) const;
  std::size_t changes() const { return changes_; }

  // These become the caller's.
  Result<> folder(const std::string& path, mode_t mode);
  Result<> file(const std::string& path, std::string_view text, mode_t mode);
  // For a file that is there, if it is.
  Result<> protect(const std::string& path, mode_t mode);
  Result<> link(const std::string& path, const std::string& target);
  // With a group of the same name and number.
  Result<> system_user(const std::string& name, std::optional<UserId> uid);
  Result<> change(std::string_view what, const std::function<Result<>()>& make);

 private:
  Result<std::optional<struct stat>> inspect(const std::string& path) const;
  Result<> make_parent(const std::string& path) const;

  std::string root_;
  bool dry_run_;
  Tell tell_;
  std::size_t changes_ = 0;
};

}  // namespace sluice::daemon
