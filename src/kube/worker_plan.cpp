#include "kube/worker_plan.h"

#include <algorithm>

namespace sluice::kube {
namespace {

// A pod stays guarded this long after its last job, so that short jobs do not cost two writes each.
constexpr Milliseconds kBusyLinger = 2000;
// A pod that runs and has not reached the controller for so long has lost its certificate or its way.
constexpr Milliseconds kStuck = 600'000;
constexpr Seconds kNotReadySeconds = 900;
constexpr std::size_t kAlwaysBelieved = 2;

struct Worker {
  std::string name;
  const SetTerms* set = nullptr;  // Null if it is beyond its set's replicas.
  const NodeFacts* node = nullptr;
  const Pod* pod = nullptr;
  bool may_update = false;

  bool is_powered() const { return node->power == PowerStage::On || node->power == PowerStage::Starting; }
  bool runs() const { return pod != nullptr && pod->phase == Pod::Phase::Running && !pod->is_terminating; }
  bool is_available() const { return runs() && node->is_responding; }
  bool is_outdated() const { return set != nullptr && pod != nullptr && pod->revision != set->revision; }
  bool awaits_cure() const { return pod != nullptr && node->cure != 0 && pod->cure != node->cure; }
};

class Planner {
 public:
  explicit Planner(const WorkerView& view)
      : view_(view),
        policy_(view.blueprint.spec()["hosts"]),
        conditions_(policy_["maintenanceConditions"].texts()),
        is_stopped_(view.blueprint.is_stopped()),
        replaces_(!view.replacer.empty() && policy_["replacement"].or_else("None") != "None") {}

  WorkerPlan plan() {
    gather();
    if (replaces_) plan_hosts();
    grant_updates();
    for (const auto& worker : workers_) attend(worker);
    plan_.to_start.insert(plan_.to_start.end(), unhurried_.begin(), unhurried_.end());
    return std::move(plan_);
  }

 private:
  SetCounts& counts_of(const std::string& worker) { return plan_.counts[std::string(set_of(worker))]; }
  const Host* host_of(const Worker& worker) const {
    return worker.pod != nullptr ? find_in(view_.hosts, worker.pod->host) : nullptr;
  }
  void wake_at(Milliseconds time) { plan_.wake_time = std::min(plan_.wake_time, time); }

  void gather() {
    std::map<std::string, const SetTerms*> names;
    for (const auto& [name, set] : view_.sets) {
      plan_.counts[name];
      for (std::int64_t ordinal = 0; ordinal < set.replicas; ++ordinal)
        names.emplace(format("{}-{}", name, ordinal), &set);
    }
    for (const auto& [name, node] : view_.nodes) {
      if (node.is_ours) names.try_emplace(name);
    }
    for (const auto& [name, pod] : view_.pods) {
      if (pod.role == "worker") names.try_emplace(name);
    }
    for (const auto& [name, set] : names) gather({name, set, find_in(view_.nodes, name), find_in(view_.pods, name)});
  }

  void gather(Worker worker) {
    auto& counts = counts_of(worker.name);
    const auto* pod = worker.pod;
    const auto* own_set = find_in(view_.sets, set_of(worker.name));
    counts.pods += pod != nullptr ? 1 : 0;
    counts.leaving += worker.set == nullptr ? 1 : 0;
    if (own_set != nullptr && own_set->is_faulty) return;
    if ((worker.node != nullptr && !worker.node->is_ours) || (pod != nullptr && pod->role != "worker")) {
      counts.conflict = format("the name {} belongs to a node or pod that is not of this set", worker.name);
    } else if (worker.node != nullptr) {
      workers_.push_back(std::move(worker));
    } else if (worker.set != nullptr) {
      ++counts.undefined;
      define(plan_.to_create, worker.name, worker.set->keys, topology_at(host_of(worker)));
    } else if (pod != nullptr && !pod->is_terminating) {
      plan_.to_destroy.push_back(worker.name);
    }
  }

  const std::string& topology_at(const Host* host) {
    const auto [known, is_new] = topologies_.try_emplace(host);
    if (is_new) known->second = topology_of(view_.blueprint, host);
    return known->second;
  }

  static void define(auto& definitions, const std::string& name, NodeKeys keys, const std::string& topology) {
    if (!topology.empty()) keys.push_back({"Topology", topology});
    auto& definition = definitions[definition_text(keys)];
    definition.keys = std::move(keys);
    definition.nodes.push_back(name);
  }

