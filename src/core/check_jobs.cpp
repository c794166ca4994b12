// Active checks: how the nodes that are due are grouped into jobs, and what the jobs' ends mean.
#include <algorithm>
#include <utility>

#include "core/attempts.h"
#include "core/healing.h"

namespace sluice::core {
namespace {

// A pass looks at every node, so a bigger cluster gets at most one a second.
constexpr std::size_t kSmallCluster = 256;
// The others wait for the next pass.
constexpr std::size_t kLaunchesPerPass = 64;

using Group = std::vector<Node*>;

CheckOutcome outcome_of(const JobRecord& job) {
  if (job.state == JobState::Completed) return CheckOutcome::Passed;
  if (job.state == JobState::Timeout || job.state == JobState::OutOfMemory) return CheckOutcome::Failed;
  if (job.state != JobState::Failed) return CheckOutcome::Cancelled;
  return !job.failure.empty()   ? CheckOutcome::Error
         : job.exit.signal != 0 ? CheckOutcome::Failed
                                : outcome_of_exit(job.exit.code);
}

std::string message_of(const JobRecord& job) {
  if (job.state == JobState::Timeout) return "it ran past its deadline";
  if (!job.failure.empty()) return job.failure;
  if (!job.spec->comment.empty() || job.state == JobState::Completed) return job.spec->comment;
  return format("{}, exit {}:{}", state_name(job.state), job.exit.code, job.exit.signal);
}

class Dispatcher {
 public:
  Dispatcher(State& state, const Check& check)
      : state_(state), check_(check), log_(state.healing->logs.at(check.name())) {}

  Instant run() {
    for (auto& run : std::exchange(log_.running, {})) follow(std::move(run));
    for (const auto& run : log_.running) busy_.insert(run.subjects.begin(), run.subjects.end());
    if (log_.scheduled_until == 0 || next_scheduled_run(check_, log_) <= state_.now) {
      if (std::exchange(log_.scheduled_until, state_.now) != 0) want_runs(state_, check_, false);
      changed();
    }
    if (awaits_first_run() && !check_.suspended) want_runs(state_, check_, false);
    const auto ready = ready_nodes();
    for (Node* node : ready) {
      if (log_.running.size() >= check_.max_jobs) break;
      if (launches_ == kLaunchesPerPass) return state_.now + 1;
      if (!busy_.contains(node->record.name)) start(*node, ready);
    }
    const bool waits = any_due_ || (awaits_first_run() && !check_.suspended) || !log_.running.empty();
    return std::min(waits ? state_.now + kCarePause : kForever, next_scheduled_run(check_, log_));
  }

 private:
  void changed() { state_.healing->unsaved_logs.insert(check_.name()); }

  bool awaits_first_run() const {
    return check_.once && check_.when.join && log_.running.empty() && log_.ended.empty();
  }

  void follow(CheckRun run) {
    Job* job = state_.jobs.find(run.key);
    if (job == nullptr) return conclude(std::move(run), CheckOutcome::Cancelled, "its job is gone");
    if (is_finished(**job)) return conclude(std::move(run), outcome_of(**job), message_of(**job));
    if ((*job)->state == JobState::Pending && state_.now >= run.submit_time + check_.command.timeout) {
      end_job(state_, *job, {JobState::Deadline, Reason::Deadline});
      return conclude(std::move(run), CheckOutcome::Skipped, "its nodes were not free before its deadline");
    }
    log_.running.push_back(std::move(run));
  }

  void conclude(CheckRun run, CheckOutcome outcome, const std::string& message) {
    // Which of them is at fault shows when each runs beside sound nodes.
    const auto sound = std::ranges::count_if(state_.nodes, [&](const Node& node) { return may_accompany(node); });
    const bool again = outcome == CheckOutcome::Failed && run.subjects.size() > 1 && sound + 1 >= check_.nodes_per_job;
    const bool opens = outcome == CheckOutcome::Passed || (outcome == CheckOutcome::Skipped && ran(run));
    for (const auto& name : run.subjects) {
      Node* node = state_.find_node(name);
      if (node == nullptr || !applies(state_, check_, *node)) continue;
      finding_of(*node, check_.name()).alone = again;
      if (!again) settle(*node, outcome, message);
      if (opens) lift_hold(state_, *node, owner_for(check_, kGateOwner));
      save_care(state_, *node);
    }
    run.end_time = state_.now;
    run.outcome = outcome;
    run.message = one_line(message);
    log_.ended.push_back(std::move(run));
    const auto is_alike = [&](const CheckRun& other) {
      return (other.outcome == CheckOutcome::Passed) == (outcome == CheckOutcome::Passed);
    };
    while (std::ranges::count_if(log_.ended, is_alike) >
           (outcome == CheckOutcome::Passed ? check_.keep_passed : check_.keep_failed)) {
      log_.ended.erase(std::ranges::find_if(log_.ended, is_alike));
    }
    changed();
  }

  bool ran(const CheckRun& run) {
    Job* job = state_.jobs.find(run.key);
    return job != nullptr && (*job)->state == JobState::Failed;
  }

  void settle(Node& node, CheckOutcome outcome, const std::string& message) {
    auto& finding = finding_of(node, check_.name());
    finding.due = 0;
    finding.insists = finding.alone = false;
    judge(state_, node, check_, {check_.name(), 0, outcome, message});
    save_care(state_, node);
  }

