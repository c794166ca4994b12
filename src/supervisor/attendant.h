// The supervisor's side of wire/attendant.h. Most places need no attendant, and then all of this does nothing.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "supervisor/family.h"
#include "wire/attendant.h"
#include "wire/socket.h"
#include "wire/supervisor.h"

namespace sluice::supervisor {

// What a place holds and asks for.
struct Charge {
  StepId step = 0;
  std::span<const Gres> gres;
  const IndexSet& cpu_ids;
  const Variables& variables;
  const wire::PartSpec* part = nullptr;  // Null for a script.
};

class Attendant {
 public:
  Attendant(const wire::NodeContext& node, Family& family) : node_(node), family_(family) {}

  // Waits, for a limited time, until the tasks may start.
  Result<> call(const JobRecord& job, const Charge& charge);
  // These two are for the tasks' start.
  const std::string& notices() const { return notices_; }
  std::span<const wire::SessionLimit> session_limits() const { return limits_; }

  // With 0 once the task has ended.
  void follow(std::uint32_t rank, pid_t pid);
  void add_readings(std::span<wire::TaskUsage> tasks);
  // Before each wait. It dismisses the attendant once all that the family has started is gone, and says whether the
  // attendant has gone too.
  bool tend(Poller& poller);
  void add_readings(wire::PlaceOutcome& outcome) const;

 private:
  Result<> start(const wire::Attend& work);
  bool receive(Milliseconds patience);
  void abandon(std::string_view why);
  Usage usage_of(std::uint32_t rank, bool is_first) const;

  const wire::NodeContext& node_;
  Family& family_;
  std::string name_;  // Of its step.
  UniqueFd socket_;
  wire::FrameBuffer input_;
  std::string notices_;
  std::vector<wire::SessionLimit> limits_;
  wire::Readings readings_;
  std::vector<std::string> warnings_;
  std::vector<std::uint32_t> ranks_;
  std::uint32_t unanswered_ = 0;
  Seconds sending_time_ = 0;
  std::optional<Milliseconds> deadline_;  // Once it is dismissed.
};

}  // namespace sluice::supervisor
