// Every process that a supervisor has started, with all their descendants. The supervisor is a child subreaper, so
// none can leave its tree, and when it has no child nothing is left.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "supervisor/enclosure.h"
#include "supervisor/poller.h"
#include "supervisor/process.h"
#include "supervisor/process_figures.h"

namespace sluice::supervisor {

struct Ended {
  ExitStatus exit;
  bool core_dumped = false;
  std::string setup_failure;
  Usage usage;
  bool never_began = false;  // A plugin kept it from starting.
};

class Family {
 public:
  using OnEnd = std::function<void(const Ended&)>;
  enum class Role : std::uint8_t {
    Member,
    Companion,  // Finishes what the members leave, so it gets no signal until some time after KillWait.
  };

  Family(const wire::Identity& user, Enclosure& enclosure) : user_(user), enclosure_(enclosure) {}

  Result<pid_t> start(ProcessPlan plan, OnEnd on_end, Role role = Role::Member);
  // A child that was started in another way. `process` may be null.
  void adopt(pid_t pid, std::unique_ptr<Process> process, OnEnd on_end, Role role = Role::Member);
  // After SIGCHLD.
  void reap();
  // Before each wait: acts on deadlines.
  void tend(Poller& poller);
  bool empty() const { return childless_ && (!enclosure_.loses_orphans() || enclosure_.members().empty()); }
  // For how long some have outlasted SIGKILL.
  Milliseconds resisted_for() const { return resisting_since_ ? now_ms() - *resisting_since_ : 0; }
  // Kills the companions too, before the supervisor leaves those behind.
  void abandon();
  // The peaks of the sums over all processes, as far as they were sampled.
  const Usage& peaks() const { return peaks_; }
  const Usage& usage() const { return usage_; }

  // With 0, memory is never sampled.
  void set_gather_interval(Seconds interval) { gather_interval_ = interval * 1000; }
  // A child that another part of the supervisor started, and will end itself.
  void spare(pid_t pid) { spared_ = pid; }
  // One that gets no signal and whose usage does not count, until it is killed.
  void add_attendant(pid_t pid);
  void kill_attendant();
  bool has_started_children() const { return !children_.empty(); }
  void signal(int number);
  void set_suspended(bool suspended);
  // `number` now, and SIGKILL after `grace`.
  void end(int number, Seconds grace);
  // The tasks have ended. What they left is killed now, or keeps what end() gave it.
  void clear_leftovers();

  // Adds each process to the task, of the same index as its root, that it descends from; an orphan to the first.
  void measure(std::span<const pid_t> roots, std::span<wire::TaskUsage> tasks) const;

 private:
  static constexpr Milliseconds kFirstSampleMs = 1000;

  struct Child {
    std::unique_ptr<Process> process;
    OnEnd on_end;
    Role role = Role::Member;
    Usage peaks;  // Of the sums over its descendants.
  };

  void sample_memory(Poller& poller);
  void kill_round();
  bool is_companion(pid_t pid) const;
  // Gives each member that is not yet in `reached` the signal, and says whether there was any.
  bool signal_others(int number, std::set<pid_t>& reached);

  const wire::Identity& user_;
  Enclosure& enclosure_;
  Milliseconds gather_interval_ = 0;
  Milliseconds begun_ = now_ms();
  Milliseconds next_sample_ = begun_ + kFirstSampleMs;
  Reaper reaper_;
  std::map<pid_t, Child> children_;
  pid_t spared_ = 0;
  pid_t attendant_ = 0;
  bool childless_ = true;
  bool suspended_ = false;
  Usage usage_;
  Usage peaks_;
  std::set<pid_t> warned_;
  std::optional<Milliseconds> kill_time_;
  std::optional<Milliseconds> companions_kill_time_;
  std::optional<Milliseconds> resisting_since_;
};

}  // namespace sluice::supervisor
