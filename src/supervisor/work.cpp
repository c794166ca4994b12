#include "supervisor/work.h"

#include <algorithm>
#include <csignal>

#include "base/text.h"
#include "base/time.h"
#include "model/confinement.h"
#include "model/gather_interval.h"
#include "mpi/node_server.h"

namespace sluice::supervisor {
namespace {

// The kernel may kill a process whose end only its parent sees.
constexpr Milliseconds kMemoryCheckMs = 500;

// Workflow tools look for these words in a job's output.
std::string_view cause_words(EndCause cause) {
  switch (cause) {
    case EndCause::TimeLimit: return " DUE TO TIME LIMIT";
    case EndCause::Requeued: return " DUE TO JOB REQUEUE";
    case EndCause::NodeFailure: return " DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS";
    case EndCause::Preempted: return " DUE TO PREEMPTION";
    default: return "";
  }
}

}  // namespace

void Work::start() {
  if (const auto begun = begin(); !begun) give_up(describe(begun.error()));
}

void Work::obey(const wire::PlaceOrder& order) {
  if (const auto* ending = std::get_if<wire::EndPlace>(&order)) {
    end(*ending);
  } else if (const auto* suspension = std::get_if<wire::SuspendPlace>(&order)) {
    if (!is_ending()) family_.set_suspended(suspension->suspended);
  } else {
    take(order);
  }
}

void Work::end(const wire::EndPlace& order) {
  if (ending_ && order.signal != SIGKILL) return;
  if (!std::exchange(ending_, true) && !family_.empty()) {
    outcome_.ended_by = order.cause;
    // A superseded attempt's files are the new attempt's by now.
    if (order.cause != EndCause::Superseded) {
      announce_end(
          format("ON {} CANCELLED AT {}{}", node().name, format_instant(wall_clock()), cause_words(order.cause)));
    }
  }
  family_.end(order.signal, node().settings.kill_wait);
}

std::optional<wire::PlaceOutcome> Work::tend(Poller& poller) {
  const TaskRules& rules = assignment_.confinement.tasks;
  if (plugins_) plugins_->tend(poller, ending_);
  const bool has_advanced = advance(poller);
  const bool done = attendant_.tend(poller) && has_advanced;
  if (oom_kills_step_ && !ending_ && !family_.empty()) {
    if (now_ms() >= next_memory_check_) {
      check_memory();
      next_memory_check_ = now_ms() + kMemoryCheckMs;
    }
    poller.wake_at(next_memory_check_);
  }
  family_.tend(poller);
  if (rules.kill_over_memory) check_sampled_memory();
  if (outcome_.ends_step && !ending_) {
    ending_ = true;
    family_.end(SIGKILL, 0);
    poller.wake_at(now_ms());
  }
  if (!family_.empty() && family_.resisted_for() > std::max<Seconds>(rules.unkillable_timeout, 1) * 1000) {
    give_up_killing();
  } else if (!done || !family_.empty()) {
    return std::nullopt;
  }
  if (!outcome_.failure.empty() && outcome_.exit == ExitStatus{}) outcome_.exit.code = 1;
  add_usage(outcome_.usage, family_.usage());
  attendant_.add_readings(outcome_);
  if (!outcome_.out_of_memory.empty() && !outcome_.ended_by) outcome_.exit = kOutOfMemoryExit;
  outcome_.end_time = wall_clock();
  return outcome_;
}

void Work::give_up(std::string failure) {
  if (outcome_.failure.empty()) outcome_.failure = std::move(failure);
  ending_ = true;
  family_.end(SIGKILL, 0);
}

void Work::begin_plugins(const std::function<spank::JobFacts()>& facts, const Variables& variables,
                         bool is_numbered_step) {
  const auto& site = node().plugins;
  if (!site) return;
  const auto on_failure = [this](std::string why, bool node_fault) {
    outcome_.plugin_fault = node_fault;
    give_up(std::move(why));
  };
  plugins_.emplace(Hosting{*site, user(), enclosure_.fence(), facts(), variables, !is_numbered_step}, family_,
                   PluginHost::Events{[this](std::string text) { write_error(std::move(text)); }, on_failure});
}

void Work::start_plugins() {
  if (plugins_) plugins_->start();
}

Result<> Work::start_task_process(std::uint32_t rank, const std::vector<std::string>& command, ProcessPlan plan,
                                  std::function<void(pid_t)> on_start, Family::OnEnd on_end) {
  if (plugins_) return plugins_->add(rank, command, std::move(plan), std::move(on_start), std::move(on_end));
  const auto pid = family_.start(std::move(plan), std::move(on_end));
  SLUICE_TRY(pid);
  on_start(*pid);
  return {};
}

void Work::gather_usage(const Variables& variables) {
  const auto usual = node().settings.gather_interval;
  const auto asked = std::ranges::find(variables, "SLURM_ACCTG_FREQ", variable_name);
  const auto text = asked == variables.end() ? "" : split_once(*asked, '=').after.value_or("");
  const auto chosen = parse_gather_interval(text, usual).value_or(usual);
  // A user cannot make the checks of memory rarer.
  const bool is_fixed = assignment_.confinement.tasks.kill_over_memory && usual != 0 && (chosen == 0 || chosen > usual);
  family_.set_gather_interval(is_fixed ? usual : chosen);
}

void Work::describe_node(Variables& variables) const {
  std::erase_if(variables, [](const auto& variable) { return mpi::is_launcher_variable(variable_name(variable)); });
  Variables own{"SLURMD_NODENAME=" + node().name, "SLUICE_SOCKET=" + node().socket};
  own.insert(own.end(), assignment_.start.variables.begin(), assignment_.start.variables.end());
  if (!node().config_path.empty()) own.push_back("SLURM_CONF=" + node().config_path);
  if (std::ranges::find(variables, "TMPDIR", variable_name) == variables.end()) own.emplace_back("TMPDIR=/tmp");
  set_variables(variables, std::move(own));
}

}  // namespace sluice::supervisor
