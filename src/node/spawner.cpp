#include "node/spawner.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "log/log.h"
#include "wire/codec.h"
#include "wire/descriptor_passing.h"

namespace sluice::node {
namespace {

// Its queue holds hundreds of requests, and each takes it a fraction of a millisecond.
constexpr int kRoomWaitMs = 5000;

}  // namespace

Result<> Spawner::start() {
  if (socket_) return {};
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return fail_errno("socketpair");
  UniqueFd ours(ends[0]);
  const UniqueFd theirs(ends[1]);

  std::string program = options_.supervisor_path;
  std::string spool = options_.spool_folder;
  const char* zone = std::getenv("TZ");
  std::string zone_variable = format("TZ={}", zone != nullptr ? zone : "");
  const std::array<char*, 3> arguments{program.data(), spool.data(), nullptr};
  const std::array<char*, 2> variables{zone != nullptr ? zone_variable.data() : nullptr, nullptr};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDIN_FILENO);
  const int error = ::posix_spawn(&pid_, program.c_str(), &actions, nullptr, arguments.data(), variables.data());
  ::posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) return fail_errno(program);

  socket_ = std::move(ours);
  // It never writes, so this is the end of the stream.
  watch_ = loop_.when_readable(socket_.get(), [this] { bury(); });
  return {};
}

void Spawner::bury() {
  log::error("the spawner of supervisors, process {}, has died", pid_);
  watch_.reset();
  socket_.reset();
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
  ++generation_;
}

Result<> Spawner::spawn(const wire::Spawn& request, int descriptor) {
  const std::string bytes = wire::encode(request);
  for (int tries = 0; tries < 3; ++tries) {
    SLUICE_TRY(start());
    if (wire::send_parcel(socket_.get(), bytes, descriptor)) return {};
    if (errno == EPIPE || errno == ECONNRESET) {
      bury();
    } else if (pollfd room{.fd = socket_.get(), .events = POLLOUT};
               errno != EAGAIN || ::poll(&room, 1, kRoomWaitMs) == 0) {
      break;
    }
  }
  return fail_errno("cannot reach the spawner of supervisors");
}

}  // namespace sluice::node
