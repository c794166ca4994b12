#include "kube/workers.h"

#include <algorithm>

#include "base/hostlist.h"
#include "base/time.h"
#include "kube/members.h"
#include "kube/pod_templates.h"
#include "log/log.h"

namespace sluice::kube {
namespace {

// A suspended job's end frees a node with no event.
constexpr Milliseconds kConfirmInterval = 2000;
// So few that the controller's word is still fresh at the last.
constexpr std::size_t kMaxDestroyedAtOnce = 50;

using Request = std::function<wire::RequestBody(const std::string& nodes)>;

wire::RequestBody care(wire::CareVerb verb) {
  return wire::CareForNodes{std::make_shared<wire::CareVerb>(std::move(verb))};
}

std::string subject_of(const std::string& worker, std::string_view verb) {
  return format("set {} {}", set_of(worker), verb);
}

class Keeper {
 public:
  Keeper(World& world, bool looks_after_hosts)
      : world_(world),
        replacer_(looks_after_hosts ? format("{}/{}", world.api.space(), world.blueprint.cluster.name) : "") {}

  AllCounts keep() {
    read_sets();
    auto plan = plan_workers({world_.blueprint, sets_, world_.census.nodes(), world_.pods.items(), world_.hosts.items(),
                              replacer_, now_ms(), wall_clock()});
    world_.wake_at(plan.wake_time);
    guard_and_start(plan);
    change_nodes(plan);
    destroy(plan);
    change_hosts(plan);
    return std::move(plan.counts);
  }

 private:
  void read_sets() {
    for (const auto& set : world_.blueprint.sets) {
      const auto keys = node_keys(world_.blueprint, set);
      if (!keys) world_.attempt(format("set {} definition", set.name), [&] { return keys; });
      const auto& pattern = patterns_[set.name] = worker_template(world_.blueprint, set);
      sets_[set.name] = {set.spec["replicas"].number(), set.spec["maxUnavailable"].number(1), pattern.digest(),
                         keys.value_or(NodeKeys()), !keys};
    }
  }

  // Budgets follow the labels, so a busy pod's comes before all else but the pods that jobs wait for.
  void guard_and_start(const WorkerPlan& plan) {
    for (const bool is_urgent : {true, false}) {
      for (const auto& name : plan.to_start) {
        const auto& node = world_.census.nodes().at(name);
        const auto start = [&] { return start_pod(world_, patterns_.at(std::string(set_of(name))), name, node.cure); };
        if (node.is_busy == is_urgent) world_.write(subject_of(name, "pods"), start);
      }
      for (const auto& [name, state] : plan.to_label) {
        if ((state == "busy") == is_urgent)
          world_.write(subject_of(name, "labels"), [&] { return label(name, state); });
      }
    }
  }

  Result<> label(const std::string& name, const std::string& state) {
    const auto patched =
        world_.api.patch(kPods, name, shape(R"({"metadata": {"labels": {$1: $2}}})", {kStateLabel, state}));
    if (patched) world_.pods.note(*patched);
    return patched || failed_with(patched, kAbsent) ? Result<>() : fail(patched.error());
  }

  // One request for all. If that is refused, one node must not hold up the rest.
  bool order(const std::string& subject, Texts nodes, const Request& request) {
    if (nodes.empty()) return false;
    std::ranges::sort(nodes, host_name_less);
    return world_.attempt.run(subject, [&]() -> Result<> {
      const auto list = fold_hostlist(nodes);
      const auto outcome = world_.controller.exchange(request(list));
      if (outcome) log::info("{}: {}", subject, list);
      for (std::size_t next = 0; !outcome && nodes.size() > 1 && next < std::min(nodes.size(), kMaxDestroyedAtOnce);
           ++next)
        std::ignore = world_.controller.exchange(request(nodes[next]));
      world_.census.doubt(nodes);
      world_.wake_at(0);
      return outcome ? Result<>() : fail(describe(outcome.error()));
    });
  }

