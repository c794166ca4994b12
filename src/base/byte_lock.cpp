#include "base/byte_lock.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/held_process.h"

namespace sluice {
namespace {

struct flock lock_on(off_t byte) { return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1}; }

}  // namespace

Result<> lock_byte(int file, off_t byte) {
  const struct flock lock = lock_on(byte);
  if (::fcntl(file, F_SETLK, &lock) != 0) return fail_errno("cannot take a lock");
  return {};
}

pid_t byte_owner(const std::string& path, off_t byte) {
  const UniqueFd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock = lock_on(byte);
  return file && ::fcntl(file.get(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
}

bool signal_byte_owner(const std::string& path, off_t byte, int number) {
  const pid_t owner = byte_owner(path, byte);
  if (owner <= 0) return false;
  const HeldProcess held(owner);
  if (byte_owner(path, byte) != owner) return false;
  held.signal(number);
  return true;
}

}  // namespace sluice
