#include "core/triggers.h"

#include <algorithm>
#include <tuple>

#include "base/hostlist.h"
#include "core/hooks.h"
#include "core/privacy.h"
#include "model/hooks.h"
#include "model/limits.h"
#include "model/sluid.h"
#include "wire/codec.h"

namespace sluice::core {
namespace {

using enum TriggerEvent;

constexpr std::size_t kMaxTriggers = 10'000;
constexpr std::size_t kMaxTriggersOfUser = 1000;
constexpr Seconds kMaxOffset = 32'000;
constexpr Seconds kTriggerTimeout = 300;
// Nodes that fail together are told together.
constexpr Seconds kGatherSeconds = 1;
// For time limits and idleness, which are not events.
constexpr Seconds kPollSeconds = 5;
constexpr Seconds kLeastIdleRepeat = 15;

bool has(const Trigger& trigger, TriggerEvent event) { return std::ranges::count(trigger.events, event) != 0; }
bool is_of_store_failure(const Trigger& trigger) {
  return has(trigger, DatabaseFailure) || has(trigger, AccountingFailure);
}

// Users' programs that hang must not keep root's waiting.
std::string label_of(const Trigger& trigger) { return trigger.owner.uid == 0 ? "root's trigger" : "trigger"; }

void save(State& state, const Trigger& trigger) {
  state.batch.named.push_back({format("{}{}", kTriggerPrefix, trigger.id), wire::encode(trigger)});
}

void save_counters(State& state) {
  state.batch.named.push_back({format("{}0", kTriggerCountersPrefix), wire::encode(state.hooks->trigger_counters)});
}

void erase(State& state, std::uint32_t id) {
  const auto erased = state.hooks->triggers.extract(id);
  state.hooks->trigger_nodes.erase(id);
  state.hooks->triggers_by_job.erase({erased.mapped().job_key, id});
  state.batch.named.push_back({format("{}{}", kTriggerPrefix, id)});
}

void add_to_indexes(Hooks& hooks, const Trigger& trigger) {
  hooks.triggers_by_job.emplace(trigger.job_key, trigger.id);
  if (trigger.nodes.empty()) return;
  std::ranges::sort(hooks.trigger_nodes[trigger.id] =
                        expand_hostlist(trigger.nodes).value_or(std::vector<std::string>{}));
}

// With JobKey::None, those of no job.
std::vector<std::uint32_t> triggers_of(const State& state, JobKey job) {
  std::vector<std::uint32_t> ids;
  const auto& index = state.hooks->triggers_by_job;
  for (auto it = index.lower_bound({job, 0}); it != index.end() && it->first == job; ++it) ids.push_back(it->second);
  return ids;
}

// The subjects are stored with the next look, which keeps a mass failure linear.
void pull(State& state, Trigger& trigger, Seconds delay, const std::string& subject = {}) {
  if (!subject.empty() && (trigger.job.empty() || trigger.subjects.empty())) trigger.subjects.push_back(subject);
  state.hooks->trigger_time = std::min(state.hooks->trigger_time, state.now + std::min(delay, kGatherSeconds));
  if (trigger.due != 0) return;
  trigger.due = state.now + delay;
  save(state, trigger);
}

void pull_after_offset(State& state, Trigger& trigger, const std::string& subject = {}) {
  pull(state, trigger, std::max(trigger.offset, kGatherSeconds), subject);
}

bool lists(std::string_view hosts, const std::string& node) {
  const auto names = expand_hostlist(hosts);
  return names && std::ranges::count(*names, node) != 0;
}

void raise_for_node(State& state, const Node& node, TriggerEvent event) {
  const std::string& name = node.record.name;
  for (auto& [id, trigger] : state.hooks->triggers) {
    if (!has(trigger, event)) continue;
    if (trigger.job.empty()) {
      if (trigger.nodes.empty() || std::ranges::binary_search(state.hooks->trigger_nodes[id], name))
        pull_after_offset(state, trigger, name);
    } else if (const Job* job = state.jobs.find(trigger.job_key)) {
      const auto& sizes = (*job)->earlier_sizes;
      if (node.jobs.contains(trigger.job_key) || (!sizes.empty() && lists(sizes.front().node_list, name))) {
        pull_after_offset(state, trigger, std::to_string((*job)->id));
      }
    }
  }
}

void poll_idle(State& state, Trigger& trigger) {
  if (state.now < trigger.last_run + std::max(trigger.offset, kLeastIdleRepeat)) return;
  const auto poll = [&](const Node& node) {
    const bool is_idle = node.connected && node.jobs.empty() && !node.record.down;
    if (is_idle && std::max(node.last_busy_time, node.daemon_start_time) + trigger.offset <= state.now) {
      pull(state, trigger, 0, node.record.name);
    }
  };
  if (trigger.nodes.empty()) return void(std::ranges::for_each(state.nodes, poll));
  for (const auto& name : state.hooks->trigger_nodes[trigger.id]) {
    if (const Node* node = state.find_node(name)) poll(*node);
  }
}

void poll_time(State& state, Trigger& trigger) {
  const Job* job = state.jobs.find(trigger.job_key);
  if (job == nullptr || (*job)->state != JobState::Running || trigger.last_run >= (*job)->start_time) return;
  if ((*job)->end_time + trigger.offset <= state.now) pull(state, trigger, 0, std::to_string((*job)->id));
}

SiteProgram program_of(const Trigger& trigger) {
  SiteProgram program{
      .command = split_copy(trigger.program, " \t"), .timeout = kTriggerTimeout, .user = trigger.owner.uid};
  auto subjects = trigger.subjects;
  std::ranges::sort(subjects, host_name_less);
  subjects.erase(std::ranges::unique(subjects).begin(), subjects.end());
  if (!subjects.empty()) program.command.push_back(trigger.job.empty() ? fold_hostlist(subjects) : subjects.front());
  return program;
}

// Returns whether it stays.
bool run(State& state, Trigger& trigger) {
  state.note("trigger {} runs {}", trigger.id, printable(trigger.program));
  run_program_surely(state, label_of(trigger), program_of(trigger));
  trigger.due = 0;
  trigger.subjects.clear();
  trigger.last_run = state.now;
  const Job* job = state.jobs.find(trigger.job_key);
  return trigger.permanent && (trigger.job.empty() || (job != nullptr && !is_finished(**job)));
}

Result<> check_rights(const State& state, const Actor& actor) {
  const HookSettings& hooks = hooks_of(*state.config);
  if (hooks.no_triggers) return fail(ErrorCode::Disabled);
  const bool admin_is_root = state.config->admin_user.empty() || state.config->admin_user == "root";
  const bool is_allowed =
      hooks.user_triggers && admin_is_root && actor.confined_to_node.empty() && actor.identity.uid != 0;
  return actor.is_superuser() || is_allowed ? Result<>() : fail(ErrorCode::AccessDenied);
}

Result<> find_subject(State& state, const Actor& actor, Trigger& trigger) {
  if (!trigger.nodes.empty()) {
    const auto nodes = resolve_nodes(*state.config, trigger.nodes);
    if (!nodes || nodes->empty() || !trigger.job.empty()) return fail(ErrorCode::InvalidNodeName);
    trigger.nodes = fold_nodes(*state.config, *nodes);
  }
  if (trigger.job.empty()) return has(trigger, Time) || has(trigger, Fini) ? fail(ErrorCode::InvalidJobId) : Result<>();
  const auto attempt = parse_sluid(trigger.job);
  const Job* job = attempt ? state.jobs.find(*attempt) : state.jobs.find(parse_number<JobId>(trigger.job).value_or(0));
  if (job == nullptr) return fail(ErrorCode::InvalidJobId);
  if (!actor.may_change(**job)) return fail(ErrorCode::AccessDenied);
  if (is_finished(**job)) return fail(ErrorCode::AlreadyDone);
  trigger.job_key = (*job)->key;
  return {};
}

}  // namespace

Result<> set_trigger(State& state, const Actor& actor, Trigger trigger) {
  SLUICE_TRY(check_rights(state, actor));
  if (trigger.program.size() > kMaxTextBytes || trigger.events.size() > static_cast<std::size_t>(BurstBuffer) + 1) {
    return fail(ErrorCode::TooLarge);
  }
  if (trigger.events.empty() || !trigger.program.starts_with('/') || trigger.offset > kMaxOffset ||
      trigger.offset < -kMaxOffset) {
    return fail(ErrorCode::Malformed, "a trigger needs an event, an absolute path and an offset of at most 32000 s");
  }
  trigger = {0,
             trigger.events,
             trigger.job,
             trigger.nodes,
             trigger.offset,
             trigger.permanent,
             trigger.program,
             actor.identity};
  SLUICE_TRY(find_subject(state, actor, trigger));
  Hooks& hooks = *state.hooks;
  const auto essence = [](const Trigger& one) {
    return std::tie(one.events, one.job, one.nodes, one.offset, one.program, one.owner.uid);
  };
  std::size_t of_owner = 0;
  for (const auto& [id, other] : hooks.triggers) {
    if (essence(other) == essence(trigger)) return fail("Duplicate event trigger");
    of_owner += other.owner.uid == trigger.owner.uid ? 1 : 0;
  }
  if (hooks.triggers.size() >= kMaxTriggers || (!actor.admin && of_owner >= kMaxTriggersOfUser)) {
    return fail(format("there may be {} triggers, and {} of one user", kMaxTriggers, kMaxTriggersOfUser));
  }
  const std::uint32_t id = trigger.id = ++hooks.trigger_counters.last_id;
  save_counters(state);
  save(state, trigger);
  add_to_indexes(hooks, trigger);
  hooks.trigger_time = std::min(hooks.trigger_time, state.now + kGatherSeconds);
  hooks.triggers.emplace(id, std::move(trigger));
  return {};
}

Result<> clear_triggers(State& state, const Actor& actor, const wire::ClearTriggers& which) {
  if (which.id == 0 && which.job.empty() && !which.user) return fail(ErrorCode::Malformed, "it names no trigger");
  std::vector<std::uint32_t> ids;
  bool is_denied = false;
  for (const auto& [id, trigger] : state.hooks->triggers) {
    if ((which.id != 0 && which.id != id) || (!which.job.empty() && which.job != trigger.job)) continue;
    if (which.user.value_or(trigger.owner.uid) != trigger.owner.uid) continue;
    const bool may =
        actor.is_superuser() || (actor.identity.uid == trigger.owner.uid && actor.confined_to_node.empty());
    if (may) ids.push_back(id);
    is_denied |= !may;
  }
  if (ids.empty()) return fail(is_denied ? ErrorCode::AccessDenied : ErrorCode::NotFound);
  for (const auto id : ids) erase(state, id);
  return {};
}

std::vector<Trigger> list_triggers(const State& state, const Actor& actor) {
  const bool sees_all = actor.operates() || !has_private_data(*state.config);
  std::vector<Trigger> triggers;
  for (const auto& [id, trigger] : state.hooks->triggers) {
    if (sees_all || trigger.owner.uid == actor.identity.uid) triggers.emplace_back(trigger).subjects.clear();
  }
  return triggers;
}

void raise_triggers(State& state, TriggerEvent event) {
  for (const auto id : triggers_of(state, JobKey::None)) {
    if (Trigger& trigger = state.hooks->triggers.at(id); has(trigger, event)) pull_after_offset(state, trigger);
  }
}

void watch_node(State& state, const Node& node) {
  constexpr TriggerEvent kConditions[] = {Down, Drained, Draining, Fail};
  const auto& record = node.record;
  const bool holds[] = {record.down, record.drain && node.jobs.empty(), record.drain && !node.jobs.empty(),
                        record.fail};
  std::uint8_t present = 0;
  for (unsigned bit = 0; bit < std::size(holds); ++bit)
    present |= static_cast<std::uint8_t>(holds[bit] ? 1U << bit : 0);
  auto& known = state.hooks->node_conditions;
  const auto found = known.find(record.name);
  const std::uint8_t before = found == known.end() ? 0 : found->second;
  if (present == before) return;
  present == 0 ? void(known.erase(found)) : void(known[record.name] = present);
  for (unsigned bit = 0; bit < std::size(holds); ++bit) {
    if (holds[bit] && (before & 1U << bit) == 0) raise_for_node(state, node, kConditions[bit]);
  }
  if ((before & 1U) != 0 && !record.down) raise_for_node(state, node, Up);
  if (present == 0) raise_for_node(state, node, Resume);
  raise_triggers(state, Reconfig);
}

void note_lost_node(State& state, JobKey job) {
  for (const auto id : triggers_of(state, job)) {
    Trigger& trigger = state.hooks->triggers.at(id);
    if (has(trigger, Down)) pull_after_offset(state, trigger, std::to_string(state.jobs.at(job)->id));
  }
}

void note_job_finished(State& state, const JobRecord& job) {
  for (const auto id : triggers_of(state, job.key)) {
    Trigger& trigger = state.hooks->triggers.at(id);
    const bool ran_out = has(trigger, Time) && job.state == JobState::Timeout && trigger.last_run < job.start_time;
    if (has(trigger, Fini) || ran_out) pull_after_offset(state, trigger, std::to_string(job.id));
    if (trigger.due == 0) erase(state, id);
  }
}

void note_leader(State& state, bool is_primary, bool primary_is_up) {
  const bool backup_led = std::exchange(state.hooks->trigger_counters.backup_leads, !is_primary);
  if (backup_led == is_primary) save_counters(state);
  raise_triggers(state, Reconfig);
  raise_triggers(state, is_primary ? PrimaryResumedOperation : BackupAssumedControl);
  if (is_primary && backup_led) raise_triggers(state, PrimaryResumedControl);
  if (!is_primary && !backup_led && !primary_is_up) raise_triggers(state, PrimaryFailure);
}

std::vector<ProgramCall> store_failure_calls(const State& state) {
  std::vector<ProgramCall> calls;
  for (const auto& [id, trigger] : state.hooks->triggers) {
    if (is_of_store_failure(trigger)) calls.push_back({label_of(trigger), program_of(trigger)});
  }
  return calls;
}

void note_store_resumed(State& state) {
  for (const auto id : triggers_of(state, JobKey::None)) {
    const Trigger& trigger = state.hooks->triggers.at(id);
    if (is_of_store_failure(trigger) && !trigger.permanent) erase(state, id);
  }
  raise_triggers(state, DatabaseResumed);
  raise_triggers(state, AccountingResumed);
}

void review_triggers(State& state) {
  Instant next = kForever;
  std::vector<std::uint32_t> spent;
  for (auto& [id, trigger] : state.hooks->triggers) {
    if (trigger.due == 0 && has(trigger, Idle)) poll_idle(state, trigger);
    if (trigger.due == 0 && has(trigger, Time)) poll_time(state, trigger);
    if (has(trigger, Idle) || has(trigger, Time)) next = std::min(next, state.now + kPollSeconds);
    if (trigger.due == 0) continue;
    if (trigger.due > state.now) {
      next = std::min(next, trigger.due);
      if (trigger.subjects.size() > 1) save(state, trigger);
    } else if (run(state, trigger)) {
      save(state, trigger);
    } else {
      spent.push_back(id);
    }
  }
  for (const auto id : spent) erase(state, id);
  state.hooks->trigger_time = next;
}

void resume_triggers(State& state) {
  Hooks& hooks = *state.hooks;
  for (const auto& [id, trigger] : hooks.triggers) add_to_indexes(hooks, trigger);
  if (!hooks.triggers.empty()) hooks.trigger_time = state.now;
}

}  // namespace sluice::core
