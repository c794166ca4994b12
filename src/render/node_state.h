// A node's state in Slurm's words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/node.h"

namespace sluice::render {

// In the order in which sinfo sorts them.
enum class BaseState { Unknown, Down, Idle, Allocated, Mixed, Future };

BaseState base_state(const NodeView& node);
bool is_busy(const NodeView& node);
// Takes no new work.
bool is_out_of_service(const NodeView& node);

std::string long_state(const NodeView& node);      // "draining", "down*"
std::string compact_state(const NodeView& node);   // "drng"
std::string complete_state(const NodeView& node);  // "MIXED+DRAIN"
// Higher for the states that sinfo lists first.
int state_rank(const NodeView& node);

// sinfo's --states: "idle,mix" is either, "idle&drain" is both, and "~idle" is the opposite.
class NodeStateFilter {
 public:
  // The error's detail is the word that is no state.
  static Result<NodeStateFilter> parse(std::string_view text);
  static std::string known_states();

  bool passes(const NodeView& node) const;
  bool asks_for_future() const { return asks_for_future_; }

 private:
  struct Term {
    bool (*holds)(const NodeView&);
    bool negated;
  };

  std::vector<std::vector<Term>> alternatives_;
  bool asks_for_future_ = false;
};

}  // namespace sluice::render
