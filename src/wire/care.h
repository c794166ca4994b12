// The contents of the messages about holds, checks, reboots and cures.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/care.h"
#include "model/orders.h"
#include "wire/node_standing.h"

namespace sluice {

// The controller has committed the report with this serial.
struct CareNoted {
  std::uint64_t serial = 0;
};

// Each is answered with a CheckResult.
struct RunChecks {
  std::uint64_t round = 0;  // 0 for periodic runs, which nobody waits for.
  std::vector<CheckCommand> checks;
  std::vector<std::string> holding;  // Those of them that hold the node.
};

// The checks that fail on too many nodes to be believed, and so stop no job. A new link starts with none.
struct DistrustChecks {
  std::vector<std::string> names;
};

// Sent again on each new link. A node obeys each serial once.
struct RebootNode {
  std::uint64_t serial = 0;
  std::vector<CheckCommand> helpers;    // Run first, in turn.
  std::optional<CheckCommand> program;  // Unset if the features need no reboot.
  bool stops_daemon = false;
};

struct CareInstruction {
  std::variant<CareNoted, RunChecks, DistrustChecks, RebootNode> what;
};

struct HoldAsked {
  std::string owner;
  std::string cause;
  std::string reason;
};

struct CheckResult {
  std::string name;
  std::uint64_t round = 0;
  CheckOutcome outcome = CheckOutcome::None;
  std::string message;             // Its last line, or what became of it.
  bool beside_job = false;         // It ran before or after one.
  std::vector<std::string> lines;  // Only of a helper of features.
};

// Unless a reboot is under way, in which case the node's next registration answers.
struct RebootAnswer {
  std::uint64_t serial = 0;
  std::string failure;  // Empty: the features are set, and no reboot was asked for.
  bool may_yet_reboot = false;
};

struct CareNews {
  std::variant<HoldAsked, CheckResult, RebootAnswer> what;
};

// What the name of a CheckCommand starts with if it asks a helper for the node's features.
constexpr std::string_view kHelperPrefix = "helper:";

// scontrol reboot
struct RebootNodes {
  std::string nodes;
  bool asap = false;
  bool force = false;
  NextState next_state = NextState::Same;
  std::string reason;
  std::string action;
};

// These three are the verbs of `sluice health`.
struct HoldNodes {
  std::string nodes;
  std::string owner;
  std::string cause;
  std::string reason;
};

struct LiftHolds {
  std::string nodes;
  std::string owner;
};

struct RunCheck {
  std::string nodes;  // Empty: all that it is for.
  std::string check;
};

struct CheckView {
  Check check;
  std::uint32_t nodes = 0;
  std::uint32_t passing = 0;
  std::uint32_t failing = 0;
  std::uint32_t erring = 0;
  bool distrusted = false;
  Instant next_run = 0;  // By its schedule.
  CheckLog log;
};

struct CareView {
  wire::NodeStanding standing;
  std::string machine;
  NodeCare care;
  std::string outlook;  // What happens next, or what it waits for, in words.
};

namespace wire {

// The checks that a node runs by itself, before and after jobs.
struct NodeChecks {
  std::vector<Check> checks;
  std::uint64_t gpus = 0;
};

struct CareVerb {
  std::variant<RebootNodes, HoldNodes, LiftHolds, RunCheck> what;
};

struct HealthQuery {
  std::string nodes;         // With their histories. Empty: those that need attention, without.
  bool for_metrics = false;  // Then also those that once did.
};

struct HealthListing {
  std::vector<CareView> nodes;
  // The rest is on the first page.
  Instant time = 0;
  std::vector<CheckView> checks;
  std::vector<CureRule> rules;
  std::uint32_t healing = 0;
  std::uint32_t max_healing = 0;
};

}  // namespace wire
}  // namespace sluice
