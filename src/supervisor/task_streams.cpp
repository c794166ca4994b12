#include "supervisor/task_streams.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <tuple>

namespace sluice::supervisor {
namespace {

constexpr std::array kStreams{wire::Stream::Output, wire::Stream::Error};
constexpr std::size_t kUsualPipeBytes = 64 << 10;
constexpr int kWidePipeBytes = 1 << 20;
// A descendant that goes on writing must not hold up the report of a task's end.
constexpr int kMaxDrainReads = 32;
constexpr GroupId kSameGroup = static_cast<GroupId>(-1);

struct Terminal {
  UniqueFd ours;
  UniqueFd theirs;
};

Result<Terminal> make_terminal(UserId user) {
  constexpr int kFlags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  Terminal terminal{.ours = UniqueFd(::posix_openpt(kFlags | O_NONBLOCK))};
  if (terminal.ours && ::unlockpt(terminal.ours.get()) == 0) {
    terminal.theirs.reset(::ioctl(terminal.ours.get(), TIOCGPTPEER, kFlags));
  }
  if (!terminal.theirs || ::fchown(terminal.theirs.get(), user, kSameGroup) != 0) {
    return fail_errno("cannot make a terminal");
  }
  return terminal;
}

UniqueFd duplicate(const UniqueFd& fd) { return UniqueFd(::fcntl(fd.get(), F_DUPFD_CLOEXEC, 0)); }

UniqueFd without_blocking(UniqueFd fd) {
  ::fcntl(fd.get(), F_SETFL, O_NONBLOCK);
  return fd;
}

// Bytes pass unchanged, and yet libc sees a terminal.
Result<Pipe> make_unbuffered_pipe(UserId user) {
  auto terminal = make_terminal(user);
  if (!terminal) return fail(terminal.error());
  termios modes{};
  ::tcgetattr(terminal->theirs.get(), &modes);
  ::cfmakeraw(&modes);
  ::tcsetattr(terminal->theirs.get(), TCSANOW, &modes);
  return Pipe{std::move(terminal->ours), std::move(terminal->theirs)};
}

}  // namespace

Result<Pipe> make_pipe(UserId user) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("cannot make a pipe");
  Pipe pipe{UniqueFd(ends[0]), UniqueFd(ends[1])};
  if (::fchown(ends[0], user, kSameGroup) != 0) return fail_errno("cannot make a pipe");
  return pipe;
}

Result<std::array<UniqueFd, 3>> TaskStreams::open(std::uint32_t task, const steps::TaskSetup& setup,
                                                  const wire::StepSpec& spec, UserId user) {
  Task& ours = tasks_[task];
  if (setup.terminal) {
    auto terminal = make_terminal(user);
    if (!terminal) return fail(terminal.error());
    ours = {.input = duplicate(terminal->ours), .terminal = true};
    ours.outputs[0].fd = std::move(terminal->ours);
    resize(spec.terminal.value_or(wire::TerminalSize{}));
    return std::array{duplicate(terminal->theirs), duplicate(terminal->theirs), duplicate(terminal->theirs)};
  }
  std::array<UniqueFd, 3> theirs;
  const std::array routes{setup.input.route, setup.output.route, setup.error.route};
  for (int stream = 0; stream < std::ssize(routes); ++stream) {
    if (routes[stream] != wire::Route::Srun) continue;
    auto pipe = stream == STDOUT_FILENO && spec.unbuffered ? make_unbuffered_pipe(user) : make_pipe(user);
    if (!pipe) return fail(pipe.error());
    if (stream == STDIN_FILENO) {
      theirs[stream] = std::move(pipe->read);
      ours.input = without_blocking(std::move(pipe->write));
    } else {
      theirs[stream] = std::move(pipe->write);
      ours.outputs[stream - STDOUT_FILENO].fd = without_blocking(std::move(pipe->read));
    }
  }
  return theirs;
}

void TaskStreams::resize(wire::TerminalSize size) {
  const winsize window{.ws_row = size.rows, .ws_col = size.columns};
  for (const Task& task : tasks_) {
    if (task.terminal) ::ioctl(task.outputs[0].fd.get(), TIOCSWINSZ, &window);
  }
}

void TaskStreams::tend(Poller& poller) {
  for (std::uint32_t task = 0; task < tasks_.size(); ++task) {
    write_input(task);
    if (const UniqueFd& input = tasks_[task].input; input && !place_.input_for(task).empty()) {
      poller.watch(input.get(), POLLOUT, [] {});
    }
    if (!place_.wants_output()) continue;
    for (const wire::Stream stream : kStreams) {
      if (const UniqueFd& fd = tasks_[task].outputs[std::to_underlying(stream)].fd) {
        poller.watch(fd.get(), POLLIN, [this, task, stream] { read_output(task, stream); });
      }
    }
  }
}

void TaskStreams::write_input(std::uint32_t task) {
  UniqueFd& input = tasks_[task].input;
  while (input) {
    const std::string_view bytes = place_.input_for(task);
    if (bytes.empty()) {
      if (!place_.input_over(task)) return;
      // A terminal has no end but the key for it.
      if (tasks_[task].terminal) std::ignore = write_all(input.get(), "\x04");
      return input.reset();
    }
    const auto count = ::write(input.get(), bytes.data(), bytes.size());
    if (count < 0 && errno == EAGAIN) return;
    if (count < 0) {
      place_.input_refused(task);
      return input.reset();
    }
    place_.input_written(task, count);
  }
}

bool TaskStreams::read_output(std::uint32_t task, wire::Stream stream) {
  static std::array<char, steps::kChunkBytes> chunk;
  Source& source = tasks_[task].outputs[std::to_underlying(stream)];
  if (!source.fd || !place_.wants_output()) return false;
  const auto count = ::read(source.fd.get(), chunk.data(), chunk.size());
  if (count <= 0) {
    if (count == 0 || errno != EAGAIN) source.fd.reset();
    return false;
  }
  const auto size = static_cast<std::size_t>(count);
  if (size == kUsualPipeBytes && !std::exchange(source.widened, true)) {
    ::fcntl(source.fd.get(), F_SETPIPE_SZ, kWidePipeBytes);
  }
  place_.add_output(task, stream, {chunk.data(), size});
  return true;
}

void TaskStreams::drain(std::uint32_t task) {
  for (const wire::Stream stream : kStreams) {
    for (int reads = 0; reads < kMaxDrainReads && read_output(task, stream);) ++reads;
  }
}

bool TaskStreams::drain_to_end() {
  for (std::uint32_t task = 0; task < tasks_.size(); ++task) {
    for (const wire::Stream stream : kStreams) {
      UniqueFd& fd = tasks_[task].outputs[std::to_underlying(stream)].fd;
      while (read_output(task, stream)) continue;
      if (fd && !place_.wants_output()) return false;
      fd.reset();
    }
  }
  return true;
}

}  // namespace sluice::supervisor
