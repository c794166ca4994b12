// A federated job at the cluster that took it.
#include <algorithm>

#include "core/attempts.h"
#include "core/dependencies.h"
#include "core/federation.h"
#include "core/priority.h"
#include "core/review.h"
#include "wire/codec.h"

namespace sluice::core {
namespace {

using FromSibling = wire::SiblingWord::Stance;
using ToSibling = wire::OriginWord::Stance;

// Without what this cluster has filled in, so that a sibling applies its own defaults.
JobSpec spec_to_offer(const JobRecord& job) {
  JobSpec spec = *job.spec;
  if (spec.partitions == federation_of(job)->default_partition) spec.partitions.clear();
  if (job.has_default_account) spec.account.clear();
  if (job.has_default_qos) spec.qos.clear();
  if (job.has_default_wckey) spec.wckey.clear();
  // These have had their effect.
  spec.hold = false;
  spec.begin = 0;
  if (spec.priority == 0U) spec.priority.reset();
  spec.admin_comment.clear();
  return spec;
}

bool is_active_sibling(const FederationPart& part, std::string_view name) {
  return std::ranges::any_of(part.viable, [&](const Sibling& one) { return one.name == name && one.active; });
}

bool is_offered_to(const JobRecord& job, std::string_view name) {
  const auto& part = **job.federation;
  return job.state == JobState::Pending && part.holder.empty() && part.offer != 0 && is_active_sibling(part, name);
}

void deactivate(State& state, Job& job, const std::string& name, const wire::SiblingWord& word) {
  if (word.offer != federation_of(*job)->offer || !is_active_sibling(*federation_of(*job), name)) return;
  edit_part(state, job,
            [&](FederationPart& part) { std::ranges::find(part.viable, name, &Sibling::name)->active = false; });
  state.note("job {} cannot run on cluster {}: {}", job->id, name, printable(word.refusal));
}

void grant(State& state, Job& job, const std::string& name, const wire::SiblingWord& word) {
  const auto& part = **job->federation;
  const bool is_first = is_offered_to(*job, name) && word.offer == part.offer;
  const bool asks_again = job->state == JobState::Pending && part.holder == name && part.started_there == 0;
  if (!is_first && !(asks_again && word.claim > part.claim)) return;
  withdraw(state, job);
  edit_part(state, job, [&](FederationPart& edited) {
    edited.holder = name;
    edited.claim = word.claim;
  });
}

void take_back(State& state, Job& job) {
  edit_part(state, job, [](FederationPart& part) {
    part.holder.clear();
    part.claim = 0;
    part.started_there = 0;
  });
}

void note_start(State& state, Job& job, const wire::SiblingWord& word) {
  if (runs_elsewhere(*job)) return;
  edit_part(state, job, [&](FederationPart& part) { part.started_there = word.start_time; });
  state.note("job {} started on cluster {}", job->id, federation_of(*job)->holder);
  state.effects.transitions.push_back(job.record);
  wake_dependents(state, *JobPtr(job.record));
}

void note_requeue(State& state, Job& job, const wire::SiblingWord& word) {
  if (job->state != JobState::Pending) return;
  state.jobs.change(job, [&](JobRecord& record) {
    ++record.attempt;
    record.hold = word.hold;
    record.submit_time = state.now;
    record.eligible_time = 0;
    edit_spec(record, [&](JobSpec& spec) { spec.begin = word.begin; });
    record.priority = priority_of(state, record);
  });
  state.note("job {} requeued, restart {}", job->id, job->attempt);
  review(state, job);
}

void note_end(State& state, Job& job, const wire::SiblingWord& word) {
  if (federation_of(*job)->ended_there || !is_over(word.state)) return;
  edit_part(state, job, [](FederationPart& part) { part.ended_there = true; });
  state.jobs.change(job, [&](JobRecord& record) { record.exit = word.exit; });
  if (!is_over(job->state))
    end_job(state, job, {.state = word.state, .reason = word.reason, .cancelled_by = word.cancelled_by});
}

// Of a copy that never ran.
void note_idle_end(State& state, Job& job, const std::string& name, const wire::SiblingWord& word) {
  if (federation_of(*job)->holder == name) take_back(state, job);
  if (word.state != JobState::Cancelled || !word.cancelled_by) return deactivate(state, job, name, word);
  if (is_over(job->state)) return;
  end_job(state, job, {.state = JobState::Cancelled, .cause = EndCause::Cancelled, .cancelled_by = word.cancelled_by});
}

void take_word(State& state, Job& job, const std::string& name, const wire::SiblingWord& word) {
  const bool holds = federation_of(*job)->holder == name;
  // Its nodes never came up, so the copy waits again. Words keep their order, so this one is later than its start.
  if (holds && job->state == JobState::Pending && runs_elsewhere(*job) && word.start_time == 0 &&
      word.stance != FromSibling::Releases)
    take_back(state, job);
  if (word.stance == FromSibling::Refuses) return deactivate(state, job, name, word);
  if (word.stance == FromSibling::Claims) return grant(state, job, name, word);
  if (word.stance == FromSibling::Ended && word.start_time == 0) return note_idle_end(state, job, name, word);
  if (federation_of(*job)->holder != name) return;
  if (word.stance == FromSibling::Releases) {
    if (word.claim != federation_of(*job)->claim) return;
    if (!runs_elsewhere(*job)) return take_back(state, job);
    // It has lost its record of a job that was cancelled here.
    return edit_part(state, job, [&](FederationPart& part) { part.ended_there = is_over(job->state); });
  }
  if (word.start_time != 0) note_start(state, job, word);
  if (word.stance == FromSibling::Requeued) note_requeue(state, job, word);
  if (word.stance == FromSibling::Ended) note_end(state, job, word);
}

// Whether the sibling's word shows that it has not heard the latest.
bool needs_answer(const JobRecord& job, const std::string& name, const wire::SiblingWord& word) {
  const bool has_the_offer = is_offered_to(job, name) && word.offer == federation_of(job)->offer;
  if (word.stance == FromSibling::Waits) return !has_the_offer;
  // A sibling that has given up waiting for a grant claims nothing more until it hears from this cluster.
  return word.stance != FromSibling::Refuses;
}

}  // namespace

Result<std::vector<Sibling>> viable_siblings(const State& state, const JobSpec& spec,
                                             const std::vector<Sibling>& before) {
  const auto& members = state.clusters->federation;
  const bool negated = spec.cluster_constraint.starts_with('!');
  const auto constraint = to_lower(std::string_view(spec.cluster_constraint).substr(negated ? 1 : 0));
  const auto features = split(constraint);
  const auto has_any = [&](const ClusterRecord& member) {
    return std::ranges::find_first_of(member.features, features, iequals) != member.features.end();
  };
  if (!features.empty() && std::ranges::none_of(members, has_any)) return fail("Invalid cluster feature specification");
  const auto named = split(spec.clusters);
  std::vector<Sibling> viable;
  for (const auto& member : members) {
    const auto is_it = [&](std::string_view name) { return iequals(name, member.name) || iequals(name, "all"); };
    if (!named.empty() && std::ranges::none_of(named, is_it)) continue;
    if (!features.empty() && has_any(member) == negated) continue;
    const auto earlier = std::ranges::find(before, member.name, &Sibling::name);
    const bool had_it = earlier != before.end();
    // A cluster that drains keeps the jobs that it has.
    if (member.federation_state == FederationState::Active ||
        (had_it && member.federation_state != FederationState::Inactive)) {
      viable.push_back({member.name, member.federation_index, !had_it || earlier->active});
    }
  }
  return viable;
}

Reason review_offer(State& state, Job& job, Reason own) {
  const auto before = *job->federation;
  std::vector<Sibling> viable;
  if (state.clusters->own_index == 0) {
    viable.push_back({before->origin});
  } else if (auto found = viable_siblings(state, *job->spec, before->viable)) {
    viable = std::move(*found);
  }
  std::uint64_t offer = 0;
  if (own == Reason::None)
    offer = (std::hash<std::string>{}(wire::encode(spec_to_offer(*job))) + job->attempt) << 1 | 1;
  for (auto& sibling : viable) sibling.active = sibling.active || offer != before->offer;
  edit_part(state, job, [&](FederationPart& part) {
    part.offer = offer;
    part.viable = viable;
  });
  for (const auto& sibling : before->viable) {
    if (std::ranges::count(viable, sibling.name, &Sibling::name) == 0) tell(state, sibling.name, job->id);
  }
  return own != Reason::None || is_active_sibling(*federation_of(*job), before->origin) ? own : Reason::FedJobLock;
}

std::optional<wire::OriginWord> origin_word(const JobRecord& job, const std::string& sibling) {
  const auto& part = **job.federation;
  wire::OriginWord word{ToSibling::Withdrawn, job.id, job.key, job.attempt, part.claim, job.cancelled_by};
  if (part.holder == sibling && part.attempt == job.attempt) {
    word.stance = part.ended_there     ? ToSibling::Settled
                  : is_over(job.state) ? ToSibling::Cancelled
                                       : ToSibling::Granted;
    if (word.stance == ToSibling::Granted && part.started_there != 0) return std::nullopt;
  } else if (is_offered_to(job, sibling)) {
    word.stance = ToSibling::Offered;
    word.offer = part.offer;
    word.viable = part.viable;
    word.owner = job.owner;
    word.spec = wire::encode(spec_to_offer(job));
    word.script_digest = job.script_digest;
    word.environment_digest = job.environment_digest;
  }
  return word;
}

void hear(State& state, const std::string& sibling, const wire::SiblingWord& word) {
  note_heard(state, sibling);
  Job* job = state.jobs.find(word.key);
  const auto* part = job != nullptr && (*job)->id == word.id ? federation_of(**job) : nullptr;
  if (part == nullptr || part->is_copy) {
    if (word.stance == FromSibling::Refuses) return;
    return reply(state, sibling, wire::OriginWord{ToSibling::Unknown, word.id, word.key});
  }
  // A hold or a change may not have reached the offer yet.
  if (job->to_review && (*job)->state == JobState::Pending) review(state, *job);
  if (word.attempt == (*job)->attempt) take_word(state, *job, sibling, word);
  if (word.stance != FromSibling::Waits) request_review(state, *job);
  if (needs_answer(**job, sibling, word)) tell(state, sibling, word.id);
}

}  // namespace sluice::core
