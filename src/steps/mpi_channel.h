#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "wire/step_streams.h"

namespace sluice::steps {

// One end of the MPI messages between srun and a supervisor: each arrives once and in order, whatever is lost.
class MpiChannel {
 public:
  // The message to send now.
  const wire::MpiMessage& post(std::string bytes) { return unconfirmed_.emplace_back(sent_++, std::move(bytes)); }
  // Those to send again after a loss.
  const std::deque<wire::MpiMessage>& unconfirmed() const { return unconfirmed_; }
  void confirm(wire::MpiReceived received) {
    while (!unconfirmed_.empty() && unconfirmed_.front().number < received.count) unconfirmed_.pop_front();
  }

  // Whether it is the next one. Either way, answer with received().
  bool accept(const wire::MpiMessage& message) {
    if (message.number != received_) return false;
    ++received_;
    return true;
  }
  wire::MpiReceived received() const { return {received_}; }

 private:
  std::deque<wire::MpiMessage> unconfirmed_;
  std::uint64_t sent_ = 0;
  std::uint64_t received_ = 0;
};

}  // namespace sluice::steps
