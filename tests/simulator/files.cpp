#include "files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <unordered_map>

#include "base/folder.h"

namespace sluice::proof {
namespace {

constexpr int kFirstDescriptor = 1 << 24;

std::unordered_map<int, Descriptor> descriptors;
int next_descriptor = kFirstDescriptor;

bool is_simulated(int fd) { return fd >= kFirstDescriptor; }
Machine& machine() { return world().running->machine; }
bool is_disk_full() { return machine().disk_full_until > world().now(); }

int failure(int cause) {
  errno = cause;
  return -1;
}

int open_file(const std::string& path, int flags) {
  if ((flags & O_DIRECTORY) != 0) return add_descriptor({std::make_shared<File>()}).release();
  auto& files = machine().files;
  const auto found = files.find(path);
  if (found != files.end() && (flags & O_TRUNC) == 0)
    return (flags & O_EXCL) != 0 ? failure(EEXIST) : add_descriptor({found->second}).release();
  if ((flags & O_CREAT) == 0) return failure(ENOENT);
  if (!world().running->alive) return failure(EIO);
  return add_descriptor({files[path] = std::make_shared<File>()}).release();
}

ssize_t write_file(File& file, std::string_view bytes) {
  if (!world().has_effect()) return failure(EIO);
  if (is_disk_full() && (bytes.size() < 2 || world().one_in(2))) return failure(ENOSPC);
  if (is_disk_full()) bytes = bytes.substr(0, bytes.size() / 2);
  file.bytes += bytes;
  file.is_synced = false;
  return std::ssize(bytes);
}

int rename_file(const std::string& from, const std::string& to) {
  if (!world().has_effect()) return failure(EIO);
  auto& files = machine().files;
  auto moved = files.extract(from);
  if (moved.empty()) return failure(ENOENT);
  auto& file = files[to];
  if (file) file->replaced.reset();
  if (!moved.mapped()->is_synced) moved.mapped()->replaced = file;
  file = std::move(moved.mapped());
  return 0;
}

int describe_file(const File* file, struct stat* status) {
  if (file == nullptr) return failure(ENOENT);
  *status = {};
  status->st_mode = S_IFREG;
  status->st_size = std::ssize(file->bytes);
  return 0;
}

const File* find_file(const char* path) {
  const auto found = machine().files.find(path);
  return found == machine().files.end() ? nullptr : found->second.get();
}

}  // namespace

UniqueFd add_descriptor(Descriptor descriptor) {
  if (descriptors.empty()) next_descriptor = kFirstDescriptor;
  descriptors[next_descriptor] = std::move(descriptor);
  return UniqueFd(next_descriptor++);
}

Descriptor& descriptor_of(int fd) { return descriptors.at(fd); }

void lose_unsynced_writes(Machine& machine) {
  for (auto& [path, file] : machine.files) {
    if (file->is_synced) continue;
    if (file->replaced && world().one_in(4)) file = std::shared_ptr(file->replaced);
    const std::size_t size = file->bytes.size();
    file->bytes.resize(world().one_in(3) ? size : world().roll(std::ssize(file->bytes) + 1));
    if (world().one_in(4)) file->bytes.resize(size);
  }
  std::erase_if(machine.files, [](const auto& named) { return !named.second->is_synced && world().one_in(8); });
}

}  // namespace sluice::proof

std::vector<std::string> sluice::list_folder(const std::string& path) {
  std::vector<std::string> names;
  if (proof::running_process() == nullptr) return names;
  for (const auto& [name, file] : proof::machine().files) {
    if (folder_of(name) == path) names.emplace_back(file_name_of(name));
  }
  return names;
}

// The linker's --wrap sends the product's calls here.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SLUICE_WRAP(Type, name, parameters, arguments, is_ours, ...) \
  extern "C" Type __real_##name parameters;                          \
  extern "C" Type __wrap_##name parameters { return (is_ours) ? (__VA_ARGS__) : __real_##name arguments; }
// NOLINTEND(bugprone-macro-parentheses)

using namespace sluice::proof;

SLUICE_WRAP(int, open, (const char* path, int flags, mode_t mode), (path, flags, mode), running_process(),
            open_file(path, flags))
SLUICE_WRAP(int, mkostemp, (char* path, int flags), (path, flags), running_process(),
            open_file(path, O_CREAT | O_TRUNC))
SLUICE_WRAP(int, close, (int fd), (fd), is_simulated(fd), descriptors.extract(fd).empty() ? failure(EBADF) : 0)
SLUICE_WRAP(ssize_t, write, (int fd, const char* bytes, std::size_t size), (fd, bytes, size), is_simulated(fd),
            write_file(*descriptor_of(fd).file, {bytes, size}))
SLUICE_WRAP(ssize_t, read, (int fd, char* bytes, std::size_t size), (fd, bytes, size), is_simulated(fd), [&] {
  Descriptor& descriptor = descriptor_of(fd);
  const auto count = descriptor.file->bytes.copy(bytes, size, descriptor.position);
  descriptor.position += count;
  return static_cast<ssize_t>(count);
}())
SLUICE_WRAP(int, fsync, (int fd), (fd), is_simulated(fd), descriptor_of(fd).file->is_synced = true, 0)
SLUICE_WRAP(int, rename, (const char* from, const char* to), (from, to), running_process(), rename_file(from, to))
SLUICE_WRAP(int, unlink, (const char* path), (path), running_process(),
            find_file(path) != nullptr && world().has_effect() && machine().files.erase(path) != 0 ? 0
                                                                                                   : failure(ENOENT))
SLUICE_WRAP(int, access, (const char* path, int mode), (path, mode), running_process(),
            find_file(path) != nullptr ? 0 : failure(ENOENT))
SLUICE_WRAP(int, stat, (const char* path, struct stat* status), (path, status), running_process(),
            describe_file(find_file(path), status))
SLUICE_WRAP(int, lstat, (const char* path, struct stat* status), (path, status), running_process(),
            describe_file(find_file(path), status))
SLUICE_WRAP(int, fstat, (int fd, struct stat* status), (fd, status), is_simulated(fd),
            describe_file(descriptor_of(fd).file.get(), status))
// There are no folders, owners or modes, and only one daemon at a time.
SLUICE_WRAP(int, mkdir, (const char* path, mode_t mode), (path, mode), running_process(), 0)
SLUICE_WRAP(int, chmod, (const char* path, mode_t mode), (path, mode), running_process(), 0)
SLUICE_WRAP(int, fchmod, (int fd, mode_t mode), (fd, mode), is_simulated(fd), 0)
SLUICE_WRAP(int, fchown, (int fd, uid_t user, gid_t group), (fd, user, group), is_simulated(fd), 0)
SLUICE_WRAP(int, flock, (int fd, int operation), (fd, operation), is_simulated(fd), 0)