  // What the checks that it comes after have found; None while it must wait for them.
  CheckOutcome standing_of(const Check& earlier, const Node& node) const {
    if (earlier.once) {
      const auto& log = state_.healing->logs.at(earlier.name());
      return !log.running.empty() || log.ended.empty() ? CheckOutcome::None : log.ended.back().outcome;
    }
    if (!applies(state_, earlier, node)) return CheckOutcome::Passed;
    const auto* finding = find_finding(node, earlier.name());
    return finding == nullptr || finding->due != 0 ? CheckOutcome::None : finding->outcome;
  }

  bool is_next(Node& node) {
    for (const auto& name : check_.after) {
      const auto outcome = standing_of(*health_of(*state_.config).find_check(name), node);
      if (outcome == CheckOutcome::Passed || outcome == CheckOutcome::Skipped) continue;
      if (outcome != CheckOutcome::None && !awaits_first_run() &&
          find_hold(node, owner_for(check_, kGateOwner)) == nullptr) {
        settle(node, CheckOutcome::Skipped, format("{} did not pass", name));
      }
      return false;
    }
    return true;
  }

  Group ready_nodes() {
    Group ready;
    for (auto& node : state_.nodes) {
      if (!is_due(node, check_) || busy_.contains(node.record.name)) continue;
      any_due_ = true;
      const bool insists = find_finding(node, check_.name())->insists;
      if (check_.suspended && !insists) continue;
      if (may_visit(node, insists) && (!node.record.drain || node.jobs.empty()) && is_next(node))
        ready.push_back(&node);
    }
    return ready;
  }

  bool may_accompany(const Node& node) const {
    const auto* finding = find_finding(node, check_.name());
    return check_.nodes_per_job > 1 && is_in_service(node) && applies(state_, check_, node) &&
           (finding == nullptr || (finding->due == 0 && finding->outcome != CheckOutcome::Failed));
  }

  const PartitionConfig* partition_of(const Node& node) const {
    for (const auto& partition : state_.config->partitions) {
      const bool is_open =
          check_.partition.empty() ? partition.state == PartitionState::Up : partition.name == check_.partition;
      if (is_open && std::ranges::binary_search(partition.nodes, state_.index_of(node))) return &partition;
    }
    return nullptr;
  }

  void start(Node& first, const Group& ready) {
    const auto* partition = partition_of(first);
    if (partition == nullptr) return settle(first, CheckOutcome::Error, "no open partition has the node");
    const auto is_alone = [&](const Node& node) { return find_finding(node, check_.name())->alone; };
    CheckRun run{.subjects = {first.record.name}, .submit_time = state_.now};
    std::vector<NodeIndex> nodes{state_.index_of(first)};
    const auto take = [&](const Node& node) {
      const auto index = state_.index_of(node);
      const bool fits = nodes.size() < check_.nodes_per_job && std::ranges::count(nodes, index) == 0 &&
                        !busy_.contains(node.record.name) && std::ranges::binary_search(partition->nodes, index);
      if (fits) nodes.push_back(index);
      return fits;
    };
    for (auto it = ready.begin(); it != ready.end() && nodes.size() < check_.nodes_per_job && !is_alone(first); ++it) {
      const Node& node = **it;
      if (node.record.drain == first.record.drain && is_due(node, check_) && !is_alone(node) && take(node)) {
        run.subjects.push_back(node.record.name);
      }
    }
    // A job with a held node starts at once or not at all, so it cannot wait for a busy one.
    for (const bool idle : {true, false}) {
      if (nodes.size() == check_.nodes_per_job || (!idle && first.record.drain)) break;
      for (const auto& node : state_.nodes) {
        if (node.jobs.empty() == idle && may_accompany(node)) take(node);
      }
    }
    ++launches_;
    if (nodes.size() < check_.nodes_per_job) return;
    std::ranges::sort(nodes);
    run.nodes = fold_nodes(*state_.config, nodes);
    busy_.insert(run.subjects.begin(), run.subjects.end());
    const auto job = launch_check(state_, check_, *partition, nodes);
    if (!job) return conclude(std::move(run), CheckOutcome::Error, describe(job.error()));
    run.key = (*job)->key;
    run.job = (*job)->id;
    log_.running.push_back(std::move(run));
    changed();
  }

  State& state_;
  const Check& check_;
  CheckLog& log_;
  std::set<std::string> busy_;
  std::size_t launches_ = 0;
  bool any_due_ = false;
};

void drop_log(State& state, const std::string& name) {
  auto& healing = *state.healing;
  for (const auto& run : healing.logs.at(name).running) {
    Job* job = state.jobs.find(run.key);
    if (job != nullptr && !is_over((*job)->state))
      end_job(state, *job, {JobState::Cancelled, Reason::None, EndCause::Cancelled});
  }
  healing.unsaved_logs.insert(name);
  healing.logs.erase(name);
}

}  // namespace

Instant review_check_jobs(State& state) {
  const auto& settings = health_of(*state.config);
  std::vector<std::string> gone;
  for (const auto& [name, log] : state.healing->logs) {
    const auto* check = settings.find_check(name);
    if (check == nullptr || check->kind != CheckKind::Active) gone.push_back(name);
  }
  for (const auto& name : gone) drop_log(state, name);
  if (state.nodes.size() > kSmallCluster) state.healing->jobs_rest_until = state.now + 1;
  Instant next = kForever;
  for (const auto& check : settings.checks) {
    if (check.kind == CheckKind::Active) next = std::min(next, Dispatcher(state, check).run());
  }
  return next;
}

}  // namespace sluice::core
