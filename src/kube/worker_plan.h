// What to do about workers and their hosts, from what Kubernetes and the controller say. It does no I/O.
//
// A pod that may have work is destroyed in three steps: the operator holds its node, the controller says that the node
// is held and empty, and only then the pod is deleted. The hold stays until the next pod has registered.
#pragma once

#include <limits>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/poller.h"
#include "kube/blueprint.h"
#include "kube/config_files.h"
#include "model/node.h"

namespace sluice::kube {

constexpr std::string_view kHoldOwner = "kubernetes";
constexpr std::string_view kUpdateReason = "its pod is being updated";
constexpr Milliseconds kNever = std::numeric_limits<Milliseconds>::max();

// The controller's word on a node.
struct NodeFacts {
  bool is_ours = false;
  NodeKeys keys;  // Without its names and Topology.
  std::string topology;
  PowerStage power = PowerStage::On;
  bool is_responding = false;
  bool is_busy = false;
  bool is_down = false;
  bool is_drained = false;
  bool is_gated = false;
  bool needs_resume = false;  // It is new, or its pod did not come in time.
  std::string own_hold;       // The reason of the operator's.
  Instant cure = 0;           // When the cure `replace` began, while it lasts.
  std::string cure_reason;
  // On the operator's clock.
  Milliseconds idle_since = 0;
  Milliseconds silent_since = 0;
};
using Nodes = std::map<std::string, NodeFacts, std::less<>>;

struct SetTerms {
  std::int64_t replicas = 0;
  std::int64_t max_unavailable = 1;
  std::string revision;
  NodeKeys keys;
  bool is_faulty = false;  // Its workers are left as they are.
};

struct WorkerView {
  const Blueprint& blueprint;
  const std::map<std::string, SetTerms, std::less<>>& sets;
  const Nodes& nodes;
  const Pods& pods;
  const Hosts& hosts;
  std::string replacer;  // What this cluster writes on the hosts that it replaces. Empty if hosts are not looked after.
  Milliseconds now = 0;
  Instant wall_time = 0;
};

struct SetCounts {
  std::int64_t wanted = 0;  // Pods.
  std::int64_t pods = 0;
  std::int64_t ready = 0;
  std::int64_t updated = 0;
  std::int64_t outdated = 0;
  std::int64_t gated = 0;
  std::int64_t leaving = 0;  // Nodes beyond `replicas`.
  std::int64_t undefined = 0;
  std::string conflict;
};

struct WorkerPlan {
  struct Definition {
    NodeKeys keys;
    Texts nodes;
  };

  // Of nodes. The first three are by their definition, and by the reason.
  std::map<std::string, Definition> to_create;
  std::map<std::string, Definition> to_redefine;
  std::map<std::string, Texts> to_hold;
  Texts to_lift;
  Texts to_resume;
  Texts to_forget;
  // Of pods.
  Texts to_start;    // Those that a job waits for come first.
  Texts to_destroy;  // Once the controller has confirmed it.
  Texts to_discard;  // Their containers have ended.
  TextMap to_label;
  // Of hosts.
  TextMap to_flag;
  Texts to_delete;

  std::map<std::string, SetCounts, std::less<>> counts;
  Milliseconds wake_time = kNever;
};

WorkerPlan plan_workers(const WorkerView& view);
// "gpu" for "gpu-3".
std::string_view set_of(std::string_view worker);

}  // namespace sluice::kube
