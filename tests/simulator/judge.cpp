#include "judge.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "accounting/tally.h"
#include "cluster.h"
#include "model/hook_environment.h"
#include "model/hooks.h"
#include "model/job_family.h"
#include "model/job_tres.h"
#include "model/usage_ledger.h"

namespace sluice::proof {
namespace {

JobId submitted_id(const JobRecord& job) { return family_of(job).value_or(job.id); }
std::string name_of(const JobRecord& job) { return format("attempt {} of job {}", job.attempt, display_id(job)); }

// A run's name without the job's start time, which a node may have from before the job was launched.
std::string_view without_time(std::string_view run) { return split_once(run, '-').before; }
std::string program_of(std::string_view kind, AttemptId attempt) {
  return std::string(without_time(run_name(kind, {.key = attempt.job, .attempt = attempt.number})));
}

// Tasks that were requeued before they had records of their own share that of the earlier attempt.
bool has_earlier_attempt(const JobRecord& job) {
  return std::ranges::any_of(cluster().database.history | std::views::values, [&](const JobPtr& past) {
    const bool had_its_tasks = job.array && past->array && past->array->id == job.array->id &&
                               job.array->tasks.difference(past->array->tasks).empty();
    return past->attempt + 1 == job.attempt && (past->key == job.key || had_its_tasks);
  });
}

}  // namespace

void Judge::answered(const std::string& name, std::uint32_t parts, const Result<wire::Reply>& reply) {
  if (!world().running->alive) return;
  if (!reply && reply.error().code == ErrorCode::Unreachable) return world().count("submissions left in doubt");
  Answer& answer = answers_[name] = {.parts = parts};
  world().count(reply ? "submissions acknowledged" : "submissions refused");
  if (!reply) return;
  answer.id = acknowledged_.emplace_back(std::get<wire::Submitted>(*reply).id);
  if (const auto stored = committed_ids_.find(name); stored == committed_ids_.end() || stored->second != answer.id) {
    world().fail("kept", format("job {} is acknowledged, and is not in the store", *answer.id));
  }
}

void Judge::committed(const Batch& batch) {
  world().count("commits");
  for (const auto* jobs : {&batch.jobs, &batch.history}) {
    for (const JobPtr& job : *jobs) {
      world().trace("commits {} as {} on {}", name_of(*job), state_name(shown_state(*job)), job->allocation.node_list);
      if (job->start_time != 0) durable_.insert(attempt_of(*job));
      if (job->suspend_time != 0) suspended_.insert(attempt_of(*job));
      const JobId first = committed_ids_.try_emplace(job->spec->name, submitted_id(*job)).first->second;
      if (first == submitted_id(*job)) continue;
      world().fail("once", format("one submission made jobs {} and {}", first, submitted_id(*job)));
    }
  }
  for (const JobPtr& job : batch.history) {
    if (!archived_.insert(attempt_of(*job)).second) world().fail("usage", name_of(*job) + " enters history again");
    check_result(*job);
  }
  if (!batch.jobs.empty()) check_room();
}

void Judge::check_room() const {
  struct Taken {
    std::set<std::uint32_t> cpus;
    Megabytes memory = 0;
  };
  std::map<std::string_view, Taken> nodes;
  std::uint32_t licenses = 0;
  for (const auto& [key, job] : cluster().database.jobs) {
    const auto& allocation = job->allocation;
    bool fits = true;
    for (std::uint32_t index = 0; index < allocation.shares.size(); ++index) {
      if (!is_active(job->state) && !job->completing.contains(index)) continue;
      const NodeShare& share = allocation.shares[index];
      Taken& taken = nodes[share.node];
      fits &= (taken.memory += share.memory) <= kMemory;
      if (job->suspend_time != 0) continue;
      share.cpu_ids.for_each([&](std::uint32_t cpu) { fits &= cpu < kCpus && taken.cpus.insert(cpu).second; });
    }
    for (const auto& held : allocation.licenses) licenses += is_active(job->state) ? held.count : 0;
    if (!fits || licenses > kLicenses) world().fail("room", name_of(*job) + " holds what another job holds");
  }
}

void Judge::check_result(const JobRecord& job) const {
  if (job.het && job.het->offset != 0) return;
  const auto script = scripts_.find(attempt_of(job));
  const auto exit = script != scripts_.end() ? script->second.exit : std::nullopt;
  if (job.state == JobState::Completed && exit != ExitStatus{}) {
    world().fail("kept", name_of(job) + " counts as completed, and was not");
  }
  if (job.state == JobState::Failed && exit && exit != job.exit && !script->second.may_be_lost) {
    world().fail("kept", format("the result of {} is lost: {}", name_of(job), job.failure));
  }
}

void Judge::started(const Machine& node, const wire::PlaceKey& key, const JobRecord& job) {
  const bool is_script = key.run == wire::kScriptRun;
  const std::string what = format("the {} of {} on {}", is_script ? "script" : "step", name_of(job), node.name);
  world().trace("starts {}", what);
  world().count(is_script ? "scripts started" : "steps' places started");
  if (!durable_.contains(key.attempt)) world().fail("once", what + " starts before it is durable");
  if (!started_.emplace(&node, key.attempt, is_script).second ||
      (is_script && !scripts_.emplace(key.attempt, Script{&node}).second)) {
    world().fail("once", what + " starts again");
  }
  if (!hooks_of(cluster().site.config).prolog.empty()) {
    const auto prolog = programs_.find({&node, program_of("Prolog", key.attempt)});
    if (prolog == programs_.end() || prolog->second > world().now())
      world().fail("stages", what + " has had no Prolog");
    if (programs_.contains({&node, program_of("Epilog", key.attempt)}))
      world().fail("stages", what + " follows its Epilog");
  }
  const IndexSet& cpus = std::ranges::find(job.allocation.shares, node.name, &NodeShare::node)->cpu_ids;
  for (const Running& other : running_) {
    if (other.node != &node || other.key.attempt == key.attempt || other.cpus.intersection(cpus).empty()) continue;
    if (suspended_.contains(other.key.attempt) || suspended_.contains(key.attempt)) continue;
    world().fail("room", what + " starts on a CPU that is in use");
  }
  running_.push_back({&node, key, cpus});
}

void Judge::ended(const Machine& node, const wire::PlaceKey& key, std::optional<ExitStatus> exit) {
  world().trace("ends run {} of key {}", key.run, std::to_underlying(key.attempt.job));
  std::erase_if(running_, [&](const Running& one) { return one.node == &node && one.key == key; });
  if (key.run == wire::kScriptRun) scripts_[key.attempt].exit = exit;
}

void Judge::notified(const Machine& node, const wire::PlaceKey& key, const std::string& message) {
  world().count("notices delivered");
  // Each component's notice goes to the one script.
  if (const auto job = cluster().database.jobs.find(key.attempt.job);
      job == cluster().database.jobs.end() || job->second->het)
    return;
  // A daemon that dies as it obeys leaves the next to do so again.
  const auto host = std::ranges::find(cluster().nodes, &node, [](const Host& one) { return &one.machine; });
  if (!notices_.emplace(host->daemon, key.attempt, message).second) world().fail("once", "a job gets one notice twice");
}

void Judge::program_began(const Machine& machine, const std::string& name, Nanos end, bool succeeds) {
  world().trace("runs {}{}", name.empty() ? "a program" : name, succeeds ? "" : ", which will fail");
  world().count("site programs started");
  const std::string program(without_time(name));
  if (succeeds) programs_.try_emplace({&machine, program}, end);
  for (const Running& one : running_) {
    if (one.node == &machine && program == program_of("Epilog", one.key.attempt)) {
      world().fail("stages", format("{} begins on {} while the job has processes", name, machine.name));
    }
  }
}

void Judge::lost_work_on(const Machine& node) {
  for (auto& [attempt, script] : scripts_) script.may_be_lost |= script.node == &node;
}

void Judge::check_the_end() const {
  check_submissions();
  check_usage();
}

void Judge::check_submissions() const {
  std::map<std::string, std::multiset<std::uint32_t>> parts;
  const auto& history = cluster().database.history;
  for (const auto& [attempt, job] : history) {
    if (attempt.number != 0 && !has_earlier_attempt(*job)) {
      world().fail("kept", format("history lacks what came before {}", name_of(*job)));
    }
    if (history.contains({attempt.job, attempt.number + 1})) continue;
    if (!is_finished(*job) || job->requeue_when_clear) world().fail("kept", name_of(*job) + " has no end");
    auto& found = parts[job->spec->name];
    const auto own = job->array ? job->array->tasks : IndexSet::of(job->het ? job->het->offset : 0);
    own.for_each([&](std::uint32_t part) { found.insert(part); });
  }
  for (const auto& [name, answer] : answers_) {
    std::multiset<std::uint32_t> wanted;
    for (std::uint32_t part = 0; answer.id && part < answer.parts; ++part) wanted.insert(part);
    if (parts[name] == wanted) continue;
    answer.id ? world().fail("kept", format("history does not have each part of job {} once", *answer.id))
              : world().fail("once", format("job {} was refused, and yet made", committed_ids_.at(name)));
  }
}

void Judge::check_usage() const {
  double of_attempts = 0;
  for (const auto& [attempt, job] : cluster().database.history) {
    for (const auto& [stretch, charge] : stretches_of(*job)) {
      of_attempts += static_cast<double>(stretch.seconds * amount_in(charge.tres, {TresType::Cpu}));
    }
  }
  double of_balances = 0;
  for (const auto& [key, record] : cluster().database.usage) {
    if (accounting::TallyId::of(key).holder == accounting::Holder::Qos) of_balances += record.billing_seconds;
  }
  // Balances never go back in time, and records follow the clock.
  const auto slack = static_cast<double>(clock_steps_ * kCpus * cluster().nodes.size());
  if (std::abs(of_attempts - of_balances) <= slack + 0.5) return;
  world().fail("usage", format("the attempts used {} CPU-seconds, and {} are charged", of_attempts, of_balances));
}

}  // namespace sluice::proof
