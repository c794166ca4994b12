#include "supervisor/program_keeper.h"

#include <unistd.h>

#include <array>
#include <csignal>
#include <deque>
#include <map>
#include <tuple>

#include "wire/codec.h"
#include "wire/programs.h"
#include "wire/socket.h"

namespace sluice::supervisor {
namespace {

// A daemon may die before it has stored a result. It takes far less than this to do so.
constexpr Milliseconds kRememberMs = 10'000;

void hand_over(std::string_view news) {
  std::string frame;
  wire::append_frame(frame, news);
  std::ignore = write_all(STDOUT_FILENO, frame);
}

class Keeper {
 public:
  void run() {
    for (Poller poller;; poller.wait()) {
      for (auto it = running_.begin(); it != running_.end();) {
        auto result = it->second.tend(poller);
        const bool has_ended = result.has_value();
        if (has_ended) report({it->first, std::move(result)});
        it = has_ended ? running_.erase(it) : std::next(it);
      }
      if (!has_daemon_ && running_.empty()) return;
      if (has_daemon_) poller.watch(STDIN_FILENO, POLLIN, [this] { read(); });
    }
  }

 private:
  void read() {
    std::array<char, 65536> chunk;
    const auto count = ::read(STDIN_FILENO, chunk.data(), chunk.size());
    if (count <= 0) return lose_daemon();
    frames_.append({chunk.data(), static_cast<std::size_t>(count)});
    for (auto frame = frames_.next(); frame && *frame; frame = frames_.next()) {
      auto request = wire::decode<wire::RunProgram>(**frame);
      if (!request) return lose_daemon();
      running_.try_emplace(std::move(request->name), std::move(request->program));
    }
  }

  void report(const wire::ProgramNews& news) {
    std::string bytes = wire::encode(news);
    if (!has_daemon_) return hand_over(bytes);
    std::ignore = wire::send_frame(STDIN_FILENO, bytes);
    while (!recent_.empty() && recent_.front().first + kRememberMs < now_ms()) recent_.pop_front();
    recent_.emplace_back(now_ms(), std::move(bytes));
  }

  void lose_daemon() {
    has_daemon_ = false;
    for (const auto& [time, news] : recent_) hand_over(news);
    for (const auto& [name, process] : running_) hand_over(wire::encode(wire::ProgramNews{name}));
    hand_over(wire::encode(wire::ProgramNews{}));
  }

  bool has_daemon_ = true;
  wire::FrameBuffer frames_;
  std::map<std::string, SiteProcess> running_;
  std::deque<std::pair<Milliseconds, std::string>> recent_;
};

}  // namespace

void keep_programs() {
  ::closefrom(STDERR_FILENO + 1);
  ::setsid();
  ::signal(SIGCHLD, SIG_DFL);
  Keeper().run();
}

}  // namespace sluice::supervisor
