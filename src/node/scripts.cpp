#include "node/scripts.h"

#include <fcntl.h>
#include <unistd.h>

#include <tuple>

#include "base/text.h"
#include "node/spool.h"

namespace sluice::node {
namespace {

// Its owner can change it.
bool is_unchanged(const std::string& path, const struct stat& written) {
  const auto marks = [](const struct stat& file) {
    return std::tie(file.st_ino, file.st_mode, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
  };
  struct stat present{};
  return ::lstat(path.c_str(), &present) == 0 && marks(present) == marks(written);
}

}  // namespace

Result<std::string> Scripts::provide(const Owner& owner, std::string text) {
  Recent& recent = recent_[owner.uid];
  if (recent.text != text || !is_unchanged(recent.path, recent.written)) {
    release(std::exchange(recent, {}).path);
    std::string path = format("{}/slurm_script-{}", folder_, fresh_name());
    const UniqueFd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500));
    if (!file || !write_all(file.get(), text) ||
        (::geteuid() == 0 && ::fchown(file.get(), owner.uid, owner.gid) != 0)) {
      auto failure = fail_errno(format("cannot write {}", path));
      ::unlink(path.c_str());
      return failure;
    }
    recent = {std::move(text), std::move(path)};
    ::fstat(file.get(), &recent.written);
    hold(recent.path);
  }
  hold(recent.path);
  return recent.path;
}

void Scripts::release(const std::string& path) {
  const auto held = holders_.find(path);
  if (held == holders_.end() || --held->second != 0) return;
  ::unlink(path.c_str());
  holders_.erase(held);
}

void Scripts::stop_sharing() {
  for (const auto& [user, recent] : std::exchange(recent_, {})) release(recent.path);
}

void Scripts::remove_unheld() const {
  std::set<std::string> wanted;
  for (const auto& [path, count] : holders_) wanted.emplace(file_name_of(path));
  remove_files_except(folder_, wanted);
}

}  // namespace sluice::node
