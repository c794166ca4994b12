// What a node daemon and its supervisors say to each other. docs/node.md has the rules for recovery.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/cluster.h"
#include "model/orders.h"
#include "model/plugins.h"
#include "wire/steps.h"

namespace sluice::wire {

// The spool's folder for supervisors: each listens on NAME, and leaves NAME.status if it ends with no daemon to tell.
constexpr std::string_view kSupervisorFolder = "supervisors";
constexpr std::string_view kStatusSuffix = ".status";

// Numbers the steps of a job, of all its components and kinds, from 1.
using RunNumber = std::uint32_t;
constexpr RunNumber kScriptRun = 0;

// What one supervisor runs: a batch script, or a step's tasks on one node.
struct PlaceKey {
  AttemptId attempt;
  RunNumber run = kScriptRun;
  std::uint32_t place = 0;
  auto operator<=>(const PlaceKey&) const = default;
};

struct Identity {
  UserId uid = 0;
  GroupId gid = 0;
  std::vector<GroupId> groups;
  std::string user;
  std::string home;
  std::string shell;
};

// To the spawner, with one descriptor: a new supervisor's listening socket, or a command's standard input.
struct Spawn {
  std::string supervisor;
  Identity user;
  std::vector<std::string> command;
  std::vector<std::string> variables;
};

struct Attendance;

// Comes before a supervisor's first work, and again when it has changed.
struct NodeContext {
  std::string name;
  std::string socket;
  std::string config_path;
  std::string command_path;  // Of `sluice`.
  NodeSettings settings;
  // As steps::CpuMap.
  std::uint32_t cores_per_socket = 0;
  std::uint32_t threads_per_core = 0;
  std::vector<std::uint32_t> os_cpus;
  std::vector<std::uint32_t> numa_nodes;
  std::string confinement;                                      // As in Welcome, with what the node has made of it.
  std::optional<HostPlugins> plugins;                           // Only with a plugstack.
  std::optional<std::shared_ptr<const Attendance>> attendance;  // wire/attendant.h
};

// Where the daemon has made room for a job's processes.
struct Enclosure {
  std::string group;           // The name of its cgroup, if it has one.
  std::string namespace_lock;  // A file that the keeper of its namespaces has locked, if it has any.
};

struct StartWork {
  PlaceKey key;
  Identity user;
  std::string job;  // An encoded ToNode: the Launch, without script and environment.
  std::string script_path;
  std::string environment;  // A script's encoded Environment.
  std::string step;         // A step's encoded StepLaunch.
  Enclosure enclosure;
  std::vector<std::string> variables;  // That the job's stages add.
};

struct StreamOrder {
  std::uint64_t follower = 0;
  std::string order;
};
struct FollowerLeft {
  std::uint64_t follower = 0;
};
struct SignalPlace {
  int signal = 0;
  bool script_only = false;
};
// `signal` now, and SIGKILL after KillWait. Only the first counts, unless a later one has SIGKILL.
struct EndPlace {
  EndCause cause = EndCause::Cancelled;
  int signal = 0;
};
struct SuspendPlace {
  bool suspended = false;
};
// A line for a script's standard error.
struct NoticeForPlace {
  std::string message;
};
struct MeasurePlace {
  std::uint64_t query = 0;
};
using PlaceOrder =
    std::variant<StreamOrder, FollowerLeft, SignalPlace, EndPlace, SuspendPlace, NoticeForPlace, MeasurePlace>;

// The daemon has noted the last outcome, and has no more work.
struct Retire {};
using ToSupervisor = std::variant<NodeContext, StartWork, PlaceOrder, Retire>;

struct StreamReport {
  std::uint64_t follower = 0;
  std::string report;
};
struct PlaceMeasured {
  std::uint64_t query = 0;
  std::vector<TaskUsage> tasks;
};
// No process of the place is left.
struct PlaceOutcome {
  ExitStatus exit;
  Usage usage;
  std::string failure;  // Why it could not start, or how it was lost.
  Instant end_time = 0;
  std::optional<EndCause> ended_by;  // An EndPlace found processes to end.
  Spreads spreads;                   // Of its tasks, in a step that has several.
  std::string out_of_memory;         // The limit and the peak, if a process was killed for its memory.
  bool ends_step = false;            // For that, the step's other places are to be killed too.
  bool unkillable = false;           // Processes are left after all, which SIGKILL does not end.
  bool plugin_fault = false;         // The failure is one that a SPANK plugin lays at the node's door.
  std::string warning;               // For the node's log.
};
// Messages to or from the place may have been lost. Only daemons say this.
struct RouteRestored {};
using PlaceNews = std::variant<StreamReport, PlaceMeasured, PlaceOutcome, RouteRestored>;

// The first message to each daemon but the one that made the supervisor, and the content of its status file.
struct SupervisorStatus {
  std::optional<PlaceKey> last_work;
  std::optional<PlaceOutcome> outcome;  // Unset while that runs.
};
using FromSupervisor = std::variant<SupervisorStatus, PlaceNews>;

}  // namespace sluice::wire
