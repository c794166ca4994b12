// What the files of core/power.h and core/cloud.h share.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/power.h"
#include "model/power.h"

namespace sluice::core {

struct Pool;

constexpr std::string_view kPowerHold = "power";
// A record that is stored while nodes have changed their stage and no program has been asked for.
constexpr std::string_view kProgramsOwed = "power/owed";

// Nodes that are off and in service. The scheduler is offered only as many as could come up.
struct Reserve {
  std::set<NodeIndex> offered;
  std::set<NodeIndex> withheld;
  std::uint32_t room = 0;
  std::string cause;  // Of there being no more.
};

struct NodeTerms {
  Seconds suspend_time = kForever;
  Seconds suspend_timeout = 0;
  Seconds resume_timeout = 0;
  Pool* pool = nullptr;               // Null: the site's programs power it.
  std::uint32_t position = 0;         // In its pool.
  std::uint32_t spares = kUnlimited;  // Into Power::spares.
  bool excluded = false;
  bool is_powered = false;  // It counts against the caps: it is not off, or has been given to a job.
  bool is_spare = false;
  bool to_review = false;
  bool is_outdated = false;  // The scheduler may have the wrong idea of it.
  Instant wake_time = kForever;
  Instant not_before = 0;  // After a failure, for what no job asks for.
};

class Rate {
 public:
  bool take(std::uint32_t per_minute, Instant now);

 private:
  std::uint64_t debt_ = 0;  // In sixtieths of a node.
  Instant time_ = 0;
};

enum class PowerProgram : std::uint8_t { ResumeFailed, Suspend, Resume };

struct Power {
  struct Spares {
    std::uint32_t wanted = 0;
    std::uint32_t up = 0;
  };

  Instant began = 0;  // No wait counts from before this controller's start.
  // These follow the nodes' indices, and are made anew by a rebuild.
  std::vector<NodeTerms> terms;
  std::vector<Spares> spares;
  std::vector<std::string> excluded_states;
  std::deque<NodeIndex> to_review;
  std::set<std::pair<Instant, NodeIndex>> timers;
  Reserve reserve;
  std::uint32_t powered = 0;
  bool rooms_outdated = true;
  std::vector<Reserve*> unbalanced;
  Seconds program_timeout = 0;

  Rate resumes;
  Rate suspends;
  std::map<std::pair<PowerProgram, std::string>, std::vector<std::string>> programs;  // With an action, and nodes.
  Instant programs_due = 0;
  std::map<JobKey, std::uint32_t> ready_shares;  // So many of a waiting job's first shares are up.
  std::map<JobKey, std::string> parked;          // With what they lack.
  Instant unpark_time = kForever;
};

inline NodeTerms& terms_of(const State& state, const Node& node) { return state.power->terms[state.index_of(node)]; }
inline bool is_in_good_order(const Node& node) {
  const auto& record = node.record;
  return !record.down && !record.drain && !record.fail && !record.future && !node.invalid_registration;
}

// In power.cpp.
void nudge(State& state, NodeIndex index);
// The same with a whole review_node(), for changes to more nodes than one step may review.
void review_soon(State& state, NodeIndex index);
// The node with the other hosts of its TPU slice.
std::vector<Node*> with_mates(State& state, Node& node);
void power_down(State& state, Node& node);
void finish_power_down(State& state, Node& node);
// Its machine is gone or of no use: its jobs lose it, and it is powered down.
void lose_machine(State& state, Node& node);
// Acts on whatever is due for the node, and returns when to look again.
Instant attend(State& state, Node& node);

// In power_room.cpp.
Reserve& reserve_of(const State& state, const Node& node);
// Of max_powered_nodes.
std::uint32_t room_to_power(const State& state);
void note_more_room(State& state);

// In power_jobs.cpp.
// Puts the node's jobs that no node has heard of back in the queue, as if they had never started.
// With `frees_vms`, VMs that are still being made for nothing else go too.
void take_back_jobs(State& state, Node& node, bool frees_vms = true);
// Fails, requeues or shrinks the others, as if the node were down.
void cast_off_jobs(State& state, Node& node);
// Batch jobs, even those that asked not to be.
void requeue_unlaunched(State& state, Node& node);
void unpark_jobs(State& state);

// In power_programs.cpp.
void call_program(State& state, PowerProgram program, Node& node);
void dispatch_programs(State& state);

}  // namespace sluice::core
