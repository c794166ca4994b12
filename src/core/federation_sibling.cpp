// Copies of other clusters' jobs.
#include "core/activity.h"
#include "core/attempts.h"
#include "core/dependencies.h"
#include "core/federation.h"
#include "core/review.h"
#include "wire/codec.h"

namespace sluice::core {
namespace {

using Heard = wire::OriginWord::Stance;
using Told = wire::SiblingWord::Stance;

void release(State& state, const std::string& origin, const wire::OriginWord& word) {
  reply(state, origin, wire::SiblingWord{Told::Releases, word.id, word.key, word.attempt, 0, word.claim});
}

void settle(State& state, Job& copy) {
  edit_part(state, copy, [](FederationPart& part) { part.settled = true; });
  request_review(state, copy);
}

void cancel(State& state, Job& copy, std::optional<UserId> by) {
  if (is_over(copy->state) && !copy->requeue_when_clear) return;
  end_job(state, copy, {.state = JobState::Cancelled, .cause = EndCause::Cancelled, .cancelled_by = by});
}

Blob blob_of(const std::string& digest, std::string bytes) {
  return {digest, std::make_shared<const std::string>(std::move(bytes))};
}

Result<> add_copy(State& state, const std::string& origin, wire::OriginWord& word,
                  const Result<Sponsorship>& sponsored) {
  if (!sponsored) return fail(sponsored.error());
  if (state.jobs.id_in_use(word.id) || origin_index(word.id) == 0) return fail("another job has its id there");
  auto spec = wire::decode<JobSpec>(word.spec);
  if (!spec) return fail(spec.error());
  if (!spec->array.empty() || !spec->dependency.empty()) return fail(ErrorCode::Malformed);
  if (!spec->burst_buffer.empty()) return fail("a job with a burst buffer runs only where it was submitted");
  const FederatedCopy copy{word.id,
                           {.origin = origin,
                            .origin_key = word.key,
                            .is_copy = true,
                            .attempt = word.attempt,
                            .offer = word.offer,
                            .viable = std::move(word.viable),
                            .holder = own_cluster_name(state)}};
  Submission submission{.script = blob_of(word.script_digest, std::move(word.script)),
                        .environment = blob_of(word.environment_digest, std::move(word.environment)),
                        .copy = &copy,
                        .vetted = sponsored->vetted,
                        .site_factors = sponsored->site_factors};
  submission.components.push_back(std::move(*spec));
  // A copy uses up none of this cluster's ids.
  const JobId next_id = state.counters.next_job_id;
  const auto accepted = submit(state, sponsored->user, false, std::move(submission), {});
  state.counters.next_job_id = next_id;
  state.batch.counters = state.counters;
  SLUICE_TRY(accepted);
  return {};
}

void take_offer(State& state, const std::string& origin, wire::OriginWord& word, const Result<Sponsorship>& sponsored,
                Job* copy) {
  if (copy != nullptr) {
    const auto& part = **(*copy)->federation;
    const bool is_news = word.attempt > part.attempt;
    if (holds_nodes(**copy)) return is_news ? cancel(state, *copy, {}) : void();
    const bool has_it = (*copy)->state == JobState::Pending ? word.offer == part.offer : !part.settled;
    // The end of one that never ran is a refusal of its offer, or a user's wish, and the origin must hear of it.
    const bool was_refusal = is_over((*copy)->state) && !(*copy)->cancelled_by && word.offer != part.offer;
    if (!is_news && (is_taken_copy(**copy) || (has_it && !was_refusal))) return;
    drop_copy(state, *copy);
  }
  if (const auto added = add_copy(state, origin, word, sponsored); !added) {
    reply(state, origin,
          wire::SiblingWord{.stance = Told::Refuses,
                            .id = word.id,
                            .key = word.key,
                            .attempt = word.attempt,
                            .offer = word.offer,
                            .refusal = describe(added.error())});
  }
}

void take_grant(State& state, const std::string& origin, const wire::OriginWord& word, Job* copy) {
  auto& claim = state.clusters->claim;
  if (copy != nullptr && is_taken_copy(**copy)) return tell(state, origin, word.id);
  if (copy == nullptr || !claim || claim->job != word.id || claim->number != word.claim)
    return release(state, origin, word);
  claim->granted = true;
  claim->starting.reset();
}

void take_cancellation(State& state, const std::string& origin, const wire::OriginWord& word, Job* copy) {
  if (copy != nullptr && is_taken_copy(**copy)) return cancel(state, *copy, word.cancelled_by);
  if (copy != nullptr) drop_copy(state, *copy);
  release(state, origin, word);
}

void take_withdrawal(State& state, const wire::OriginWord& word, Job& copy) {
  if (copy->state == JobState::Pending) return drop_copy(state, copy);
  // An origin that has lost its records is no reason to end a job.
  if (is_finished(*copy) || word.stance == Heard::Unknown) return settle(state, copy);
  if (word.attempt > federation_of(*copy)->attempt) cancel(state, copy, {});
}

}  // namespace

void hear(State& state, const std::string& origin, wire::OriginWord word, const Result<Sponsorship>& sponsored) {
  note_heard(state, origin);
  Job* job = state.jobs.find(word.id);
  const auto* part = job != nullptr ? federation_of(**job) : nullptr;
  Job* copy =
      part != nullptr && part->is_copy && part->origin == origin && part->origin_key == word.key ? job : nullptr;
  switch (word.stance) {
    case Heard::Offered: return take_offer(state, origin, word, sponsored, copy);
    case Heard::Granted: return take_grant(state, origin, word, copy);
    case Heard::Cancelled: return take_cancellation(state, origin, word, copy);
    case Heard::Withdrawn:
    case Heard::Settled:
    case Heard::Unknown: return copy != nullptr ? take_withdrawal(state, word, *copy) : void();
  }
}

wire::SiblingWord sibling_word(const State& state, const JobRecord& copy) {
  const auto& part = **copy.federation;
  const auto& claim = state.clusters->claim;
  const bool was_requeued = copy.attempt != part.attempt;
  wire::SiblingWord word{.id = copy.id,
                         .key = part.origin_key,
                         .attempt = part.attempt,
                         .offer = part.offer,
                         .start_time = was_requeued ? copy.submit_time : copy.start_time,
                         .state = copy.state,
                         .reason = copy.reason,
                         .exit = copy.exit,
                         .cancelled_by = copy.cancelled_by,
                         .hold = copy.hold,
                         .begin = copy.spec->begin};
  if (is_finished(copy)) {
    word.stance = Told::Ended;
    word.refusal = state_name(copy.state);
  } else if (was_requeued) {
    word.stance = Told::Requeued;
  } else if (copy.state != JobState::Pending) {
    word.stance = Told::Started;
  } else if (claim && claim->job == copy.id) {
    word.stance = Told::Claims;
    word.claim = claim->number;
  }
  return word;
}

void drop_copy(State& state, Job& copy) {
  auto& clusters = *state.clusters;
  const JobPtr record = copy.record;
  if (clusters.claim && clusters.claim->job == record->id) give_up_claim(state);
  clusters.live.erase(record->id);
  withdraw(state, copy);
  state.job_timers.erase({copy.wake_time, record->key});
  if (record->start_time != 0) archive_attempt(state, *record);
  note_forgotten(state, *record);
  state.jobs.remove(copy);
  wake_namesake(state, *record);
}

void give_up_claim(State& state) {
  const auto claim = std::exchange(state.clusters->claim, std::nullopt);
  const Job* copy = claim ? state.jobs.find(claim->job) : nullptr;
  if (copy == nullptr) return;
  const auto& part = **(*copy)->federation;
  release(state, claim->origin,
          {.id = claim->job, .key = part.origin_key, .attempt = part.attempt, .claim = claim->number});
}

}  // namespace sluice::core
