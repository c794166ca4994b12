#include "cli/srun/terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace sluice::cli {

std::optional<wire::TerminalSize> terminal_size(int fd) {
  winsize size{};
  if (::ioctl(fd, TIOCGWINSZ, &size) != 0) return std::nullopt;
  return wire::TerminalSize{size.ws_row, size.ws_col};
}

TerminalModes::TerminalModes(int fd) : fd_(fd) {
  if (termios modes{}; ::tcgetattr(fd, &modes) == 0) saved_ = modes;
}

void TerminalModes::make_raw() const {
  if (!saved_) return;
  auto modes = *saved_;
  ::cfmakeraw(&modes);
  ::tcsetattr(fd_, TCSANOW, &modes);
}

void TerminalModes::restore() const {
  if (saved_) ::tcsetattr(fd_, TCSANOW, &*saved_);
}

void open_standard_streams() {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
}

}  // namespace sluice::cli
