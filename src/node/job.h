// One attempt of a job on this node, from its Launch until the controller has committed its end.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "node/services.h"
#include "node/stages.h"
#include "node/step_manager.h"

namespace sluice::node {

class Job {
 public:
  Job(Services& services, wire::Launch launch) : services_(services), launch_(std::move(launch)) {}

  // Notes the attempt, and starts any script once the node is prepared.
  // On failure nothing has been done.
  Result<> begin();
  // After a restart of this daemon. False if its script never started, so that it should be launched again.
  bool resume();

  const wire::Launch& launch() const { return launch_; }
  const JobRecord& record() const { return *launch_.job; }
  AttemptId attempt() const { return attempt_of(record()); }
  // By offset. Only itself, unless it is heterogeneous.
  std::vector<JobPtr> components() const;
  bool has_node(const std::string& name) const;
  // If that is one of its components, and has lost nodes.
  void learn_nodes(const JobRecord& revised);
  // Null once the job has given up this node.
  const NodeShare* own_share() const;
  // Once it is over, as far as this node knows them.
  ExitStatus exit() const;
  ExitStatus derived_exit() const;
  bool is_over() const { return end_.has_value(); }
  bool is_clear() const { return end_ && end_->complete; }
  bool is_prepared() const { return staging_.is_prepared(); }
  bool is_suspended() const { return suspended_; }

  // A job may begin before all of its nodes are powered up. Its steps wait until it knows where they are.
  bool lacks_contacts() const;
  void learn_contacts(std::vector<wire::NodeContact> contacts);

  // Whether this is the batch node, and the job is no later component of a heterogeneous one.
  bool manages_steps() const;
  // The node that does.
  const wire::NodeContact* manager_contact() const;
  StepManager& steps();

  // Unless it has started before.
  void start_place(const wire::PlaceKey& key, StepId step, const std::string& launch);
  void equip(wire::StartWork& work) const { staging_.equip(work); }
  void place_finished(const wire::PlaceKey& key);
  void step_ended(const Step& step);
  void report_if_clear();
  void repeat_report() const;

  void obey(const Terminate& order);
  void obey(const SetSuspended& order);
  // These go to the job that manages the steps, for any component.
  void obey(const SignalAttempt& order);
  void obey(const ReviseAttempt& order);
  void obey(const LimitStep& order);
  void obey(const NotifyAttempt& order);

 private:
  bool runs_script() const { return manages_steps() && record().spec->kind == JobKind::Batch; }
  wire::PlaceKey script_key() const { return {attempt()}; }
  void save_launch() const;
  void proceed();
  void start_script();
  void fail_unprepared(const StageFailure& failure);
  void report_cleaning();
  void for_steps(AttemptId component, std::optional<StepId> id, const std::function<void(Step&)>& act);
  void end(wire::EndPlace order, ExitStatus exit = {}, bool cancelled = false);
  void stop_everything();
  void explain_by_memory(AttemptEnded& report) const;
  bool waits_for_an_srun();

  Services& services_;
  wire::Launch launch_;
  bool suspended_ = false;
  std::optional<EndNote> end_;
  std::unique_ptr<StepManager> steps_;  // Made when first needed.
  net::Handle steps_deadline_;
  net::Handle sruns_deadline_;
  bool sruns_missed_ = false;
  Staging staging_{services_, *this, [this] { proceed(); }};
  std::optional<ScriptNote> script_;  // Until it starts.
  ExitStatus worst_step_;
  net::Handle cleaning_notice_;
};

}  // namespace sluice::node
