#include "core/update.h"

#include <algorithm>

#include "core/attempts.h"
#include "core/dependencies.h"
#include "core/federation.h"
#include "core/identity.h"
#include "core/job_account.h"
#include "core/limits.h"
#include "core/mcs.h"
#include "core/numbered_orders.h"
#include "core/partitions.h"
#include "core/priority.h"
#include "core/review.h"
#include "core/steps.h"
#include "model/job_tres.h"
#include "model/job_update.h"

namespace sluice::core {
namespace {

// A job as the changes would leave it.
class Revision {
 public:
  Revision(State& state, const Actor& actor, const JobRecord& job, const Recalled& recalled)
      : state_(state), actor_(actor), before_(job), recalled_(recalled), spec_(*job.spec), hold_(job.hold) {}

  Result<> add(const Setting& change, bool by_site);
  Result<> check();
  void commit(Job& job);

 private:
  bool pending() const { return before_.state == JobState::Pending; }
  bool partitions_allow(Seconds limit) const;
  bool names_file_of_superuser(std::string_view key) const;
  Result<> set_time_limit(Seconds limit);
  Result<> set_priority(std::uint32_t priority);
  Result<> keep_nodes(const Setting& change);
  Result<> change_held_licenses(const Setting& change);
  void set_throttle(JobId array);

