#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "base/text.h"

namespace sluice {

void UniqueFd::reset(int fd) {
  if (fd_ >= 0) ::close(fd_);
  fd_ = fd;
}

Result<std::string> read_all(int fd, std::size_t limit) {
  std::string bytes;
  std::array<char, 16384> chunk;
  while (true) {
    const auto count = ::read(fd, chunk.data(), chunk.size());
    if (count == 0) return bytes;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return fail_errno("read");
    if (bytes.size() + count > limit) return fail(ErrorCode::TooLarge, format("more than {} bytes", limit));
    bytes.append(chunk.data(), count);
  }
}

Result<std::string> read_file(const std::string& path, std::size_t limit) {
  const UniqueFd fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd) return fail_errno(path);
  auto bytes = read_all(fd.get(), limit);
  if (!bytes) return fail(bytes.error().code, format("{}: {}", path, bytes.error().detail));
  return bytes;
}

Result<> write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = ::write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return fail_errno("write");
    bytes.remove_prefix(count);
  }
  return {};
}

Result<> replace_file(const std::string& path, std::string_view bytes, mode_t mode, Durability survives) {
  std::string draft = path + ".XXXXXX";
  const UniqueFd fd(::mkostemp(draft.data(), O_CLOEXEC));
  if (!fd) return fail_errno(path);
  const bool sync = survives == Durability::PowerLoss;
  if (::fchmod(fd.get(), mode) != 0 || !write_all(fd.get(), bytes) || (sync && ::fsync(fd.get()) != 0) ||
      ::rename(draft.c_str(), path.c_str()) != 0) {
    auto failure = fail_errno(path);
    ::unlink(draft.c_str());
    return failure;
  }
  if (!sync) return {};
  const UniqueFd folder(::open(std::string(folder_of(path)).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder || ::fsync(folder.get()) != 0) return fail_errno(folder_of(path));
  return {};
}

Result<> make_folders(const std::string& path, mode_t mode) {
  if (::mkdir(path.c_str(), mode) == 0 || errno == EEXIST) return {};
  const std::string parent(folder_of(path));
  if (errno != ENOENT || parent == path) return fail_errno(path);
  SLUICE_TRY(make_folders(parent, mode));
  if (::mkdir(path.c_str(), mode) == 0 || errno == EEXIST) return {};
  return fail_errno(path);
}

std::string_view folder_of(std::string_view path) {
  const auto slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return path.substr(0, slash == 0 ? 1 : slash);
}

std::string_view file_name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string resolve_path(std::string_view folder, std::string_view path) {
  if (path.starts_with('/')) return std::string(path);
  return format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", path);
}

}  // namespace sluice
