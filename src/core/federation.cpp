#include "core/federation.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/attempts.h"
#include "core/control.h"
#include "core/review.h"

namespace sluice::core {
namespace {

// No other job starts meanwhile. Less would give up on an origin whose disk is slow for a moment.
constexpr Seconds kClaimPatience = 2;
constexpr std::string_view kNoCluster = "No eligible clusters for federated job";

std::vector<Job*> live_jobs(State& state) {
  std::vector<Job*> jobs;
  for (const auto id : state.clusters->live | std::views::keys) {
    if (Job* job = state.jobs.find(id); job != nullptr && (*job)->federation) jobs.push_back(job);
  }
  return jobs;
}

// They compete for room only while their origin can answer a claim.
void review_copies_from(State& state, const std::string& origin) {
  for (Job* job : live_jobs(state)) {
    if (is_idle_copy(**job) && federation_of(**job)->origin == origin) request_review(state, *job);
  }
}

bool awaits_word(const FederationPart& part) {
  return part.is_copy ? !part.settled : !part.holder.empty() && !part.ended_there;
}

// Tells those who need to know, unless they have been told just this.
void tell_changes(State& state, const JobRecord& job) {
  const auto& part = **job.federation;
  auto& live = state.clusters->live;
  if (is_finished(job) && !awaits_word(part) && !live.contains(job.id)) return;
  auto text = format("{} {} {} {} {} {} {}", job.attempt, state_code(job.state), is_finished(job), part.offer,
                     part.holder, part.claim, part.ended_there);
  for (const auto& sibling : part.viable) text += sibling.active ? sibling.name : "";
  const auto hash = std::hash<std::string>{}(text);
  if (std::exchange(live[job.id], hash) != hash) {
    tell(state, part.is_copy ? part.origin : part.holder, job.id);
    for (const auto& sibling : part.viable) {
      if (!part.is_copy) tell(state, sibling.name, job.id);
    }
  }
  if (is_finished(job) && !awaits_word(part)) live.erase(job.id);
}

bool can_claim(const Clusters& clusters, const std::string& origin) {
  const auto contact = clusters.contacts.find(origin);
  return contact != clusters.contacts.end() && !contact->second.is_slow;
}

// Those that are in no hurry, that one command can follow to another cluster, and that own nothing here as they wait.
bool can_have_copies(const JobRecord& leader, const Submission& submission) {
  return !leader.array && !leader.het && !submission.immediate && leader.spec->kind != JobKind::Unattended &&
         leader.spec->burst_buffer.empty() && !submission.recurs;
}

void make_ordinary(State& state, Job& job) {
  state.clusters->live.erase(job->id);
  state.jobs.change(job, [](JobRecord& record) { record.federation.reset(); });
  request_review(state, job);
}

std::optional<wire::Letter> letter_about(State& state, JobId id, const std::string& name, bool only_if_open) {
  using enum wire::OriginWord::Stance;
  Job* job = state.jobs.find(id);
  const auto* part = job != nullptr ? federation_of(**job) : nullptr;
  if (part == nullptr) return std::nullopt;
  if (part->is_copy) {
    if (part->origin != name || part->settled) return std::nullopt;
    return sibling_word(state, **job);
  }
  if (job->to_review && (*job)->state == JobState::Pending) review(state, *job);
  auto word = origin_word(**job, name);
  if (!word || (only_if_open && (word->stance == Withdrawn || word->stance == Settled))) return std::nullopt;
  return std::move(*word);
}

}  // namespace

void follow_federation(State& state) {
  auto& clusters = *state.clusters;
  const auto* own = state.directory.cluster(kOwnCluster);
  std::vector<ClusterRecord> members;
  for (const auto& record : state.directory.clusters()) {
    if (own == nullptr || own->federation.empty()) break;
    if (record && !record->deleted && record->federation == own->federation) members.push_back(*record);
  }
  std::ranges::sort(members, {}, &ClusterRecord::federation_index);
  for (auto& member : members) member.name = to_lower(member.name);
  if (members == clusters.federation) return;
  clusters.federation = std::move(members);
  clusters.own_index = own != nullptr ? own->federation_index : 0;
  for (Job* job : live_jobs(state)) request_review(state, *job);
}

const ClusterRecord* origin_of(const State& state, JobId id) {
  const auto& clusters = *state.clusters;
  if (clusters.own_index == 0 || origin_index(id) == clusters.own_index) return nullptr;
  const auto found = std::ranges::find(clusters.federation, origin_index(id), &ClusterRecord::federation_index);
  return found != clusters.federation.end() ? &*found : nullptr;
}

Result<> federate(State& state, JobRecord& leader, bool has_default_partition, const Submission& submission) {
  if (submission.copy != nullptr) {
    leader.id = submission.copy->id;
    leader.attempt = submission.copy->part.attempt;
    leader.federation = std::make_shared<FederationPart>(submission.copy->part);
    return {};
  }
  if (state.clusters->own_index == 0) {
    return leader.spec->cluster_constraint.empty() ? Result<>() : fail("Invalid cluster feature specification");
  }
  if (state.directory.cluster(kOwnCluster)->federation_state != FederationState::Active)
    return fail("System submissions disabled");
  auto viable = viable_siblings(state, *leader.spec, {});
  if (!viable) return fail(viable.error());
  const auto own = own_cluster_name(state);
  const bool travels = can_have_copies(leader, submission);
  if (viable->empty() || (!travels && std::ranges::count(*viable, own, &Sibling::name) == 0))
    return fail(std::string(kNoCluster));
  if (!travels) return {};
  leader.federation = std::make_shared<FederationPart>(
      FederationPart{.origin = own,
                     .origin_key = leader.key,
                     .viable = std::move(*viable),
                     .default_partition = has_default_partition ? leader.spec->partitions : ""});
  return {};
}

bool review_federated(State& state, Job& job) {
  edit_part(state, job, [&](FederationPart& part) {
    if (part.is_copy) return;
    if (part.attempt != job->attempt) {
      part = {.origin = part.origin,
              .origin_key = part.origin_key,
              .attempt = job->attempt,
              .viable = part.viable,
              .default_partition = part.default_partition};
    }
    if (job->state != JobState::Pending) part.offer = 0;
  });
  const auto& part = **job->federation;
  const bool pending = job->state == JobState::Pending;
  const bool waits = pending ? (part.is_copy ? job->attempt != part.attempt : !part.holder.empty())
                             : is_finished(*job) && awaits_word(part);
  if (waits || !pending) tell_changes(state, *job);
  if (waits && pending) {
    withdraw(state, job);
    job.parked = Reason::FedJobLock;
  }
  return waits;
}

Reason federated_obstacle(State& state, Job& job, Reason own) {
  if (!federation_of(*job)->is_copy) {
    own = review_offer(state, job, own);
  } else if (own == Reason::None && !can_claim(*state.clusters, federation_of(*job)->origin)) {
    own = Reason::FedJobLock;
  }
  tell_changes(state, *job);
  return own;
}

bool has_leave(State& state, JobKey key) {
  Job& job = state.jobs.at(key);
  if (!job->federation) return true;
  auto& clusters = *state.clusters;
  const auto& part = **job->federation;
  if (!part.is_copy && part.holder.empty()) return true;
  if (clusters.claim && clusters.claim->job == job->id && clusters.claim->granted) {
    clusters.claim.reset();
    return true;
  }
  if (part.is_copy && can_claim(clusters, part.origin)) {
    give_up_claim(state);
    clusters.claim = {job->id, next_serial(state, clusters.claims_made), part.origin, state.now + kClaimPatience,
                      state.starting};
    tell(state, part.origin, job->id);
  }
  request_review(state, job);
  return false;
}

Result<> check_in_hand(const JobRecord& job) {
  const auto* part = federation_of(job);
  if (part == nullptr) return {};
  if (part->is_copy ? job.start_time != 0 && !is_finished(job) : !awaits_word(*part)) return {};
  return fail(ErrorCode::JobNotPending,
              format("cluster {} has it now; try again", part->is_copy ? part->origin : part->holder));
}

Result<> check_new_clusters(const State& state, const JobRecord& job, const JobSpec& updated) {
  if (!job.federation || state.clusters->own_index == 0) return fail("Not a valid federated job");
  const auto viable = viable_siblings(state, updated, federation_of(job)->viable);
  if (!viable) return fail(viable.error());
  return viable->empty() ? fail(std::string(kNoCluster)) : Result<>();
}

std::string cluster_in_charge(State& state, JobId id) {
  const Job* job = state.jobs.find(id);
  if (job == nullptr) {
    const auto* origin = state.jobs.id_in_use(id) ? nullptr : origin_of(state, id);
    return origin != nullptr ? origin->name : "";
  }
  const auto* part = federation_of(**job);
  if (part == nullptr || check_in_hand(**job)) return {};
  if (part->is_copy) return part->origin;
  return runs_elsewhere(**job) ? part->holder : "";
}

Result<> remove_sibling(State& state, Job& job, const std::string& name) {
  if (job->state != JobState::Pending) return fail(ErrorCode::JobNotPending);
  const auto* part = federation_of(*job);
  if (part == nullptr || std::ranges::count(part->viable, name, &Sibling::name) == 0)
    return fail("Invalid cluster name");
  if (!check_in_hand(*job)) return fail(ErrorCode::JobNotPending);
  edit_part(state, job,
            [&](FederationPart& edited) { std::ranges::find(edited.viable, name, &Sibling::name)->active = false; });
  request_review(state, job);
  return {};
}

void part_from_sibling(State& state, const std::string& name) {
  close_contact(state, name);
  for (Job* job : live_jobs(state)) {
    const auto part = *(*job)->federation;
    if (part->is_copy && part->origin == name) {
      // The origin may have heard that it was requeued, and run it again.
      if (is_taken_copy(**job) && (*job)->state == JobState::Pending) set_hold(state, *job, Hold::Admin);
      is_taken_copy(**job) ? make_ordinary(state, *job) : drop_copy(state, *job);
    } else if (!part->is_copy && part->holder == name && !part->ended_there) {
      const bool started = part->started_there != 0;
      edit_part(state, *job, [&](FederationPart& edited) {
        edited.ended_there = started;
        if (!started) edited.holder.clear();
      });
      request_review(state, *job);
      if ((*job)->state != JobState::Pending) continue;
      // It may have started there, so only a person can say that it should run again.
      started ? end_job(state, *job, {JobState::Revoked}) : set_hold(state, *job, Hold::Admin);
      state.note("job {} is {}: {} had claimed it", (*job)->id, started ? "no longer followed" : "held", name);
    }
  }
}

void open_contact(State& state, const std::string& name) {
  close_contact(state, name);
  state.clusters->contacts[name] = {.retell_from = 0};
  review_copies_from(state, name);
  state.clusters->announce();
}

void close_contact(State& state, const std::string& name) {
  auto& clusters = *state.clusters;
  if (clusters.contacts.erase(name) == 0) return;
  if (clusters.claim && clusters.claim->origin == name) clusters.claim.reset();
  review_copies_from(state, name);
}

void tell(State& state, const std::string& name, JobId id) {
  const auto contact = state.clusters->contacts.find(name);
  if (contact != state.clusters->contacts.end() && contact->second.due.insert(id).second) state.clusters->announce();
}

void reply(State& state, const std::string& name, wire::Letter letter) {
  const auto contact = state.clusters->contacts.find(name);
  if (contact == state.clusters->contacts.end()) return;
  contact->second.replies.push_back(std::move(letter));
  state.clusters->announce();
}

std::optional<wire::Letter> next_letter(State& state, const std::string& name) {
  auto& clusters = *state.clusters;
  const auto found = clusters.contacts.find(name);
  if (found == clusters.contacts.end()) return std::nullopt;
  Contact& contact = found->second;
  if (!contact.replies.empty()) {
    auto letter = std::move(contact.replies.front());
    contact.replies.pop_front();
    return letter;
  }
  while (!contact.due.empty()) {
    // A claim holds up every start, so it goes first.
    const auto claimed = clusters.claim ? contact.due.find(clusters.claim->job) : contact.due.end();
    const JobId id = contact.due.extract(claimed != contact.due.end() ? claimed : contact.due.begin()).value();
    if (auto letter = letter_about(state, id, name, false)) return letter;
  }
  while (contact.retell_from) {
    const auto next = clusters.live.lower_bound(*contact.retell_from);
    if (next == clusters.live.end()) break;
    const JobId id = next->first;
    contact.retell_from = id + 1;
    if (auto letter = letter_about(state, id, name, true)) return letter;
  }
  contact.retell_from.reset();
  return std::nullopt;
}

void expire_claim(State& state) {
  auto& clusters = *state.clusters;
  if (!clusters.claim || state.now < clusters.claim->deadline) return;
  const auto origin = clusters.claim->origin;
  const bool unanswered = !clusters.claim->granted;
  give_up_claim(state);
  if (!unanswered) return;
  clusters.contacts.at(origin).is_slow = true;
  review_copies_from(state, origin);
}

void note_heard(State& state, const std::string& name) {
  const auto contact = state.clusters->contacts.find(name);
  if (contact != state.clusters->contacts.end() && std::exchange(contact->second.is_slow, false))
    review_copies_from(state, name);
}

bool has_drained(const State& state) {
  const auto* own = state.directory.cluster(kOwnCluster);
  return state.clusters->own_index != 0 && own->federation_state == FederationState::DrainAndRemove &&
         state.clusters->live.empty() && state.to_review.empty();
}

}  // namespace sluice::core
