// A job of a federation starts on one cluster only. Its origin offers copies, a sibling that could start its copy
// claims the job, and the origin grants one claim, durably, before it says so. Only the holder's word ends a claim: no
// time-out does, since a silent holder may be running the job. The holder keeps its record until the origin knows how
// it ended.
#pragma once

#include <optional>

#include "core/clusters.h"
#include "core/submit.h"

namespace sluice::core {

struct FederatedCopy {
  JobId id = 0;
  FederationPart part;
};

// The owner of an offered job as this cluster knows them, and what its filters have made of the job.
struct Sponsorship {
  Actor user;
  bool vetted = false;  // These two are as in a Submission.
  std::vector<std::int32_t> site_factors;
};

// In federation.cpp: what the rest of the core calls.

// After the clusters' records have changed.
void follow_federation(State& state);
const ClusterRecord* origin_of(const State& state, JobId id);  // Null unless it is another cluster of the federation.
// For a job that has just got its id.
Result<> federate(State& state, JobRecord& leader, bool has_default_partition, const Submission& submission);
// Comes first in the review of a job that has a FederationPart. Returns whether that leaves nothing more to do.
bool review_federated(State& state, Job& job);
// What such a job waits for, if it is pending and `own` is all that it waits for otherwise.
Reason federated_obstacle(State& state, Job& job, Reason own);
// Whether the job that the scheduler has picked may start now. If not, it is reviewed.
bool has_leave(State& state, JobKey key);
// Fails for a record that only stands for another cluster's.
Result<> check_in_hand(const JobRecord& job);
Result<> check_new_clusters(const State& state, const JobRecord& job, const JobSpec& updated);
// The cluster that a command about that job is for; empty for this one.
std::string cluster_in_charge(State& state, JobId id);
// scancel --sibling
Result<> remove_sibling(State& state, Job& job, const std::string& name);
// The link is gone for good, so the jobs that the two have in common go their own ways.
void part_from_sibling(State& state, const std::string& name);

// And what the controller calls.

void open_contact(State& state, const std::string& name);
void close_contact(State& state, const std::string& name);
// The next thing that the cluster must hear. It is sent once all so far is durable, and with its script.
std::optional<wire::Letter> next_letter(State& state, const std::string& name);
// About once a second.
void expire_claim(State& state);
// Under DRAIN+REMOVE, whether it is time to leave.
bool has_drained(const State& state);

// In federation_origin.cpp.
void hear(State& state, const std::string& sibling, const wire::SiblingWord& word);
std::optional<wire::OriginWord> origin_word(const JobRecord& job, const std::string& sibling);
Reason review_offer(State& state, Job& job, Reason own);
Result<std::vector<Sibling>> viable_siblings(const State& state, const JobSpec& spec,
                                             const std::vector<Sibling>& before);

// In federation_sibling.cpp. `sponsored` matters only for an offer, and fails if this cluster does not accept it.
void hear(State& state, const std::string& origin, wire::OriginWord word, const Result<Sponsorship>& sponsored);
wire::SiblingWord sibling_word(const State& state, const JobRecord& copy);
void drop_copy(State& state, Job& copy);
void give_up_claim(State& state);

// For those three files.
template <class Edit>
void edit_part(State& state, Job& job, Edit edit) {
  auto part = **job->federation;
  edit(part);
  if (part == **job->federation) return;
  state.jobs.change(job, [&](JobRecord& record) { record.federation = std::make_shared<FederationPart>(part); });
}
void note_heard(State& state, const std::string& name);
void tell(State& state, const std::string& name, JobId id);
void reply(State& state, const std::string& name, wire::Letter letter);

}  // namespace sluice::core
