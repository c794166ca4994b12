// The limits that bind a job, once precedence has been settled among its partition's QOS, its own and its
// associations.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "accounting/books.h"
#include "accounting/fair_share.h"

namespace sluice::accounting {

enum class Measure : std::uint8_t {
  // Of each job alone.
  JobWall,
  JobTres,
  NodeTres,
  JobMinutes,
  LeastTres,
  // Of a tally.
  Jobs,
  Tres,
  RunMinutes,
  Minutes,
  Wall,
  FairShare,  // Negated, so that it too must stay below a cap.
  Submitted,
  Accruing,
};

// Whose limit it is, and whose jobs it counts.
enum class Scope : std::uint8_t { Association, OwnAssociation, Qos, UserInQos, AccountInQos };

struct Rule {
  Scope scope = Scope::Association;
  Measure measure = Measure::Jobs;
  Tres tres;  // For the measures of TRES.
  Slot slot = 0;
  double cap = 0;  // Times are in minutes.
  Tally* tally = nullptr;
  QosId qos = 0;      // That has it, if one does.
  bool safe = false;  // A job starts only if it could run to its time limit.

  bool is_per_job() const { return measure < Measure::Jobs; }
  bool counts_nodes() const { return measure == Measure::Tres && tres.type == TresType::Node; }
  bool changes_with_time() const { return measure >= Measure::RunMinutes && measure <= Measure::FairShare; }
  bool operator==(const Rule&) const = default;
};

// How accounting bears on a partition's defaults and limits.
struct Allowance {
  std::uint32_t flags = 0;  // As Qos::flags, of both QOS.
  Seconds max_wall = kForever;
  QosId preempts_as = 0;

  bool has(QosFlag flag) const { return (flags >> static_cast<unsigned>(flag) & 1U) != 0; }
  bool operator==(const Allowance&) const = default;
};

// All that the directory says about a user's jobs of one association and QOS in one partition.
struct JobTerms {
  AssociationId association = 0;
  std::vector<Rule> rules;  // In the order in which they are blamed. Empty unless limits are enforced.
  Allowance allowance;
  double usage_factor = 1;
  double limiting_factor = 1;  // The usage factor as far as it counts against the limits on minutes used.
  std::uint32_t qos_priority = 0;
  std::uint32_t association_priority = 0;
  std::uint32_t least_to_reserve = 0;
  bool limits_accrual = false;
  bool preempts = false;
  // These only tell when jobs must be reviewed.
  bool is_valid = false;
  std::vector<AssociationId> lineage;
  bool operator==(const JobTerms&) const = default;
};

struct Applicant {
  AssociationId association = 0;
  QosId qos = 0;
  UserId user = 0;
  const PartitionConfig* partition = nullptr;
  auto operator<=>(const Applicant&) const = default;
};

Allowance allowance_of(const ClusterConfig& config, const Directory& directory, const Qos* qos,
                       const PartitionConfig& partition);
// `cluster` is what the whole cluster has, for the flag Relative.
JobTerms terms_of(const ClusterConfig& config, const TresList& cluster, const Directory& directory, Books& books,
                  const Applicant& applicant);

// What a job asks for, or is about to get.
struct Ask {
  TresList tres;
  TresList on_one_node;  // Read only by Measure::NodeTres.
  Seconds time_limit = 0;
};

// How much of the rule's measure the job takes; 0 if the rule has no bearing on it.
double need_of(const Rule& rule, const JobTerms& terms, const Ask& ask);
// Whether no state of other jobs could let it pass.
bool is_out_of_reach(const Rule& rule, double need);
double level_of(const Rule& rule, const Books& books, const FairShare& fair_share);

std::string reason_name(const Rule& rule);  // "AssocGrpCpuLimit"
std::string key_name(const Rule& rule);     // "GrpTRES=cpu"

}  // namespace sluice::accounting
