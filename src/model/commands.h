// The changes that commands ask of the controller.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/job.h"
#include "model/queries.h"

namespace sluice {

struct Submit {
  std::vector<JobSpec> components;  // More than one: a heterogeneous job.
  std::string script;
  Environment environment;
  bool test_only = false;
  bool immediate = false;   // Fail with NodesBusy unless it starts at once.
  std::string fingerprint;  // Comes back in the answer, so that a retry can tell whether it asked for the same.
};

enum class SignalScope : std::uint8_t {
  Steps,  // Every step but the batch script.
  Batch,  // The script's shell alone.
  Full,   // The script, its children and every step.
};

// scancel
struct Cancel {
  JobFilter filter;
  std::optional<int> signal;  // Unset: end the jobs or steps.
  SignalScope scope = SignalScope::Steps;
  bool cron = false;
  std::string sibling;  // If set, the jobs only lose their copies on that cluster.
  bool hurry = false;   // Tear down burst buffers without staging out.
};

enum class JobVerb : std::uint8_t {
  Hold,
  UserHold,
  Release,
  Requeue,
  RequeueHold,
  RequeueSpecialExit,
  Suspend,
  Resume,
  Top,
  Notify,
};

struct ControlJobs {
  JobVerb verb = JobVerb::Hold;
  JobFilter filter;  // By id or by name.
  bool only_incomplete = false;
  std::string message;
};

struct UpdateJobs {
  JobFilter filter;
  std::vector<Setting> changes;  // As model/job_update.h normalises them.
};

struct UpdateStep {
  JobRef step;
  Seconds time_limit = 0;
};

enum class NodeVerb : std::uint8_t { Update, Create, Delete, ExcludeFromSuspend };

struct UpdateNodes {
  std::string nodes;
  std::vector<Setting> changes;      // State, Reason, ResumeAfter, Comment, Extra, Weight, AvailableFeatures, ...
  NodeVerb verb = NodeVerb::Update;  // To create, the changes are the keys of a NodeName line.
};

enum class PartitionVerb : std::uint8_t { Update, Create, Delete };

struct EditPartition {
  PartitionVerb verb = PartitionVerb::Update;
  std::string name;
  std::vector<Setting> changes;  // slurm.conf's keys; "Nodes+" and "Nodes-" add and remove.
};

// The srun or salloc that made an allocation is done with it.
struct ReleaseAllocation {
  JobId job = 0;
  ExitStatus exit;
  bool cancelled = false;
};

// What became of one job that a command named or matched. Successes are left out, except for Cancel.
struct JobOutcome {
  std::string job;  // As users write it.
  std::optional<Error> error;
};

}  // namespace sluice