  bool is_exempt(const Host& host) const {
    const auto labels = policy_["exemptLabels"].members();
    if (labels.empty()) return false;
    const auto own = Json::parse(host.labels).value_or(Json());
    return std::ranges::any_of(labels, [&](const auto& label) { return own[label.first] == label.second; });
  }

  std::string maintenance_of(const Host& host) const {
    const auto found = std::ranges::find_first_of(host.conditions, conditions_);
    return found == host.conditions.end() || is_exempt(host) ? "" : *found;
  }

  // Cures are capped by the controller, so they always get their host.
  void plan_hosts() {
    std::map<std::string, bool> used;  // Whether a worker there may still run.
    for (const auto& worker : workers_) {
      const auto* host = host_of(worker);
      if (host == nullptr) continue;
      used[worker.pod->host] |= !worker.pod->is_terminating || host->unready_since == 0 || worker.node->is_busy;
      if (worker.awaits_cure() && host->replacer.empty() && !is_exempt(*host))
        plan_.to_flag.emplace(worker.pod->host, worker.node->cure_reason);
    }
    auto room = policy_["maxReplacing"].number(1) - std::ssize(plan_.to_flag);
    std::size_t unready = 0;
    for (const auto& [name, host] : view_.hosts) {
      unready += host.unready_since != 0 ? 1 : 0;
      if (host.replacer != view_.replacer) continue;
      --room;
      const auto* may_run = find_in(used, name);
      if (policy_["replacement"] == "Delete" && (may_run == nullptr || !*may_run) && !has_frozen_worker(name))
        plan_.to_delete.push_back(name);
    }
    // Then the fault is more likely the network's or the control plane's.
    const bool are_many_unready = unready > std::max(kAlwaysBelieved, view_.hosts.size() / 4);
    for (const auto& [name, may_run] : used) {
      const auto& host = view_.hosts.at(name);
      const auto reason = host.replacer.empty() ? reason_to_replace(host, are_many_unready) : "";
      if (!reason.empty() && room > 0 && plan_.to_flag.emplace(name, reason).second) --room;
    }
  }

  // One that is not among workers_, so that nothing is known of its jobs.
  bool has_frozen_worker(const std::string& host) const {
    return std::ranges::any_of(view_.pods, [&](const auto& entry) {
      return entry.second.host == host && entry.second.role == "worker" &&
             !std::ranges::binary_search(workers_, entry.first, {}, &Worker::name);
    });
  }

  std::string reason_to_replace(const Host& host, bool are_many_unready) {
    if (const auto condition = maintenance_of(host); !condition.empty())
      return format("it has the condition {}", condition);
    if (host.unready_since == 0 || are_many_unready || is_exempt(host)) return {};
    const Seconds left = host.unready_since + policy_["notReadySeconds"].number(kNotReadySeconds) - view_.wall_time;
    if (left <= 0) return "it is not ready";
    wake_at(view_.now + 1000 * left);
    return {};
  }

  // Idle workers go first. One that does not work anyway needs no turn.
  void grant_updates() {
    std::map<const SetTerms*, std::int64_t> unavailable;
    std::vector<Worker*> waiting;
    for (auto& worker : workers_) {
      if (worker.set == nullptr || !worker.is_powered()) continue;
      const bool is_updating = worker.node->own_hold == kUpdateReason;
      if (is_updating || !worker.is_available()) ++unavailable[worker.set];
      if (!worker.is_outdated()) continue;
      const bool is_broken = !worker.node->is_responding && (!worker.pod->is_ready || worker.node->is_down);
      worker.may_update = is_updating || is_broken;
      if (!worker.may_update && worker.is_available()) waiting.push_back(&worker);
    }
    std::ranges::stable_partition(waiting, [](const Worker* worker) { return !worker->node->is_busy; });
    for (auto* worker : waiting) worker->may_update = unavailable[worker->set]++ < worker->set->max_unavailable;
  }

  // Why the pod must go.
  std::string_view reason_to_retire(const Worker& worker) {
    const auto* host = host_of(worker);
    if (worker.set == nullptr) return "it is being scaled in";
    if (is_stopped_) return "the cluster is stopped for maintenance";
    if (worker.pod == nullptr) return {};
    if (!worker.is_powered()) return "it is powered down";
    if (worker.may_update) return kUpdateReason;
    if (worker.awaits_cure()) return "it is being replaced";
    if (host != nullptr && !view_.replacer.empty() && host->replacer == view_.replacer)
      return "its host is being replaced";
    if (worker.pod->is_terminating || worker.pod->phase == Pod::Phase::Ended) return "its pod is going away";
    if (!worker.runs() || worker.node->is_responding) return {};
    if (view_.now >= worker.node->silent_since + kStuck) return "its pod does not reach the controller";
    wake_at(worker.node->silent_since + kStuck);
    return {};
  }

