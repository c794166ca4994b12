// The sending end of a step's standard input. It keeps what it has read until every place has taken it.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "cli/srun/step_output.h"

namespace sluice::cli {

struct InputStyle {
  int fd = -1;  // None.
  std::optional<std::uint32_t> only_rank;
  bool typed = false;  // From sattach: sent once, without credit and without its end.
};

class StepInput {
 public:
  StepInput(const wire::StepLayout& layout, const InputStyle& style, SendOrder send);

  void take(std::uint32_t place, wire::InputCredit credit);
  void place_gone(std::uint32_t place) { take(place, {.closed = true}); }
  void repeat(std::uint32_t place);
  void watch(Poller& poller);
  // The errno with which reading failed, or 0. The tasks were not told of an end.
  int failure() const { return failure_; }

 private:
  void read();
  std::uint64_t least_taken() const;

  InputStyle style_;
  SendOrder send_;
  std::uint64_t window_;
  std::map<std::uint32_t, std::uint64_t> taken_;  // By each place that still reads.
  std::deque<wire::TaskOrder> kept_;              // Each is an Input.
  std::uint64_t end_ = 0;
  std::uint64_t kept_from_ = 0;
  bool is_terminal_;
  bool ended_ = false;
  int failure_ = 0;
  std::int64_t paused_until_ms_ = 0;
};

}  // namespace sluice::cli
