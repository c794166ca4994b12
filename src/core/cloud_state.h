// What the files of core/cloud.h share, and offer to those of core/power.h.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/cloud.h"
#include "core/power_state.h"

namespace sluice::core {

struct Offer : VmOffer {
  // After a failure.
  Instant rests_until = 0;
  LaunchTrouble trouble = LaunchTrouble::None;
  std::uint32_t most = 0;  // VMs of one launch after a stock-out; of the whole set under a quota.
  std::string message;
};

struct Pool {
  const CloudNodeSet* set = nullptr;
  wire::StoredPool record;
  std::vector<NodeIndex> nodes;  // By position.
  Reserve reserve;
  std::optional<NodeIndex> latest;  // Whose VM booted last, as of the rebuild.
  std::uint32_t powered = 0;
  std::uint32_t vms = 0;  // That exist, or have been asked for.

  std::vector<Offer> offers;  // Empty until it has been inspected.
  Instant inspect_time = 0;
  Instant opens = 0;
  std::uint32_t reserved = kUnlimited;
  std::string trouble;             // That keeps it from being inspected.
  std::string stop_cause;          // Lasts until it is resumed, a reconfigure or a restart.
  std::uint32_t failed_boots = 0;  // Launches in a row.
  std::string last_words;

  std::map<std::uint64_t, std::uint64_t> gathering;  // The launch that takes more nodes, by what they share.
  std::deque<std::uint64_t> unissued;
  std::uint32_t in_flight = 0;
};

struct LiveLaunch {
  VmLaunch record;
  bool issued = false;
  bool cancelled = false;
  bool given_up = false;  // Its nodes do not try again.
  bool failed_boot = false;
  std::uint32_t members = 0;  // Nodes that name it.
  std::uint32_t held = 0;     // VMs that exist, or may.
  std::uint32_t joined = 0;
  std::string near;  // The zone of its job's other nodes.
  std::vector<std::string> foreign;
};

struct Cloud {
  std::shared_ptr<const CloudSettings> settings;
  std::map<std::string, Pool, std::less<>> pools;
  std::map<std::string, std::vector<const Pool*>, std::less<>> pools_of_partition;
  std::map<std::uint64_t, LiveLaunch> launches;
  std::uint64_t last_launch = 0;
  std::vector<std::uint64_t> to_repeat;                      // Those that the last controller left unresolved.
  std::set<std::pair<std::uint64_t, std::string>> removing;  // By launch and name.
  std::set<std::string, std::less<>> doomed;                 // Nodes that have had a Spot notice.
  bool shapes_outdated = true;
  Instant wake_time = 0;

  wire::Spending spending;
  bool spending_unsaved = false;
  bool budget_is_spent = false;

  Survey scope;  // Only ever grows, so that what a set that is gone has left is still looked for.
  Instant survey_time = kForever;
  Instant last_survey = 0;
  std::uint64_t surveys_begun = 0;
  std::uint64_t surveys_done = 0;
  std::vector<Sighting> sightings;
  bool is_digesting = false;
  std::string survey_failure;
  std::string removal_failure;              // The latest since a cleanup began.
  std::vector<wire::OwnedResource> strays;  // Of the last survey.

  std::shared_ptr<const Topology> topology;
  Instant topology_time = kForever;
};

// What the caps for all sets count.
struct CloudTotals {
  std::uint32_t vms = 0;
  Money hourly_cost = 0;
};

inline bool is_static(const NodeTerms& terms) {
  return terms.pool != nullptr && terms.position < terms.pool->set->static_nodes;
}
inline void wake_cloud(Cloud& cloud, Instant time) { cloud.wake_time = std::min(cloud.wake_time, time); }

// In cloud_setup.cpp.
Result<> restore_cloud(State& state, const std::vector<NamedRecord>& stored);
Result<> check_project(const Cloud& cloud, const ClusterConfig& files);
void prepare_cloud(State& state);
void configure_cloud(State& state, ClusterConfig& config);
void save_pool(State& state, const Pool& pool);
void save_launch(State& state, const VmLaunch& launch);
void erase_launch(State& state, const VmLaunch& launch);
void call_cloud(State& state, decltype(CloudCall::what) what);
bool step_cloud(State& state);
void dispatch_cloud(State& state);

// In cloud_pools.cpp.
void take_facts(State& state, SetFacts facts);
// Has its template, its zones and its reservation read anew, and forgets its failures.
void reopen_pool(State& state, Pool& pool);
void stop_pool(State& state, Pool& pool, std::string cause);
// Acts on its times that have come.
void tend_pool(State& state, Pool& pool);
// How many VMs a launch there may ask for, if the set has `present`.
std::uint32_t room_of(const Offer& offer, std::uint32_t present);
Money highest_price(const Pool& pool);
CloudTotals cloud_totals(const State& state);
// The cap that these totals exceed; empty if there is none.
std::string exceeded_cap(const State& state, CloudTotals totals);
void measure_room(State& state, Pool& pool, CloudTotals totals);
void trust_first_vm(State& state, Pool& pool, const Node& node);

// In cloud_spending.cpp.
void accrue_spending(State& state);
void change_rate(State& state, const std::string& set, std::int64_t change);
Money month_cost(const Cloud& cloud, std::string_view set = {});
bool is_beyond_budget(const State& state, const Pool& pool);
// What the job's part of its nodes costs for an hour.
Money price_of(State& state, const JobRecord& job);

// In cloud_launches.cpp.
LiveLaunch* launch_of(const State& state, const Node& node);
const MadeVm* find_made(const VmLaunch& launch, std::string_view name);
// For a node that has no launch: puts it in one that is not yet issued.
void gather(State& state, Node& node);
void issue_launches(State& state, Pool& pool);
void take_outcome(State& state, LaunchOutcome outcome);
void leave_launch(State& state, Node& node);
// Forgets it, unless a node or a call still needs it.
void retire(State& state, std::uint64_t id);

// In cloud_vms.cpp.
VmAddress address_of(const VmLaunch& launch, const Node& node);
// For a node that is starting or stopping.
void attend_vm(State& state, Node& node);
void fail_to_boot(State& state, Node& node);
// For a node that is on. False if its VM turns out to be lost.
bool check_vm(State& state, Node& node);
void welcome_vm(State& state, Node& node);
void forget_vm(State& state, Node& node);
void lose_vm(State& state, Node& node, std::string_view why);
void remove_vm(State& state, VmAddress vm, Parting parting);
void take_removal(State& state, const VmRemoved& removed);

// In cloud_survey.cpp.
void survey_soon(State& state);
void survey_if_due(State& state);
void take_survey(State& state, SurveyResult result);
// Takes one more sighting, if there is any.
bool digest_survey(State& state);
wire::OwnedResource resource_of(const CompanionAddress& companion, std::string state);

// In cloud_topology.cpp.
void add_cloud_topology(State& state, ClusterConfig& config);
void refine_cloud_topology(State& state);

}  // namespace sluice::core
