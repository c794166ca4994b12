// What a batch script and a step's tasks have in common, as a supervisor's work.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/text.h"
#include "supervisor/attendant.h"
#include "supervisor/container.h"
#include "supervisor/family.h"
#include "supervisor/plugin_host.h"
#include "wire/node_link.h"
#include "wire/supervisor.h"

namespace sluice::supervisor {

struct Assignment {
  const wire::NodeContext& node;
  wire::StartWork start;
  wire::Launch launch;
  // It is dropped while the daemon is away.
  std::function<void(wire::PlaceNews)> tell;
  const NodeConfinement& confinement;
};

class Work {
 public:
  explicit Work(Assignment assignment) : assignment_(std::move(assignment)) {}
  virtual ~Work() = default;

  void start();
  void obey(const wire::PlaceOrder& order);
  // Kills what has started. The first cause is kept.
  void give_up(std::string failure);
  void reap() { family_.reap(); }
  // Before each wait. The outcome, once there is nothing more to wait for.
  std::optional<wire::PlaceOutcome> tend(Poller& poller);

 protected:
  virtual Result<> begin() = 0;
  // Says whether all but the end of the processes is done.
  virtual bool advance(Poller& poller) = 0;
  // Any order but EndPlace and SuspendPlace.
  virtual void take(const wire::PlaceOrder& order) = 0;
  // `words` is "ON n1 CANCELLED AT ...".
  virtual void announce_end(std::string_view words) = 0;
  // For the standard error of the script, or of the first task.
  virtual void write_error(std::string text) = 0;
  void announce(std::string_view line) { write_error(format("slurmstepd: error: {}\n", line)); }

  const wire::NodeContext& node() const { return assignment_.node; }
  const wire::Identity& user() const { return assignment_.start.user; }
  const JobRecord& job() const { return *assignment_.launch.job; }
  Assignment& assignment() { return assignment_; }
  Family& family() { return family_; }
  Attendant& attendant() { return attendant_; }
  wire::PlaceOutcome& outcome() { return outcome_; }

  bool is_ending() const { return ending_; }
  // Sets what any process on this node gets, and takes out what an enclosing MPI launcher left.
  void describe_node(Variables& variables) const;
  // As often as the site says, unless --acctg-freq has set a variable.
  void gather_usage(const Variables& variables);

  struct Bounds {
    StepId id = kBatchStep;
    const wire::StepPlace* place = nullptr;  // Null for a script.
    bool is_limited = false;                 // To what that place holds.
    int submitted_priority = 0;
    std::optional<bool> oom_kills_step;  // Unset: as the job or the site says.
  };
  // Before any process starts.
  Result<> enclose(const Bounds& bounds);
  const Enclosure& enclosure() const { return enclosure_; }
  // Tells the user of processes that the kernel has killed for their memory since the last call. Were there any?
  bool check_memory();
  // Null if it names no bundle or the site has no oci.conf. `task` needs only what the job does not say.
  std::unique_ptr<Container> container_for(confine::ContainerTask task) const;
  // For the user of a bundle that nothing will run. Otherwise empty.
  std::string container_notice(std::string_view bundle) const;
  // If the site has SPANK plugins, the tasks that are started between these two go through them.
  void begin_plugins(const std::function<spank::JobFacts()>& facts, const Variables& variables, bool is_numbered_step);
  void start_plugins();
  // `command` is the user's own. `on_start` may come later, or never.
  Result<> start_task_process(std::uint32_t rank, const std::vector<std::string>& command, ProcessPlan plan,
                              std::function<void(pid_t)> on_start, Family::OnEnd on_end);

 private:
  void end(const wire::EndPlace& order);
  void check_sampled_memory();
  void note_out_of_memory(std::string_view what, std::uint64_t limit_bytes, std::uint64_t peak_bytes);
  void give_up_killing();

  Assignment assignment_;
  Enclosure enclosure_{assignment_.node, assignment_.confinement};
  Family family_{assignment_.start.user, enclosure_};
  Attendant attendant_{assignment_.node, family_};
  StepId step_ = kBatchStep;
  Megabytes memory_ = 0;
  bool oom_kills_step_ = false;
  std::uint64_t memory_kills_ = 0;
  Milliseconds next_memory_check_ = 0;
  std::optional<PluginHost> plugins_;
  wire::PlaceOutcome outcome_;
  bool ending_ = false;
};

std::unique_ptr<Work> script_work(Assignment assignment);
std::unique_ptr<Work> step_work(Assignment assignment);

}  // namespace sluice::supervisor
