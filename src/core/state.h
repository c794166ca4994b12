// The controller's state. The functions of this folder are all that change it; they do no I/O and read no clock.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "accounting/directory.h"
#include "base/text.h"
#include "core/effects.h"
#include "core/job_table.h"
#include "core/reservation_table.h"
#include "model/batch.h"
#include "model/cluster.h"
#include "model/node.h"
#include "scheduler/multifactor.h"
#include "scheduler/scheduler.h"

namespace sluice {
struct NodeCare;
}

namespace sluice::core {

// Who asks. Every interface makes one of these, and the core alone decides what it may do.
struct Actor {
  Owner identity;
  std::vector<std::string> groups;
  bool admin = false;
  // Root on a compute node where it has no job: it may read, and drain or resume only this node.
  std::string confined_to_node;
  bool appointed = false;  // An administrator only by AdminLevel.
  bool is_operator = false;
  const accounting::Directory* directory = nullptr;  // Set if it may be a coordinator.

  bool is_superuser() const { return admin && !appointed; }
  bool operates() const { return admin || is_operator; }
  bool owns(const JobRecord& job) const { return identity.uid == job.owner.uid && confined_to_node.empty(); }
  bool coordinates(std::string_view account) const {
    return directory != nullptr && directory->coordinates(identity.user, account);
  }
  bool oversees(const JobRecord& job) const { return operates() || coordinates(job.spec->account); }
  bool may_change(const JobRecord& job) const { return owns(job) || oversees(job); }
  // To read its script and environment.
  bool may_enter(const JobRecord& job) const { return admin || owns(job); }
  // To run steps in it.
  bool may_act_as_owner(const JobRecord& job) const { return is_superuser() || owns(job); }
};

struct Node {
  NodeRecord record;
  NodeHealth health;
  std::set<JobKey> jobs;  // Those that run here or have processes left here.
  // Attempts that it must be rid of before it takes work.
  std::set<AttemptId> superseded;
  bool connected = false;
  bool invalid_registration = false;
  Instant heard_time = 0;
  Instant wake_time = 0;
  Instant daemon_start_time = 0;
  Instant last_busy_time = 0;
  std::string version;
  std::vector<NumberedOrder> unconfirmed;  // By serial.
  std::size_t announced = 0;               // A hash of its state as the event stream last told it.
  std::shared_ptr<NodeCare> care;          // Null until it has had a hold, a check or a reboot: core/care.h.
};

// While a copy of one is alive, the activity that it stands for waits.
using Pause = std::shared_ptr<const bool>;

struct Hooks;
struct BufferBook;
struct Policy;
struct Power;
struct Cloud;
class Roster;
struct Activity;
struct Clusters;
struct Healing;

struct State {
  Instant now = 0;
  bool trust_configured_hardware = false;

  // The files' configuration with scontrol's partition edits, and then with what is known of each node.
  ClusterConfig site;
  std::shared_ptr<const ClusterConfig> config;
  bool config_outdated = false;
  PartitionEdits partition_edits;
  std::unique_ptr<scheduler::Scheduler> scheduler;
  std::unique_ptr<const scheduler::Multifactor> multifactor;

  accounting::Directory directory;
  std::shared_ptr<Policy> policy;      // Usage, limits and fair share: core/policy.h.
  std::shared_ptr<Activity> activity;  // What is counted and announced: core/activity.h.
  std::shared_ptr<Healing> healing;    // What checks and cures share across nodes: core/care.h.
  std::shared_ptr<Power> power;        // Null unless nodes can be powered up and down: core/power_state.h.
  std::shared_ptr<Cloud> cloud;        // Null without a CloudProvider: core/cloud_state.h.
  Counters counters;
  JobTable jobs;
  std::unordered_map<JobKey, std::map<StepId, StepRecord>> running_steps;
  std::vector<Node> nodes;                                         // By NodeIndex.
  std::map<std::pair<EventKind, std::string>, Event> open_events;  // By kind and name.
  ReservationTable reservations;
  std::shared_ptr<Roster> roster;       // Joined hosts and their tokens: core/roster.h.
  std::shared_ptr<Hooks> hooks;         // Site programs, triggers and crontabs: core/hooks.h.
  std::uint32_t orders_numbered = 0;    // In this epoch.
  std::shared_ptr<Clusters> clusters;   // Other clusters, and the federation: core/clusters.h.
  std::shared_ptr<BufferBook> buffers;  // Null until a job has one: core/buffers.h.

  std::deque<JobKey> to_review;
  std::set<std::pair<Instant, JobKey>> job_timers;
  std::set<std::pair<Instant, NodeIndex>> node_timers;
  struct {
    NodeIndex next = 0;
    Instant until = kForever;
    Pause starting;
  } returning_nodes;
  Pause starting = std::make_shared<bool>();
  Pause forgetting = std::make_shared<bool>();

  Batch batch;
  Effects effects;

  template <class... Args>
  void note(fmt::format_string<Args...> pattern, Args&&... args) {
    effects.log.push_back(format(pattern, std::forward<Args>(args)...));
  }
  Node* find_node(std::string_view name) {
    const auto index = sluice::find_node(*config, name);
    return index ? &nodes[*index] : nullptr;
  }
  NodeIndex index_of(const Node& node) const { return static_cast<NodeIndex>(&node - nodes.data()); }
};

inline bool is_paused(const Pause& pause) { return pause.use_count() > 1; }

// Gives the record a spec of its own, changed by `edit`.
template <class Edit>
void edit_spec(JobRecord& job, Edit edit) {
  auto spec = std::make_shared<JobSpec>(*job.spec);
  edit(*spec);
  job.spec = std::move(spec);
}

}  // namespace sluice::core
