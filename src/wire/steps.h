// What a connection carries after OpenJob: ToJob from the command, FromJob from the daemon of the job's batch node.
// A command may send its first message right behind OpenJob; a daemon that answers Redirect or Error drops it.
//
// The leader's batch node manages the steps of every component of a heterogeneous job.
//
// A connection serves one step. Whoever created it owns it: if the owner's connection ends as Closed, the step is
// killed, or its wait withdrawn; if as Lost, or if the daemon restarts, the owner has kOwnerGraceSeconds to come back.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/orders.h"
#include "model/step.h"
#include "wire/step_spec.h"

namespace sluice::wire {

constexpr Seconds kOwnerGraceSeconds = 300;

// Answer: Error, or StepStarted after any number of StepWaiting. With the token of a step that runs, or that ended
// while its owner was away, it makes this connection the owner again and repeats StepStarted and any StepEnded.
struct CreateStep {
  std::string token;
  StepSpec spec;
  bool immediate = false;          // Fail with NodesBusy instead of waiting.
  bool resume = false;             // The step had started: if the token is unknown, fail with AlreadyDone.
  bool takes_site_prolog = false;  // If the site has a SrunProlog, the answer is a StepWaiting that names it.
};

// sattach. Answer: StepStarted, and in the end StepEnded; InvalidJobId if no such numbered step runs.
struct AttachStep {
  StepId step = 0;
};

// For the connection's step.
struct SignalStep {
  int signal = 0;
  // The step ends as CANCELLED: `signal` now, and SIGKILL after KillWait.
  bool end = false;
  bool failed = false;  // It ends because a task failed, so a JobKind::Srun job is FAILED and not CANCELLED.
};

// An encoded TaskOrder for the supervisors of these places. It waits behind their launch, and is dropped where the
// route is down or the place has finished.
struct ToPlaces {
  IndexSet places;
  std::string order;
};

// sstat. Answer: StepUsages, for running steps only, the batch step included.
struct ListUsage {
  std::optional<StepId> step;  // Unset: all.
};

// `sluice logs`, where OpenJob::for_output is set. The daemon runs `sluice serve-output` as the caller, with one end of
// a socket pair as its standard input, and splices the other end with this connection.
struct ServeOutput {};

// X11 forwarding. The command that owns the job offers its display, and then gets a frame for each call. It answers
// each on a new connection, which gets the call's `setup`, and is then spliced with the caller's.
struct UseDisplay {
  enum class Role : std::uint8_t { Offer, Call, Answer };
  Role role = Role::Offer;
  std::string setup;  // The X client's byte order and protocol version.
};

using ToJob = std::variant<CreateStep, AttachStep, SignalStep, ToPlaces, ListUsage, ServeOutput, UseDisplay>;

struct StepWaiting {
  std::vector<StepId> holders;  // Running steps that have what it needs.
  // If set, the request is dropped: srun runs this first, and then asks again.
  std::string site_prolog;
  Seconds hook_timeout = 0;
};

struct StepStarted {
  StepLayout layout;
  std::vector<std::string> warnings;
  // The site's defaults for -K and -W.
  bool kill_on_bad_exit = false;
  Seconds wait_time = 0;
  std::string site_epilog;
  Seconds hook_timeout = 0;
};

// An encoded TaskReport.
struct FromPlace {
  std::uint32_t place = 0;
  std::string report;
};

// Messages to or from this place may have been lost, and its route works again.
struct PlaceRestored {
  std::uint32_t place = 0;
};

// Its launch failed, or its supervisor or node died. Unless StepSpec::no_kill is set, the step is being killed.
struct PlaceFailed {
  std::uint32_t place = 0;
  std::string why;
};

// The step is being ended by scancel, by its own time limit, or with its job.
struct StepEnding {
  EndCause cause = EndCause::Cancelled;
  bool whole_job = false;
};

// scontrol notify
struct StepNotice {
  std::string message;
};

// Every place has finished or failed, all their reports have been passed on, and what the step held is free.
struct StepEnded {
  JobState state = JobState::Completed;
  ExitStatus exit;  // The one with the highest shell_status().
};

struct TaskUsage {
  std::string node;
  std::uint32_t rank = 0;
  std::vector<std::uint32_t> pids;
  Usage usage;
  std::uint64_t rss_bytes = 0;
};
struct StepUsage {
  StepId step = 0;
  std::string node_list;
  std::vector<TaskUsage> tasks;
  std::string cpu_frequency;
};
struct StepUsages {
  std::vector<StepUsage> steps;
};

using FromJob = std::variant<Error, StepWaiting, StepStarted, FromPlace, PlaceRestored, PlaceFailed, StepEnding,
                             StepNotice, StepEnded, StepUsages>;

}  // namespace sluice::wire
