// What keeps a node from work and what is being done about it. All of it is stored, so its timers outlast a restart.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"
#include "model/health.h"

namespace sluice {

// Of a check's last words, and of a reason that a node gives.
constexpr std::size_t kMaxCheckMessageBytes = 300;

// One drain. A node is drained while it has any, and has at most one for each owner.
struct NodeHold {
  std::string owner;  // Who alone lifts it, but for administrators: "admin", "prolog", "check:gpu-health".
  std::string cause;  // Picks the cure.
  std::string reason;
  std::string user;
  UserId uid = 0;
  Instant since = 0;
  std::string machine;  // That had the fault. Empty if the hold is for whatever machine has the node's name.
};

// Error: the check could not judge the node.
enum class CheckOutcome : std::uint8_t { None, Passed, Failed, Error, Skipped, Cancelled };

// What one check last found on a node's present machine.
struct Finding {
  std::string check;
  CheckOutcome outcome = CheckOutcome::None;
  std::string message;
  Instant since = 0;  // The first run with this outcome.
  Instant time = 0;
  std::uint32_t failures = 0;  // In a row.
  // Of an active check.
  Instant due = 0;       // Since when a run is wanted; 0 if none is.
  bool insists = false;  // It runs whoever holds the node.
  bool alone = false;    // Beside nodes that are known to be sound.
};

enum class CareEventKind : std::uint8_t { Held, Lifted, Check, Cure, Reboot, Machine };

struct CareEvent {
  Instant time = 0;
  CareEventKind kind = CareEventKind::Held;
  std::string text;
};

enum class NextState : std::uint8_t { Same, Resume, Down, Undrain };

// NodeRecord::reboot has its stage.
struct Reboot {
  NextState next_state = NextState::Same;
  std::string reason;
  std::string user;
  UserId uid = 0;
  std::string action;  // A PowerAction, instead of RebootProgram.
  std::vector<std::string> features;
  bool for_job = false;
  bool for_cure = false;
  Instant deadline = 0;  // Once it is issued.
  std::uint64_t serial = 0;
};

// A job that waits for the node to boot as it asks.
struct BootingJob {
  AttemptId attempt;
  std::vector<std::string> features;
  bool must_reboot = false;
  bool has_rebooted = false;
};

enum class CureStage : std::uint8_t { Waiting, Emptying, Acting, Verifying, GivenUp };

struct Treatment {
  std::string owner;  // Of the hold that it is for.
  std::string cause;
  std::string machine;
  std::uint32_t step = 0;  // Into CureRule::cures.
  Cure cure = Cure::Drain;
  CureStage stage = CureStage::Waiting;
  Instant since = 0;        // Of this stage.
  std::string incarnation;  // The node's, before the cure.
};

// A fault that seemed cured.
struct PastFault {
  std::string cause;
  std::string machine;
  std::uint32_t next_step = 0;
  Instant time = 0;
};

struct NodeCare {
  std::vector<NodeHold> holds;  // Oldest first.
  std::vector<Finding> findings;
  std::vector<CareEvent> history;  // The latest, oldest first.
  std::optional<Reboot> reboot;
  std::optional<BootingJob> booting_job;
  std::optional<Treatment> treatment;
  std::vector<PastFault> past_faults;
  // The node takes no work until these checks have answered this round.
  std::vector<std::string> awaited;
  std::uint64_t round = 0;
  Instant round_deadline = 0;
  Instant daemon_start_time = 0;  // Of the daemon whose start has been checked.
  Instant last_periodic = 0;
  // Since the node was defined.
  std::uint32_t holds_put = 0;
  std::uint32_t cures_tried = 0;
  std::uint32_t cures_worked = 0;
};

// One job of an active check.
struct CheckRun {
  JobKey key = JobKey::None;
  JobId job = 0;
  std::string nodes;
  std::vector<std::string> subjects;  // Those that it judges. Any others only keep them company.
  Instant submit_time = 0;
  Instant end_time = 0;
  CheckOutcome outcome = CheckOutcome::None;  // None while it lasts.
  std::string message;
};

struct CheckLog {
  Instant scheduled_until = 0;
  std::vector<CheckRun> running;
  std::vector<CheckRun> ended;  // Oldest first.
};

// 77 and 99 are as in Automake's tests; 126 and 127 are the shell's "cannot run".
CheckOutcome outcome_of_exit(std::uint32_t code);
std::string_view outcome_name(CheckOutcome outcome);
std::string_view event_kind_name(CareEventKind kind);
std::string_view stage_name(CureStage stage);

}  // namespace sluice