  std::string reason_to_hold(const Worker& worker, std::string_view retirement) {
    const auto& node = *worker.node;
    const bool is_lasting = worker.set == nullptr || is_stopped_;
    // Powering down closes a node by itself, and is no outage.
    const bool is_closed = node.power == PowerStage::Stopping || worker.pod == nullptr || worker.pod->is_terminating;
    if (!is_lasting && !worker.is_powered() && is_closed) return {};
    if (!retirement.empty()) return std::string(retirement);
    if (const auto* host = view_.replacer.empty() ? nullptr : host_of(worker)) {
      if (const auto condition = maintenance_of(*host); !condition.empty())
        return format("its host has the condition {}", condition);
      if (host->is_cordoned) return "its host is cordoned";
    }
    return node.power == PowerStage::On && !worker.is_available() ? node.own_hold : "";
  }

  void attend(const Worker& worker) {
    const auto& [name, set, node, pod, may_update] = worker;
    const auto retirement = reason_to_retire(worker);
    const auto hold = reason_to_hold(worker, retirement);
    if (hold != node->own_hold) (hold.empty() ? plan_.to_lift : plan_.to_hold[hold]).push_back(name);
    const bool is_closed = (!hold.empty() && !node->own_hold.empty()) || node->power == PowerStage::Stopping;
    const bool is_wanted = set != nullptr && !is_stopped_ && worker.is_powered();
    if (set != nullptr) follow_definition(worker);
    if (node->needs_resume && !node->is_drained && hold.empty() && (pod == nullptr || !node->is_down))
      plan_.to_resume.push_back(name);
    if (pod == nullptr) {
      if (set == nullptr && is_closed && !node->is_busy) plan_.to_forget.push_back(name);
      if (is_wanted) (node->is_busy ? plan_.to_start : unhurried_).push_back(name);
    } else if (!pod->is_terminating) {
      const bool may_go = !retirement.empty() && is_closed && !node->is_busy && !plan_.to_flag.contains(pod->host);
      if (pod->phase == Pod::Phase::Ended) {
        plan_.to_discard.push_back(name);
      } else if (may_go) {
        plan_.to_destroy.push_back(name);
      } else if (const auto state = state_of(worker); state != pod->state) {
        plan_.to_label.emplace(name, state);
      }
    }
    auto& counts = counts_of(name);
    counts.wanted += is_wanted ? 1 : 0;
    counts.ready += is_wanted && worker.is_available() && !node->is_gated ? 1 : 0;
    counts.updated += is_wanted && pod != nullptr && !worker.is_outdated() ? 1 : 0;
    counts.outdated += worker.is_outdated() ? 1 : 0;
    counts.gated += is_wanted && node->is_gated ? 1 : 0;
  }

  // A pod keeps the resources that it was made with, and a fixed node its place until its next pod has a host.
  void follow_definition(const Worker& worker) {
    const auto& node = *worker.node;
    const auto* host = host_of(worker);
    const auto& keys = worker.is_outdated() ? node.keys : worker.set->keys;
    const auto& found = topology_at(host);
    const bool stays = host == nullptr && node.power == PowerStage::On && !found.empty() && !node.topology.empty();
    const auto& topology = stays ? node.topology : found;
    if (keys != node.keys || topology != node.topology) define(plan_.to_redefine, worker.name, keys, topology);
  }

  std::string state_of(const Worker& worker) {
    const auto& node = *worker.node;
    if (node.is_busy) return "busy";
    if (worker.pod->state == "busy" && view_.now < node.idle_since + kBusyLinger) {
      wake_at(node.idle_since + kBusyLinger);
      return "busy";
    }
    if (node.is_down) return "down";
    // A restart of the controller should not relabel every pod.
    if (!node.is_responding) return worker.pod->state == "busy" ? "idle" : worker.pod->state;
    return node.is_drained ? "drained" : "idle";
  }

  const WorkerView& view_;
  Json policy_;
  Texts conditions_;
  bool is_stopped_;
  bool replaces_;
  std::vector<Worker> workers_;  // By name.
  std::map<const Host*, std::string> topologies_;
  Texts unhurried_;
  WorkerPlan plan_;
};

}  // namespace

WorkerPlan plan_workers(const WorkerView& view) { return Planner(view).plan(); }

std::string_view set_of(std::string_view worker) { return worker.substr(0, worker.rfind('-')); }

}  // namespace sluice::kube
