// What a container's first process does for others: it starts daemons again, and reaps orphans.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <vector>

#include "base/poller.h"
#include "kube/json.h"

namespace sluice::kube {

// Before any thread starts: SIGTERM, SIGINT and SIGCHLD then only come to await_signal().
void block_signals();
// 0 if none came in time.
int await_signal(Milliseconds patience);

class Init {
 public:
  Init();

  void set_variable(std::string_view name, std::string_view value);
  // From now on, it is started again whenever it ends.
  void keep_running(Texts command);
  // Whether it exited with 0. It is not awaited once the pod is stopping.
  bool run(const Texts& command, const std::string& input_path = {});
  // Waits for a signal, or a moment.
  void tend();
  // False if the pod is stopping.
  bool pause(Milliseconds time);
  bool is_stopping() const { return is_stopping_; }
  void stop_daemons();

 private:
  struct Daemon {
    Texts command;
    pid_t pid = 0;
    Milliseconds next_start = 0;
  };

  pid_t start(const Texts& command, int input);

  Texts variables_;
  std::vector<Daemon> daemons_;
  pid_t awaited_ = 0;
  int awaited_status_ = 0;
  bool is_stopping_ = false;
};

}  // namespace sluice::kube
