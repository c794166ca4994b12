#include "supervisor/poller.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>

namespace sluice::supervisor {

Signals::Signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGCHLD);
  ::sigaddset(&signals, SIGTERM);
  fd_.reset(::signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC));
}

int Signals::take() {
  signalfd_siginfo signal;
  return ::read(fd_.get(), &signal, sizeof signal) > 0 ? static_cast<int>(signal.ssi_signo) : 0;
}

}  // namespace sluice::supervisor
