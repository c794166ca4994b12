// What the controller and a node tell each other about jobs. Each is safe to repeat.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/commands.h"
#include "model/job.h"
#include "model/step.h"

namespace sluice {

enum class EndCause : std::uint8_t { Finished, Cancelled, TimeLimit, Requeued, NodeFailure, Preempted, Superseded };

// SIGCONT and SIGTERM, then SIGKILL after KillWait. The node answers AttemptEnded, for an unknown attempt too.
struct Terminate {
  AttemptId attempt;
  EndCause cause = EndCause::Finished;
  bool kill_at_once = false;
  // For the Epilog, as far as they are known.
  ExitStatus exit;
  ExitStatus derived_exit;
};

// Sent to the batch node, which passes it on to the nodes of each step.
struct SignalAttempt {
  AttemptId attempt;
  std::optional<int> signal;  // Unset: end the step, as Terminate would.
  SignalScope scope = SignalScope::Steps;
  std::optional<StepId> step;
};

// Sent to every node, and again whenever one registers.
struct SetSuspended {
  AttemptId attempt;
  bool suspended = false;
};

// To the batch node, when a running job's limit, name or nodes change, and again whenever it registers.
struct ReviseAttempt {
  JobPtr job;
};

struct LimitStep {
  AttemptId attempt;
  StepId step = 0;
  Seconds time_limit = 0;
};

// scontrol notify: a line for the job's standard error.
struct NotifyAttempt {
  AttemptId attempt;
  std::string message;
};

// An order that does not follow from a job's record. It is stored, and sent on each new link, until the node answers
// Obeyed. A node obeys none whose serial is not above all before it.
struct NumberedOrder {
  std::uint64_t serial = 0;
  std::variant<SignalAttempt, LimitStep, NotifyAttempt> what;
};

struct Obeyed {
  std::uint64_t serial = 0;
};

// A PowerAction with Location=slurmd. The node adds its name to the command.
struct RunPowerAction {
  std::vector<std::string> command;
  Seconds timeout = 0;
};

// The controller has committed the end of the attempt on this node.
struct ForgetAttempt {
  AttemptId attempt;
};

// A stage of a job's preparation or clean-up on a node (node/stages.h) has failed.
struct StageFailure {
  enum class Then : std::uint8_t { Fail, Requeue, RequeueHeld };

  std::string stage;
  std::string why;           // For the job's SystemComment.
  std::string drain_reason;  // Empty: the node stays in service.
  Then then = Then::Fail;    // What becomes of a batch job that could not be prepared. Any other fails.
};

// The node has prepared an attempt of which JobRecord::preparing is not empty.
struct AttemptPrepared {
  AttemptId attempt;
};

// No process of the attempt is left on this node. From the batch node, unasked, it ends the job.
struct AttemptEnded {
  AttemptId attempt;
  ExitStatus exit;
  Usage usage;
  std::string failure;  // Why the script could not be started.
  Instant end_time = 0;
  // The last states of steps, where the controller has not yet committed them.
  std::vector<StepRecord> steps;
  bool out_of_memory = false;
  bool cancelled = false;    // An srun's own job, when that srun was interrupted or lost.
  std::uint64_t joules = 0;  // While the attempt had this node.
  bool cleaning = false;     // The attempt is over, but the node is not done with it: the final report follows.
  std::optional<StageFailure> unprepared;
  std::vector<StageFailure> unclean;
};

// From the batch node, as steps start and end. It keeps ended ones until StepsCommitted.
struct StepsChanged {
  std::uint64_t serial = 0;
  std::vector<StepRecord> steps;
};

struct StepsCommitted {
  std::uint64_t serial = 0;
};

// About the node itself: its holds, checks and reboots. wire/care.h has the contents.
struct CareInstruction;
struct CareNews;
struct CareOrder {
  std::shared_ptr<const CareInstruction> instruction;
};
struct CareReport {
  std::uint64_t serial = 0;
  std::shared_ptr<const CareNews> news;
};

}  // namespace sluice