  State& state_;
  const Actor& actor_;
  const JobRecord& before_;
  Recalled recalled_;
  JobSpec spec_;
  Hold hold_;
  bool reprioritised_ = false;
  bool reset_accrual_ = false;
  std::optional<Seconds> time_limit_;
  std::optional<std::int32_t> site_factor_;
  std::optional<std::uint32_t> throttle_;
  std::optional<Dependencies> dependencies_;
  std::vector<std::string> dropped_nodes_;
  std::optional<std::vector<LicenseCount>> held_licenses_;
};

Result<> Revision::add(const Setting& change, bool by_site) {
  const auto& [key, value] = change;
  const auto rule = job_update_rule(key);
  if (rule.admin_only && !by_site && !(key == "AdminComment" || key == "Reboot" ? actor_.admin : actor_.operates()))
    return fail(ErrorCode::AccessDenied);
  if (!by_site && !actor_.is_superuser() && names_file_of_superuser(key))
    return fail(ErrorCode::AccessDenied, "only root and SlurmUser change the paths of their jobs");
  if (!pending() && (key == "NodeList" || key == "NumNodes" || key == "ReqNodeList")) return keep_nodes(change);
  if (!pending() && key == "Licenses") return change_held_licenses(change);
  if (rule.pending_only && !pending()) return fail(ErrorCode::JobNotPending);
  if (key == "SiteFactor") {
    site_factor_ = parse_number<std::int32_t>(value);
    reprioritised_ = true;
    return site_factor_ ? Result<>() : fail(ErrorCode::Malformed, key);
  }
  if (key == "ResetAccrueTime") {
    reset_accrual_ = true;
    return {};
  }
  if (key != "TimeLimit" && key != "EndTime" && key != "Priority" && key != "ArrayTaskThrottle") {
    SLUICE_TRY(apply_job_update(spec_, change));
    if (key != "Dependency") return {};
    auto dependencies = prepare_dependencies(state_, std::exchange(spec_.dependency, {}), recalled_, &before_);
    if (!dependencies) return fail(dependencies.error());
    dependencies_ = std::move(*dependencies);
    return {};
  }
  const bool relative = value.starts_with('+') || value.starts_with('-');
  const auto number = parse_number<Seconds>(std::string_view(value).substr(value.starts_with('+') ? 1 : 0));
  if (!number || *number > kForever || *number < -kForever) return fail(ErrorCode::Malformed, key);
  if (key == "TimeLimit") {
    if (relative && before_.time_limit >= kForever) return fail(ErrorCode::InvalidTimeLimit);
    return set_time_limit(relative ? before_.time_limit + *number : (*number == 0 ? kForever : *number));
  }
  if (key == "EndTime") {
    if (pending()) return fail(ErrorCode::JobPending);
    if (*number < state_.now) return fail(ErrorCode::InvalidTimeLimit);
    return set_time_limit(*number - before_.start_time - before_.suspended_for);
  }
  if (*number < 0 || *number > kUnlimited) return fail(ErrorCode::Malformed, key);
  if (key == "Priority") return set_priority(*number);
  if (!before_.array) return fail(ErrorCode::InvalidArray);
  throttle_ = *number;
  return {};
}

// Whoever chooses these reads, writes or runs any file as the job's owner.
bool Revision::names_file_of_superuser(std::string_view key) const {
  const Owner& owner = before_.owner;
  const auto& admin = state_.config->admin_user;
  return (key == "WorkDir" || key == "StdIn" || key == "StdOut" || key == "StdErr") &&
         (owner.uid == 0 || (!admin.empty() && owner.user == admin));
}

bool Revision::partitions_allow(Seconds limit) const {
  return std::ranges::any_of(split(spec_.partitions), [&](auto name) {
    const auto* partition = find_partition(*state_.config, name);
    return partition != nullptr && limit <= partition->max_time;
  });
}

Result<> Revision::set_time_limit(Seconds limit) {
  if (limit <= 0) return fail(ErrorCode::InvalidTimeLimit);
  if (limit > before_.time_limit && !actor_.operates() && !(pending() && partitions_allow(limit)))
    return fail(ErrorCode::AccessDenied);
  time_limit_ = spec_.time_limit = std::min(limit, kForever);
  spec_.time_granted = actor_.operates() || (spec_.time_granted && limit <= before_.time_limit);
  spec_.time_min = std::min(spec_.time_min, limit);
  return {};
}

Result<> Revision::set_priority(std::uint32_t priority) {
  const auto present = has_live_priority(state_, before_) ? priority_of(state_, before_) : before_.priority;
  if (!actor_.operates() && (priority > present || hold_ == Hold::Admin)) return fail(ErrorCode::AccessDenied);
  hold_ = priority != 0 ? Hold::None : (actor_.operates() ? Hold::Admin : Hold::User);
  if (priority != 0) {
    spec_.priority = priority;
    spec_.nice = 0;
  }
  reprioritised_ = true;
  return {};
}

Result<> Revision::keep_nodes(const Setting& change) {
  if (!state_.config->users_may_shrink && !actor_.operates()) {
    return fail(ErrorCode::NotSupported, "this cluster lets no user shrink a running job");
  }
  const auto& shares = before_.allocation.shares;
  std::vector<std::string> kept;
  if (change.key == "NumNodes") {
    const auto count = parse_number<std::uint32_t>(split_once(change.value, '-').before);
    if (!count || *count == 0) return fail(ErrorCode::InvalidNodeCount);
    if (*count > shares.size()) return fail(ErrorCode::NotSupported, "a running job cannot grow");
    kept.push_back(batch_node(before_));
    for (const auto& share : shares) {
      if (kept.size() < *count && share.node != kept.front()) kept.push_back(share.node);
    }
  } else {
    const auto indices = resolve_nodes(*state_.config, change.value);
    if (!indices) return fail(indices.error());
    for (const auto index : *indices) kept.push_back(state_.config->nodes[index].name);
  }
  std::ranges::sort(kept);
  dropped_nodes_.clear();
  for (const auto& share : shares) {
    if (!std::ranges::binary_search(kept, share.node)) dropped_nodes_.push_back(share.node);
  }
  if (kept.size() + dropped_nodes_.size() != shares.size()) {
    return fail(ErrorCode::InvalidNodeName, "a running job can keep only nodes that it has");
  }
  if (!std::ranges::binary_search(kept, batch_node(before_))) {
    return fail(ErrorCode::InvalidNodeName, format("the job must keep its first node, {}", batch_node(before_)));
  }
  return {};
}

Result<> Revision::change_held_licenses(const Setting& change) {
  if (!actor_.operates()) return fail(ErrorCode::AccessDenied);
  if (!is_active(before_.state)) return fail(ErrorCode::JobNotPending);
  SLUICE_TRY(apply_job_update(spec_, change));
  const auto& known = state_.config->licenses;
  auto asked = licenses_asked(spec_.resources, known);
  if (!asked) return fail(asked.error());
  const auto& held = before_.allocation.licenses;
  for (const auto& item : asked->items) {
    const auto* license = find_license(known, item.name);
    if (license == nullptr) return fail(ErrorCode::InvalidLicense);
    if (asked->any || license->mode != LicenseMode::Plain) {
      return fail(ErrorCode::InvalidLicense, "a job that has started takes no alternatives or hierarchical resources");
    }
    const auto own = std::ranges::find(held, item.name, &LicenseCount::name);
    const auto more = item.count - std::min(item.count, own == held.end() ? 0 : own->count);
    if (more > 0 && state_.scheduler->licenses_used(license - known.data(), 0) + more > license->layers[0].count) {
      return fail(ErrorCode::InvalidLicense, format("too few of license {} are free", item.name));
    }
  }
  held_licenses_ = std::move(asked->items);
  return {};
}

Result<> Revision::check() {
  SLUICE_TRY(validate_job_spec(spec_));
  const auto& old = *before_.spec;
  if (spec_.clusters != old.clusters || spec_.cluster_constraint != old.cluster_constraint)
    SLUICE_TRY(check_new_clusters(state_, before_, spec_));
  if (spec_.nice < std::min(old.nice, 0) && !actor_.operates()) return fail(ErrorCode::AccessDenied);
  if (spec_.deadline != old.deadline && spec_.deadline != 0 && spec_.deadline < state_.now) {
    return fail(ErrorCode::InvalidTime);
  }
  reprioritised_ = reprioritised_ || spec_.nice != old.nice;
  const bool affects_admission = spec_.resources != old.resources || spec_.partitions != old.partitions ||
                                 spec_.account != old.account || spec_.qos != old.qos ||
                                 spec_.time_limit != old.time_limit;
  if (spec_.partitions != old.partitions && !actor_.operates()) spec_.time_granted = false;
  // A coordinator moves others' jobs only among the accounts that they coordinate.
  if (!actor_.owns(before_) && !actor_.operates() && !actor_.coordinates(spec_.account))
    return fail(ErrorCode::InvalidUser);
  if (spec_.wckey != old.wckey) SLUICE_TRY(choose_wckey(state_, before_.owner, spec_));
  if (!pending() || !affects_admission) return {};
  // An administrator may put a job where its owner could not.
  Actor user = actor_;
  user.identity = before_.owner;
  if (!actor_.owns(before_)) user.groups.clear();
  SLUICE_TRY(admit(state_, user, spec_, spec_.partitions == old.partitions ? Admission::Again : Admission::First));
  SLUICE_TRY(revise_label(state_, user, old, spec_));
  auto draft = before_;
  draft.spec = std::make_shared<JobSpec>(spec_);
  link_account(state_, draft);
  return check_limits(state_, {&draft, 1}, &before_);
}

void Revision::set_throttle(JobId array) {
  for (const auto key : state_.jobs.resolve({.id = array})) {
    Job& member = state_.jobs.at(key);
    if (member->array->throttle == *throttle_) continue;
    withdraw(state_, member);
    state_.jobs.change(member, [&](JobRecord& record) { record.array->throttle = *throttle_; });
    request_review(state_, member);
  }
}

void Revision::commit(Job& job) {
  const JobPtr old = job.record;
  state_.jobs.change(job, [&](JobRecord& record) {
    record.has_default_account = record.has_default_account && spec_.account == old->spec->account;
    record.has_default_qos = record.has_default_qos && spec_.qos == old->spec->qos;
    record.has_default_wckey = record.has_default_wckey && spec_.wckey == old->spec->wckey;
    record.spec = std::make_shared<JobSpec>(std::move(spec_));
    link_account(state_, record);
    record.hold = hold_;
    record.site_factor = site_factor_.value_or(record.site_factor);
    if (reprioritised_) record.priority = priority_of(state_, record);
    if (dependencies_) record.dependencies = std::move(*dependencies_);
    if (held_licenses_) {
      record.allocation.licenses = std::move(*held_licenses_);
      note_tres_held(*state_.config, record);
    }
    if (reset_accrual_) record.eligible_time = 0;
    if (reset_accrual_ && record.always_accrues_from != 0) record.always_accrues_from = state_.now;
    if (record.state == JobState::Pending) {
      apply_defaults(state_, record);
    } else if (time_limit_) {
      record.time_limit = *time_limit_;
      record.end_time = std::min(record.start_time + record.suspended_for + *time_limit_, kForever);
      record.warned = record.warned && record.end_time <= old->end_time;
    }
  });
  if (old->spec->name != job->spec->name) wake_namesake(state_, *old);
  if (dependencies_) catch_up_dependencies(state_, job, recalled_);
  if (throttle_ && *throttle_ != job->array->throttle) set_throttle(job->array->id);
  for (const auto& node : dropped_nodes_) drop_share(state_, job, node, EndCause::Finished);
  if (!dropped_nodes_.empty()) tell_later_nodes_of_loss(state_, job);
  if (is_active(job->state)) {
    state_.scheduler->occupy(*job);
    state_.effects.orders.push_back({step_manager(state_, *job), ReviseAttempt{job.record}});
  }
  request_review(state_, job);
}

Result<> update_one(State& state, const Actor& actor, const std::vector<Setting>& asked, const Recalled& recalled,
                    const Verdicts* verdicts, const Sweep::Target& target) {
  if (!actor.may_change(*target.job)) return fail(ErrorCode::InvalidUser);
  if (is_over(target.job->state)) return fail(ErrorCode::JobFinished);
  if (auto here = check_in_hand(*target.job); !here) return target.ref != nullptr ? here : Result<>();
  const JobPtr before = target.ref != nullptr ? named_part(target.job.record, {*target.ref}) : target.job.record;
  const auto changes = verdicts != nullptr ? verdicts->on(*target.job) : asked;
  SLUICE_TRY(changes);
  Revision revision(state, actor, *before, recalled);
  std::string keys;
  for (const auto& change : *changes) {
    // A release follows this update, and the two must not part.
    if (change.key == "IfReleasable") {
      if (!actor.operates() && target.job->hold == Hold::Admin) return fail(ErrorCode::AccessDenied);
      continue;
    }
    SLUICE_TRY(revision.add(change, std::ranges::count(asked, change.key, &Setting::key) == 0));
    keys += " " + change.key;
  }
  SLUICE_TRY(revision.check());
  Job& job = target.isolate(state);
  revision.commit(job);
  state.note("job {} updated by {}:{}", display_id(*job), actor.identity.user, keys);
  return {};
}

Result<> limit_steps(State& state, const Actor& actor, const JobRecord& job, const UpdateStep& request) {
  if (!actor.may_change(job)) return fail(ErrorCode::InvalidUser);
  const auto running = state.running_steps.find(job.key);
  if (running == state.running_steps.end() || (request.step.step && !running->second.contains(*request.step.step))) {
    return fail(ErrorCode::InvalidJobId);
  }
  for (auto& [id, step] : running->second) {
    if (request.step.step.value_or(id) != id) continue;
    step.time_limit = request.time_limit;
    state.batch.steps.push_back(step);
    order_once(state, job, LimitStep{attempt_of(job), id, request.time_limit});
  }
  return {};
}

}  // namespace

std::string_view new_dependency(const UpdateJobs& request) {
  std::string_view expression;
  for (const auto& change : request.changes) {
    if (change.key == "Dependency") expression = change.value;
  }
  return expression;
}

Sweep update_jobs(State& state, const Actor& actor, const UpdateJobs& request, const std::vector<JobPtr>& recalled,
                  std::shared_ptr<const Verdicts> verdicts) {
  return {state, actor, request.filter,
          [actor, changes = request.changes, recalled = Recalled(recalled), verdicts = std::move(verdicts)](
              State& state, const auto& target) {
            return update_one(state, actor, changes, recalled, verdicts.get(), target);
          }};
}

Sweep update_step(State& state, const Actor& actor, const UpdateStep& request) {
  return {state, actor, {.jobs = {request.step}}, [actor, request](State& state, const auto& target) {
            return limit_steps(state, actor, *target.job, request);
          }};
}

}  // namespace sluice::core
