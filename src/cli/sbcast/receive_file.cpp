// The task of sbcast's helper step. The file appears whole or not at all.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "base/file.h"
#include "base/process.h"
#include "cli/command.h"
#include "steps/place_streams.h"

namespace sluice::cli {
namespace {

// As broadcast.cpp passes them.
enum Argument : std::uint8_t { Path = 1, Size, Mode, Accessed, Modified, Existing, Folder, Arguments };

timespec time_of(std::string_view nanoseconds) {
  const auto count = parse_number<std::int64_t>(nanoseconds);
  return count ? timespec{*count / 1'000'000'000, *count % 1'000'000'000} : timespec{0, UTIME_OMIT};
}

// A file beside the destination. Where it can, it has no name until it is whole, so that a kill leaves nothing.
class Draft {
 public:
  Draft() = default;
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!name_.empty()) ::unlink(name_.c_str());
  }

  Result<> create(const std::string& destination) {
    folder_ = folder_of(destination);
    fd_.reset(::open(folder_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
    if (!fd_) fd_ = reserve_name();
    return fd_ ? Result<>() : fail_errno(destination);
  }
  int fd() const { return fd_.get(); }

  Result<> publish(const std::string& destination) {
    if (name_.empty()) {
      const auto self = format("/proc/self/fd/{}", fd());
      if (!reserve_name() || ::unlink(name_.c_str()) != 0 ||
          ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
        return fail_errno(destination);
      }
    }
    if (::close(fd_.release()) != 0 || ::rename(name_.c_str(), destination.c_str()) != 0)
      return fail_errno(destination);
    name_.clear();
    return {};
  }

 private:
  UniqueFd reserve_name() {
    auto name = resolve_path(folder_, ".sbcast.XXXXXX");
    UniqueFd fd(::mkostemp(name.data(), O_CLOEXEC));
    if (fd) name_ = std::move(name);
    return fd;
  }

  std::string folder_;
  std::string name_;
  UniqueFd fd_;
};

Result<> copy_input(int to, std::uint64_t size) {
  static std::array<char, steps::kChunkBytes> chunk;
  std::uint64_t copied = 0;
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(::read(STDIN_FILENO, chunk.data(), chunk.size()))) != 0;) {
    if (count < 0) return fail_errno("read");
    SLUICE_TRY(write_all(to, {chunk.data(), static_cast<std::size_t>(count)}));
    copied += count;
  }
  if (copied != size) return fail(format("{} bytes arrived of a file that had {}", copied, size));
  return {};
}

Result<> receive(std::span<char*> arguments) {
  const std::string path = arguments[Path];
  if (std::string_view(arguments[Folder]) == "make-folder")
    SLUICE_TRY(make_folders(std::string(folder_of(path)), 0700));
  if (struct stat status{}; ::lstat(path.c_str(), &status) == 0) {
    errno = S_ISDIR(status.st_mode) ? EISDIR : EEXIST;
    const bool replaceable = S_ISREG(status.st_mode) || S_ISLNK(status.st_mode);
    if (!replaceable || std::string_view(arguments[Existing]) != "replace") return fail_errno(path);
  }
  Draft draft;
  SLUICE_TRY(draft.create(path));
  SLUICE_TRY(write_all(STDOUT_FILENO, "\n"));
  const auto size = parse_number<off_t>(arguments[Size]).value_or(0);
  // Where it works, ext4 has no need to write the whole file out before it replaces another.
  ::fallocate(draft.fd(), FALLOC_FL_KEEP_SIZE, 0, size);
  SLUICE_TRY(copy_input(draft.fd(), size));
  const std::array times = {time_of(arguments[Accessed]), time_of(arguments[Modified])};
  const auto mode = parse_number<mode_t>(arguments[Mode]).value_or(0600);
  if (::fchmod(draft.fd(), mode) != 0 || ::futimens(draft.fd(), times.data()) != 0) return fail_errno(path);
  return draft.publish(path);
}

int run_receive_file(int argc, char** argv) {
  const auto received = argc == Arguments ? receive({argv, Arguments}) : fail("this command is for sbcast's own use");
  if (received) return 0;
  print_stderr(format("{}: {}", environment_value("SLURMD_NODENAME").value_or("sluice"), describe(received.error())));
  return 1;
}

const Command kReceiveFile{"receive-file", run_receive_file, Command::kInternal};

}  // namespace
}  // namespace sluice::cli
