// A site's checks, cures and reboots as plain records, whether they come from its files or from an operator.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.h"

namespace sluice {

// So many nodes, or so many in a hundred.
struct NodeQuantity {
  std::uint32_t number = 0;
  bool is_percentage = false;

  std::size_t of(std::size_t nodes) const { return is_percentage ? nodes * number / 100 : number; }
};

// What a node runs for a check.
struct CheckCommand {
  std::string name;
  std::string program;
  std::string script;  // Given to bash, if there is no program.
  std::vector<std::string> arguments;
  std::vector<std::string> variables;  // NAME=value
  Seconds timeout = 60;
};

struct Occasions {
  bool before_job = false;
  bool after_job = false;
  bool periodic = false;
  bool start = false;  // Of the node's daemon.
  bool boot = false;
  bool join = false;  // Once for each machine.
};

// In which a node gets periodic runs.
struct CheckedStates {
  bool idle = true;
  bool drained = true;  // And idle.
  bool mixed = true;
  bool allocated = true;
};

enum class CheckKind : std::uint8_t { Passive, Active };
enum class Reaction : std::uint8_t { Drain, Comment, None };

struct Check {
  CheckCommand command;
  CheckKind kind = CheckKind::Passive;
  Occasions when;
  // It is for the nodes that match all three.
  std::string nodes;
  std::string constraint;
  std::vector<std::string> platforms;  // "8xH100", "4xGPU" or "CPU".
  Reaction reaction = Reaction::Drain;
  std::string cause;
  std::optional<NodeQuantity> max_failing;
  bool suspended = false;
  // Of a passive one.
  Seconds interval = 120;
  bool staggered = false;
  CheckedStates states;
  std::uint32_t failures = 1;  // Of periodic runs in a row, before it reacts.
  bool skips_cpu_jobs = false;
  bool skips_partial_gpu_jobs = false;
  // Of an active one.
  std::string schedule;  // As in a crontab.
  std::vector<std::string> after;
  bool gates = false;
  bool once = false;  // One job for the cluster, not one for each node.
  std::uint32_t nodes_per_job = 1;
  std::uint32_t max_jobs = kUnlimited;
  std::string partition;
  std::string output;
  std::uint32_t keep_passed = 3;
  std::uint32_t keep_failed = 16;

  const std::string& name() const { return command.name; }
};

enum class Cure : std::uint8_t { Drain, Check, Reboot, Replace, Return };

struct CureRule {
  std::string cause;
  std::string reason;       // A drain made with scontrol has this cause if its reason starts so.
  std::vector<Cure> cures;  // Each is tried when the one before has not helped.
  Seconds wait = 120;
  bool requeues_jobs = false;
  Seconds memory = 86'400;  // A fault that is back on a machine so soon was not cured.
};

// A line of helpers.conf.
struct FeatureHelper {
  std::vector<std::string> nodes;  // Sorted as plain strings. Empty: all.
  std::vector<std::string> features;
  std::string program;
  bool rebootless = false;

  bool serves(const std::string& node) const { return nodes.empty() || std::ranges::binary_search(nodes, node); }
};

struct FeatureSettings {
  bool enabled = false;
  std::vector<FeatureHelper> helpers;
  std::vector<std::vector<std::string>> rivals;  // MutuallyExclusive
  std::vector<std::string> allowed_users;        // Empty: all.
  Seconds boot_time = 300;
  Seconds exec_time = 10;
  Seconds delay_boot = 0;
};

struct HealthSettings {
  std::vector<Check> checks;  // Each comes after those that it depends on.
  std::vector<CureRule> rules;
  NodeQuantity max_healing{10, true};
  NodeQuantity max_failing{25, true};
  std::string exempt_nodes;  // From cures.
  std::string replace_program;
  Seconds replace_timeout = 1800;
  Check program;  // What the HealthCheck keys say, until it joins `checks`.
  std::string reboot_program;
  bool reboots_from_controller = false;
  bool stops_daemon_on_reboot = false;
  FeatureSettings features;
  // Who owns the jobs of active checks: the controller's user.
  UserId job_uid = 0;
  GroupId job_gid = 0;
  std::string job_user = "root";

  const Check* find_check(std::string_view name) const;
  const CureRule* find_rule(std::string_view cause) const;
};

constexpr std::string_view kHealthCheckProgram = "HealthCheckProgram";
constexpr std::string_view kSilenceCause = "not-responding";
// `sluiced node --rebooted` leaves it for the node daemon.
constexpr const char* kRebootedVariable = "SLUICE_REBOOTED";
constexpr std::string_view kCheckPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

const HealthSettings& health_of(const ClusterConfig& config);
// Gives `config` a copy of its own to change.
HealthSettings& edit_health(ClusterConfig& config);

std::string_view cure_name(Cure cure);
// Unset if it is no platform.
std::optional<bool> is_platform(std::string_view platform, const std::vector<Gres>& gres);
// By NodeIndex.
std::vector<bool> nodes_of(const ClusterConfig& config, const Check& check);

}  // namespace sluice
