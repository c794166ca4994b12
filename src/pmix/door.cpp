#include "pmix/door.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>

#include "mpi/pmix_process.h"
#include "wire/descriptor_passing.h"

namespace {

std::atomic<bool> in_place;

}  // namespace

bool sluice::pmix::door_is_in_place() { return in_place; }

extern "C" int listen(int fd, int /*backlog*/) noexcept {
  if (::dup3(sluice::mpi::kPmixDoorFd, fd, O_CLOEXEC) < 0) return -1;
  in_place = true;
  return 0;
}

extern "C" int accept(int fd, sockaddr* address, socklen_t* length) {
  auto parcel = sluice::wire::receive_parcel(fd, MSG_DONTWAIT);
  const int connection = parcel ? parcel->descriptor.release() : -1;
  if (connection >= 0 && address != nullptr) ::getpeername(connection, address, length);
  return connection;
}

extern "C" int accept4(int fd, sockaddr* address, socklen_t* length, int flags) {
  const int connection = accept(fd, address, length);
  if (connection >= 0 && (flags & SOCK_NONBLOCK) != 0) ::fcntl(connection, F_SETFL, O_NONBLOCK);
  return connection;
}
