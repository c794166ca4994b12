// What the files on holds, checks, reboots and cures share. The rest of the core uses core/care.h and core/holds.h.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/care.h"
#include "core/holds.h"
#include "wire/care.h"

namespace sluice::core {

constexpr std::string_view kRebootOwner = "reboot";
constexpr std::string_view kCheckOwner = "check:";  // And the check's name.
constexpr std::string_view kGateOwner = "gate:";
// How often a wait on other nodes is looked at again.
constexpr Seconds kCarePause = 5;
// So few failing nodes say nothing about the check, however small the cluster.
constexpr std::size_t kAlwaysBelieved = 2;
constexpr std::size_t kMaxHolds = 100;

struct CheckStanding {
  std::vector<bool> applies;  // By NodeIndex.
  std::uint32_t nodes = 0;
  std::uint32_t failing = 0;
};

struct Healing {
  bool checks_nodes = false;  // The site has checks or helpers, so every node that registers gets a NodeCare.
  std::map<std::string, CheckStanding, std::less<>> standings;  // For each check.
  std::map<std::string, CheckLog, std::less<>> logs;            // For each active one.
  std::map<std::string, std::uint32_t, std::less<>> holds_by_cause;
  std::set<NodeIndex> treated;  // Those that count against MaxHealing.
  std::vector<bool> exempt;
  std::set<std::pair<Instant, NodeIndex>> timers;
  std::vector<Instant> wake_times;  // By NodeIndex.
  Instant jobs_wake_time = kForever;
  Instant jobs_rest_until = 0;
  std::set<std::string> unsaved_nodes;
  std::set<std::string> unsaved_logs;
};

// care.cpp
NodeCare& care_of(Node& node);
// After a change to node.care or node.record.
void save_care(State& state, Node& node);
// Adds to the node's history and to the log. The caller saves it.
void remember(State& state, Node& node, CareEventKind kind, std::string text);
void send_care(State& state, const Node& node, CareInstruction instruction);
// Its daemon answers, and it is neither off nor rebooting.
bool is_up(const Node& node);
// A percentage is never fewer than `least`.
std::size_t count_of(NodeQuantity quantity, std::size_t nodes, std::size_t least);
// A node's words, fit for one line of a listing.
std::string one_line(std::string_view text);

// holds.cpp
const NodeHold* find_hold(const Node& node, std::string_view owner);
// With a drain that slurm.conf made.
std::vector<NodeHold> holds_of(const Node& node);
// The same, for a change to them.
std::vector<NodeHold>& adopt_drain(State& state, Node& node);
// The check that owns the hold, if one does.
const Check* check_behind(const State& state, std::string_view owner);
// Sets the node's drain and reason. Returns whether they changed.
bool follow_holds(State& state, Node& node);
// Lifts those of a former machine, and those whose check is gone.
void lift_outdated_holds(State& state, Node& node);

// checks.cpp
std::string owner_for(const Check& check, std::string_view kind = kCheckOwner);
bool applies(const State& state, const Check& check, const Node& node);
bool is_distrusted(const State& state, const Check& check);
const Finding* find_finding(const Node& node, std::string_view check);
Finding& finding_of(Node& node, const std::string& check);
// Notes the result, and reacts as the check says.
void judge(State& state, Node& node, const Check& check, const CheckResult& result);
void forget_findings(State& state, Node& node);
void order_checks(State& state, const Node& node, std::uint64_t round, std::vector<CheckCommand> commands);
// Keeps work from the node until its passive checks have run. `also` is run whatever its occasions.
void begin_round(State& state, Node& node, bool booted, const Check* also = nullptr);
void greet_with_checks(State& state, Node& node, bool booted);
void take_result(State& state, Node& node, const CheckResult& result);
// Each review that returns a time wants to be called again then.
Instant review_checks(State& state, Node& node);

// check_jobs.cpp
Instant review_check_jobs(State& state);

// check_dues.cpp
bool is_in_service(const Node& node);
bool may_visit(const Node& node, bool insists);
bool is_due(const Node& node, const Check& check);
void want_run(State& state, Node& node, const Check& check, bool insists);
void want_runs(State& state, const Check& check, bool insists);
void gate_newcomer(State& state, Node& node, bool joined, bool booted);
void review_due_runs(State& state, Node& node);
Instant next_scheduled_run(const Check& check, const CheckLog& log);

// check_launch.cpp: submits the job, and starts it at once if the scheduler cannot since its nodes are held.
Result<JobPtr> launch_check(State& state, const Check& check, const PartitionConfig& partition,
                            const std::vector<NodeIndex>& nodes);

// cures.cpp
Instant review_cure(State& state, Node& node);
bool takes_slot(const Treatment& treatment);
std::size_t max_healing(const State& state);
// Before which a waiting cure does not begin.
Instant cure_time(const State& state, const Node& node);
// What else keeps a waiting cure from beginning, in words; empty if nothing does.
std::string cure_obstacle(const State& state, const Node& node);

// reboot.cpp
Instant review_reboot(State& state, Node& node);
void request_reboot(State& state, Node& node, Reboot reboot);
void drop_reboot(State& state, Node& node);
void greet_after_reboot(State& state, Node& node, bool booted);
void take_answer(State& state, Node& node, const RebootAnswer& answer);
Seconds reboot_timeout(const State& state, const Node& node);
std::string reboot_reason(const Node& node);

// booting_jobs.cpp
void review_booting_job(State& state, Node& node);
std::vector<CheckCommand> feature_queries(const State& state, const Node& node);
void take_features(State& state, Node& node, const CheckResult& result);

}  // namespace sluice::core
