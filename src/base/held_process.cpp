#include "base/held_process.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace sluice {

HeldProcess::HeldProcess(pid_t pid)
    : pid_(pid), handle_(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))), gone_(!handle_ && errno == ESRCH) {}

void HeldProcess::signal(int number) const {
  if (handle_) {
    ::syscall(SYS_pidfd_send_signal, handle_.get(), number, nullptr, 0);
  } else if (!gone_) {
    ::kill(pid_, number);  // The kernel is older than 5.3, or no descriptor was left.
  }
}

}  // namespace sluice
