// Spreads a burst of like work over turns of the loop, so that other events do not wait for all of it.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>

#include "net/loop.h"

namespace sluice::net {

// It must be held by a shared_ptr. Work is done in order, and what still waits is dropped with it.
class Pacer : public std::enable_shared_from_this<Pacer> {
 public:
  Pacer(Loop& loop, std::size_t per_turn) : loop_(loop), per_turn_(per_turn), left_(per_turn) {}

  // Whether one piece may be done at once. If so, it is counted.
  bool admit();
  void defer(Callback work);
  void run(Callback work) { admit() ? work() : defer(std::move(work)); }

 private:
  void ask_for_turn();
  void take_turn();

  Loop& loop_;
  std::size_t per_turn_;
  std::size_t left_;  // Renewed only once it has run out, so that most work costs no further turn.
  std::deque<Callback> waiting_;
  bool has_asked_ = false;
};

}  // namespace sluice::net