  void define(const std::map<std::string, WorkerPlan::Definition>& definitions, bool exist) {
    for (const auto& [text, definition] : definitions) {
      auto keys = definition.keys;
      if (exist) keys.push_back({"Redefine", "yes"});
      order(subject_of(definition.nodes.front(), exist ? "redefine" : "create"), definition.nodes,
            [&](const std::string& nodes) { return UpdateNodes{nodes, keys, NodeVerb::Create}; });
    }
  }

  void change_nodes(const WorkerPlan& plan) {
    const std::string owner(kHoldOwner);
    define(plan.to_create, false);
    define(plan.to_redefine, true);
    order("nodes resume", plan.to_resume,
          [](const std::string& nodes) { return UpdateNodes{nodes, {{"State", "RESUME"}}}; });
    for (const auto& [reason, held] : plan.to_hold) {
      order(format("nodes hold, since {}", reason), held,
            [&, &reason = reason](const std::string& nodes) { return care({HoldNodes{nodes, owner, "", reason}}); });
    }
    order("nodes lift", plan.to_lift, [&](const std::string& nodes) { return care({LiftHolds{nodes, owner}}); });
    if (order("nodes delete", plan.to_forget,
              [](const std::string& nodes) { return UpdateNodes{nodes, {}, NodeVerb::Delete}; })) {
      revoke(plan.to_forget);
    }
  }

  // Their keys have gone with their pods, so this only tidies `sluice hosts`.
  void revoke(const Texts& nodes) {
    const std::set gone(nodes.begin(), nodes.end());
    Texts hosts;
    for (const auto& view : world_.controller.ask<RosterList>(ListRoster{}).value_or(RosterList()).hosts) {
      if (!view.host.revoked && gone.contains(view.host.name)) hosts.push_back(view.host.name);
    }
    order("nodes revoke", hosts, [](const std::string& names) { return ChangeRoster{RosterVerb::Revoke, names}; });
  }

  void destroy(const WorkerPlan& plan) {
    for (const auto& name : plan.to_discard)
      world_.write(subject_of(name, "delete"), [&] { return delete_pod(world_, name); });
    if (plan.to_destroy.empty()) return;
    world_.wake_at(now_ms() + kConfirmInterval);
    world_.attempt.run("nodes confirm", [&]() -> Result<> {
      auto vacant = confirm_vacant(world_.controller, plan.to_destroy);
      if (!vacant) return fail(vacant.error());
      vacant->resize(std::min(vacant->size(), kMaxDestroyedAtOnce));
      for (const auto& name : *vacant) SLUICE_TRY(delete_pod(world_, name));
      return {};
    });
  }

  void change_hosts(const WorkerPlan& plan) {
    for (const auto& [name, reason] : plan.to_flag) {
      world_.attempt("hosts flag " + name, [&, &name = name, &reason = reason] {
        const auto flag = shape(R"({"metadata": {"annotations": {$1: $2, $3: $4}}, "spec": {"unschedulable": true}})",
                                {kReplacerNote, replacer_, kReplaceReasonNote, reason});
        auto patched = world_.api.patch(kHosts, name, flag);
        if (patched) log::info("cordoned host {} for replacement: {}", name, reason);
        if (patched) world_.hosts.note(*patched);
        return patched;
      });
    }
    for (const auto& name : plan.to_delete) {
      if (!world_.attempt("hosts delete " + name,
                          [&] { return world_.api.remove(kHosts, name, world_.hosts.find(name)->uid); }))
        continue;
      log::info("deleted host {}", name);
      world_.hosts.forget(name);
    }
  }

  World& world_;
  std::string replacer_;
  std::map<std::string, SetTerms, std::less<>> sets_;
  std::map<std::string, Json> patterns_;
};

}  // namespace

AllCounts keep_workers(World& world, bool looks_after_hosts) { return Keeper(world, looks_after_hosts).keep(); }

}  // namespace sluice::kube
