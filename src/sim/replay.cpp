#include "sim/replay.h"

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "core/advance.h"
#include "core/attempts.h"
#include "core/configure.h"
#include "core/nodes.h"
#include "core/programs.h"
#include "core/submit.h"

namespace sluice::sim {
namespace {

// The core's time when the log's is 0, which the core would take for "not yet".
constexpr Instant kEpoch = 1'000'000'000;
constexpr UserId kFirstUser = 1000;

class Replay {
 public:
  Replay(const Log& log, const Machine& machine) : log_(log), machine_(machine) {}

  Result<Schedule> run(const Progress& progress) {
    state_.now = kEpoch;
    SLUICE_TRY(core::restore(state_, machine_.config, "", {}));
    for (auto& node : state_.nodes) {
      if (!node.record.future) core::register_node(state_, node, {.incarnation = "simulated"});
    }
    settle();
    runs_.reserve(log_.jobs.size());
    // All that happens in one second is known before anything starts in it.
    for (auto next = log_.jobs.begin(); next != log_.jobs.end() || !ends_.empty();) {
      const auto arrival = [&] { return next == log_.jobs.end() ? kForever : kEpoch + next->submit_time; };
      const auto event =
          std::min({arrival(), ends_.empty() ? kForever : ends_.top().first, core::next_wake_time(state_)});
      state_.now = std::max(state_.now, event);
      while (!ends_.empty() && ends_.top().first <= state_.now) end_next();
      for (; arrival() <= state_.now; ++next) submit(*next);
      settle();
      if (progress) progress(next - log_.jobs.begin() - run_of_.size());
    }
    // What still waits on an idle machine needs nodes that are down.
    std::erase_if(runs_, [](const Run& run) { return run.end_time == 0; });
    const auto skipped = log_.unusable + log_.jobs.size() - runs_.size();
    return Schedule{machine_.processors, std::move(runs_), skipped};
  }

 private:
  void submit(const LoggedJob& job) {
    if (job.size > machine_.processors) return;
    const core::Actor user{.identity = {kFirstUser + job.user, kFirstUser, "user", "users"}};
    core::Submission submission{.script = script_};
    submission.components.push_back(machine_.request_for(job));
    const auto accepted = core::submit(state_, user, false, std::move(submission), {});
    if (!accepted) return;
    run_of_[accepted->id] = runs_.size();
    runs_.push_back({.submit_time = job.submit_time, .run_time = job.run_time, .size = job.size});
  }

  void end_next() {
    const auto attempt = ends_.top().second;
    ends_.pop();
    const core::Job* job = state_.jobs.find(attempt);
    if (job == nullptr || !is_active((*job)->state)) return;
    const auto found = run_of_.find((*job)->id);
    auto& run = runs_[found->second];
    if (const auto left = run.run_time - elapsed(**job, state_.now); left > 0) {
      return ends_.emplace(state_.now + left, attempt);
    }
    run.end_time = state_.now - kEpoch;
    run_of_.erase(found);
    core::node_reports(state_, *state_.find_node(core::batch_node(**job)), AttemptEnded{attempt});
  }

  void obey(const core::Order& order) {
    if (const auto* launch = std::get_if<core::LaunchOrder>(&order.what)) {
      if (launch->share != launch->job->allocation.batch_share) return;
      auto& run = runs_[run_of_.at(launch->job->id)];
      run.start_time = state_.now - kEpoch;
      ends_.emplace(state_.now + run.run_time, attempt_of(*launch->job));
    } else if (const auto* terminate = std::get_if<Terminate>(&order.what)) {
      core::node_reports(state_, *state_.find_node(order.node), AttemptEnded{terminate->attempt});
      ended_some_ = true;
    }
  }

  // A job's room is free only once all of its nodes have answered, so they do so before the core goes on.
  void settle() {
    const auto obey_all = [&] {
      ended_some_ = false;
      while (!state_.effects.orders.empty() || !state_.effects.programs.empty()) {
        for (const auto& order : std::exchange(state_.effects.orders, {})) obey(order);
        // A replay runs none of the site's programs, and takes each to succeed at once.
        for (const auto& call : std::exchange(state_.effects.programs, {})) {
          if (call->on_end) call->on_end(state_, {});
        }
      }
    };
    obey_all();
    for (bool more = true; more;) {
      more = core::advance(state_);
      obey_all();
      more = more || ended_some_;
    }
    state_.effects.transitions.clear();
    state_.effects.log.clear();
    core::take_batch(state_);
  }

  const Log& log_;
  const Machine& machine_;
  const Blob script_{"script", std::make_shared<const std::string>()};
  core::State state_;
  std::vector<Run> runs_;
  std::unordered_map<JobId, std::size_t> run_of_;  // For the jobs that wait or run.
  using End = std::pair<Instant, AttemptId>;
  std::priority_queue<End, std::vector<End>, std::greater<>> ends_;
  bool ended_some_ = false;
};

}  // namespace

Result<Schedule> replay(const Log& log, const Machine& machine, const Progress& progress) {
  return Replay(log, machine).run(progress);
}

}  // namespace sluice::sim
