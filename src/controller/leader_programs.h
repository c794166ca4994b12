// SlurmctldPrimaryOnProg and SlurmctldPrimaryOffProg. They run in turn, one at a time, and belong to no service.
#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "controller/host.h"

namespace sluice::controller {

class LeaderPrograms {
 public:
  explicit LeaderPrograms(Host& host) : host_(host) {}

  // Calls back once the program has ended, however it has; at once if there is nothing to wait for.
  void announce(bool leads, net::Callback then);
  // The same while the loop is not running: it runs the loop meanwhile.
  void announce_and_wait(bool leads);

 private:
  struct Turn {
    std::string_view key;
    std::string path;
    net::Callback then;
  };

  void start_first();
  void end_first();

  Host& host_;
  bool leads_ = false;
  std::deque<Turn> turns_;
};

}  // namespace sluice::controller
