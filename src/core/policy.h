// The part of the state that accounting derives from the directory and the jobs, and the upkeep of it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>

#include "accounting/waitlist.h"
#include "core/state.h"

namespace sluice::core {

using TermsPtr = std::shared_ptr<const accounting::JobTerms>;

struct Policy {
  explicit Policy(State& state);

  accounting::Books books;
  accounting::FairShare fair_share;
  accounting::Waitlist waitlist;

  struct KnownTerms {
    TermsPtr terms;
    std::uint64_t version = 0;  // Of the directory.
  };
  std::map<accounting::Applicant, KnownTerms> terms;
  TresList cluster_tres;
  struct NodeSize {
    std::uint32_t cpus = 0;
    Megabytes memory = 0;
  };
  std::vector<NodeSize> smallest_nodes;  // By partition.
  std::uint32_t top_qos_priority = 0;
  std::uint32_t top_association_priority = 0;

  // A job whose real allocation broke a limit that its request keeps. Other nodes may do better, later.
  struct Setback {
    TermsPtr terms;
    accounting::Claim claim;
    Instant until = 0;
  };
  std::multimap<JobKey, Setback> setbacks;

  // After a change of the directory, the known terms are compared, and then the jobs of those who are affected
  // reviewed.
  std::optional<accounting::Applicant> next_to_compare;
  std::set<UserId> affected_users;
  std::set<std::uint32_t> affected_names;  // As JobSummary::user_hash.
  bool affects_all = false;
  std::optional<JobKey> next_to_review;

  Instant shares_updated = 0;
  Instant shares_due = 0;
  bool shares_wanted = false;  // Though no priority or limit needs them.
  std::optional<AssociationId> next_to_publish;

  double level_of(const accounting::Rule& rule) const { return accounting::level_of(rule, books, fair_share); }
};

// Once the directory has been restored, and before any job is.
void restore_policy(State& state, std::span<const UsageRecord> usage);
// For a new State::config.
void configure_policy(State& state);
// Returns whether they have changed.
bool find_top_priorities(State& state);
// After the files have been read, at a start or a reconfigure.
void configure_usage(State& state);

// One slice of updates to fair shares and terms. While it returns true, no job should start.
bool advance_policy(State& state);
Instant next_policy_time(const State& state);
// Asks for fair shares that are not overdue, and returns whether they are there.
bool has_present_shares(State& state);

const TermsPtr& terms_of(const State& state, const JobRecord& job, const PartitionConfig& partition);
// A whole number.
double share_points(const State& state, AssociationId association);

}  // namespace sluice::core
