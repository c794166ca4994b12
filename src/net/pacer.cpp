#include "net/pacer.h"

#include <utility>

namespace sluice::net {

bool Pacer::admit() {
  if (left_ == 0 || !waiting_.empty()) return false;
  --left_;
  return true;
}

void Pacer::defer(Callback work) {
  waiting_.push_back(std::move(work));
  ask_for_turn();
}

void Pacer::ask_for_turn() {
  if (std::exchange(has_asked_, true)) return;
  loop_.post([weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->take_turn();
  });
}

void Pacer::take_turn() {
  has_asked_ = false;
  for (left_ = per_turn_; left_ != 0 && !waiting_.empty();) {
    --left_;
    const auto work = std::move(waiting_.front());
    waiting_.pop_front();
    work();
  }
  if (!waiting_.empty()) ask_for_turn();
}

}  // namespace sluice::net
