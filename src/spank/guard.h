// Plugins are foreign code in our processes. Whatever way one ends its process, the last line names it.
#pragma once

#include <array>
#include <csignal>
#include <ctime>
#include <string>
#include <string_view>

#include "base/ids.h"

namespace sluice::spank {

// While it lives, a crash or an exit names the plugin and fails, and so does a call that takes too long.
class Guard {
 public:
  Guard(std::string_view speaker, std::string_view plugin, std::string_view what, Seconds timeout);
  Guard(const Guard&) = delete;
  ~Guard();

 private:
  static constexpr std::array kSignals{SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGXCPU};

  static void prepare_process();
  static void on_signal(int number);
  static void on_exit();

  std::string crashed_;
  std::string exited_;
  std::string late_;
  pid_t process_;
  std::array<struct sigaction, kSignals.size()> before_{};
  timer_t timer_{};
  bool has_timer_ = false;
};

// Writes to standard error, even if that is a file in memory which a plugin has filled. Safe in a signal handler.
void write_verdict(std::string_view line);

}  // namespace sluice::spank
