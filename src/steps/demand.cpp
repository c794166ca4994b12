#include "steps/demand.h"

#include <algorithm>
#include <unordered_map>

#include "base/hostlist.h"
#include "base/text.h"

namespace sluice::steps {
namespace {

constexpr std::uint32_t kNoNode = kUnlimited;

std::uint32_t size_of(const std::vector<std::uint32_t>& nodes) { return static_cast<std::uint32_t>(nodes.size()); }

Needs needs_of(const wire::PartSpec& part, const NodeSettings& settings) {
  const auto& asked = part.resources;
  if (part.sharing == wire::StepSharing::ExternalLauncher) {
    return {.most_tasks = settings.max_tasks_per_node, .overlap = true, .overcommit = true};
  }
  return {.cpus_per_task = std::max(asked.cpus_per_task, 1U),
          .tasks_per_core = asked.tasks_per_core,
          .threads_per_core = asked.threads_per_core,
          .most_tasks = settings.max_tasks_per_node,
          .memory_per_node = asked.memory_per_node.value_or(0),
          .memory_per_cpu = asked.memory_per_cpu.value_or(0),
          .memory_inherited = part.memory_inherited,
          .exact = !part.whole && (part.exact || asked.cpus_per_task != 0),
          .overlap = part.sharing == wire::StepSharing::Overlap,
          .overcommit = asked.overcommit,
          .whole_cores = !settings.cpus_are_threads};
}

// Works out a Demand in stages, each of which builds on the last.
class Reader {
 public:
  Reader(const wire::PartSpec& part, std::span<const JobNode> idle, std::vector<std::string>& warnings)
      : part_(part), asked_(part.resources), idle_(idle), warnings_(warnings) {}

  Result<Demand> read(const JobRecord& job, const NodeSettings& settings) {
    const auto distribution = parse_distribution(asked_.distribution);
    if (!distribution) return fail(format("Invalid distribution: {}", printable(asked_.distribution)));
    demand_.distribution = *distribution;
    if (!demand_.distribution.pack) demand_.distribution.pack = settings.pack_nodes;
    demand_.needs = needs_of(part_, settings);
    SLUICE_TRY(read_gres(job));
    SLUICE_TRY(find_candidates());
    if (demand_.distribution.nodes == NodeSpread::Arbitrary && !listed_.empty()) {
      SLUICE_TRY(follow_list());
    } else {
      SLUICE_TRY(count_nodes());
      SLUICE_TRY(count_tasks());
    }
    return std::move(demand_);
  }

 private:
  bool nodes_given() const { return asked_.min_nodes != 0 && !part_.nodes_inherited; }

  Result<> read_gres(const JobRecord& job) {
    const bool takes_all = part_.sharing == wire::StepSharing::ExternalLauncher;
    auto gres = gres_needs_of(takes_all ? Resources{} : asked_, job);
    SLUICE_TRY(gres);
    if (gres->asks.empty() && gres->all_of.empty()) return {};
    demand_.needs.exact |= gres->cpus_per_gpu != 0 && !part_.whole;
    demand_.needs.gres = std::make_shared<const GresNeeds>(std::move(*gres));
    return {};
  }

  std::span<const GresAsk> gres_asks() const {
    return demand_.needs.gres ? std::span(demand_.needs.gres->asks) : std::span<const GresAsk>();
  }

  // Unset unless the step's GPUs imply a number.
  std::optional<std::uint64_t> tasks_by_gres() const {
    for (const auto& ask : gres_asks()) {
      const auto total = ask.per_job != 0 ? ask.per_job : ask.per_node * demand_.max_nodes;
      if (total != 0 && ask.tasks_per_unit != 0) return total * ask.tasks_per_unit;
      if (ask.per_job != 0 && ask.per_task != 0) return ask.per_job / ask.per_task;
    }
    return std::nullopt;
  }

  // kNoNode for a name that the job does not have.
  Result<std::vector<std::uint32_t>> positions(const std::string& list) const {
    std::vector<std::uint32_t> found;
    if (list.empty()) return found;
    const auto names = expand_hostlist(list);
    if (!names) return fail(names.error());
    std::unordered_map<std::string_view, std::uint32_t> by_name;
    for (std::uint32_t node = 0; node < idle_.size(); ++node) by_name.emplace(idle_[node].share->node, node);
    for (const auto& name : *names) found.push_back(by_name.contains(name) ? by_name[name] : kNoNode);
    return found;
  }

  Result<std::vector<bool>> allowed_nodes() const {
    std::vector<bool> allowed(idle_.size(), true);
    const auto excluded = positions(asked_.excluded_nodes);
    if (!excluded) return fail(excluded.error());
    for (const auto node : *excluded) {
      if (node != kNoNode) allowed[node] = false;
    }
    if (part_.relative) {
      const std::uint64_t count = nodes_given() ? asked_.min_nodes : 1;
      if (*part_.relative + count > idle_.size()) {
        return fail(format("--relative and --nodes option incompatible with count of allocated nodes ({}+{}>{})",
                           *part_.relative, count, idle_.size()));
      }
      std::fill_n(allowed.begin(), *part_.relative, false);
    }
    if (asked_.constraint.empty()) return allowed;
    if (asked_.constraint.find_first_of("&,|*[(") != std::string::npos) {
      return fail(ErrorCode::InvalidFeature, "a step's --constraint is the name of one feature");
    }
    for (std::size_t node = 0; node < idle_.size(); ++node) {
      if (std::ranges::count(idle_[node].facts->features, asked_.constraint) == 0) allowed[node] = false;
    }
    if (std::ranges::count(allowed, true) == 0) return fail(ErrorCode::InvalidFeature);
    return allowed;
  }

  Result<> find_candidates() {
    auto allowed = allowed_nodes();
    if (!allowed) return fail(allowed.error());
    auto listed = positions(asked_.required_nodes);
    if (!listed) return fail(listed.error());
    listed_ = std::move(*listed);
    if (std::ranges::any_of(listed_, [&](auto node) { return node == kNoNode || !(*allowed)[node]; })) {
      return fail(ErrorCode::NodeConfigUnavailable);
    }
    const auto add = [&](std::uint32_t node) {
      if ((*allowed)[node]) demand_.candidates.push_back(node);
      (*allowed)[node] = false;
    };
    std::ranges::for_each(listed_, add);
    demand_.required = size_of(demand_.candidates);
    for (std::uint32_t node = 0; node < idle_.size(); ++node) add(node);
    if (demand_.candidates.empty()) return fail("Hostlist is empty!  Can't run job.");
    return {};
  }

  Result<> follow_list() {
    if (asked_.tasks > listed_.size() && !part_.tasks_inherited) {
      return fail(format("Too few hosts are listed for an arbitrary distribution of {} tasks", asked_.tasks));
    }
    if (asked_.tasks != 0 && !part_.tasks_inherited) listed_.resize(asked_.tasks);
    demand_.tasks = size_of(listed_);
    demand_.node_of_task = std::move(listed_);
    return {};
  }

  Result<> count_nodes() {
    const auto candidates = size_of(demand_.candidates);
    if (nodes_given()) {
      if (asked_.min_nodes > candidates) {
        return fail(format("Only allocated {} nodes asked for {}", candidates, asked_.min_nodes));
      }
      demand_.min_nodes = asked_.min_nodes;
      demand_.max_nodes = std::clamp(asked_.max_nodes, asked_.min_nodes, candidates);
      if (demand_.required > demand_.max_nodes) {
        warnings_.push_back(format("the node list has more nodes than --nodes permits ({} > {}); using its first ones",
                                   demand_.required, demand_.max_nodes));
      }
    } else if (demand_.required != 0) {
      // The list names nodes to include; the job's own count of nodes still holds.
      demand_.min_nodes = demand_.max_nodes = std::clamp(asked_.min_nodes, demand_.required, candidates);
    } else {
      // A node that is too small for one task is left out, where nobody asked for it.
      const auto fitting = static_cast<std::uint32_t>(std::ranges::count_if(
          demand_.candidates, [&](auto node) { return NodeRoom(idle_[node], demand_.needs).most_tasks() != 0; }));
      // If all are, none is left out, so that the refusal names what they lack.
      demand_.min_nodes =
          std::min(fitting == 0 ? candidates : fitting, asked_.min_nodes == 0 ? kUnlimited : asked_.min_nodes);
      for (const auto& ask : gres_asks()) {
        if (ask.per_job != 0) demand_.min_nodes = std::min<std::uint64_t>(demand_.min_nodes, ask.per_job);
      }
      demand_.max_nodes = demand_.min_nodes;
    }
    return {};
  }

  // Whether the job's own count of tasks has been overtaken by what this step says of nodes.
  bool tasks_are_stale() const {
    if (!part_.tasks_inherited) return false;
    const bool nodes_chosen = nodes_given() || demand_.required != 0 || size_of(demand_.candidates) < idle_.size();
    return (nodes_chosen && asked_.tasks_per_node != 0) || (nodes_given() && asked_.tasks < asked_.min_nodes);
  }

  std::uint64_t implied_tasks() const {
    if (asked_.tasks_per_node != 0) return std::uint64_t{asked_.tasks_per_node} * demand_.max_nodes;
    if (asked_.cpus_per_task == 0 || demand_.needs.overcommit) return demand_.max_nodes;
    std::uint64_t tasks = 0;
    for (const auto node : std::span(demand_.candidates).first(demand_.max_nodes)) {
      tasks += NodeRoom(idle_[node], demand_.needs).comfortable_tasks();
    }
    return std::max<std::uint64_t>(tasks, demand_.max_nodes);
  }

  Result<> count_tasks() {
    std::uint64_t tasks = asked_.tasks;
    if (const auto by_gres = tasks_by_gres(); by_gres && (tasks == 0 || part_.tasks_inherited)) {
      tasks = *by_gres;
    } else if (tasks == 0 || tasks_are_stale()) {
      tasks = implied_tasks();
    } else if (part_.tasks_inherited && part_.nodes_inherited && asked_.min_nodes > idle_.size()) {
      tasks = 0;  // The job has lost nodes since its variables were set.
      for (const auto& node : idle_) tasks += std::max(node.share->tasks, 1U);
    }
    if (tasks >= kUnlimited) return fail(ErrorCode::BadTaskCount);
    demand_.tasks = static_cast<std::uint32_t>(tasks);
    if (demand_.tasks < demand_.min_nodes && (asked_.min_nodes != 0 || demand_.required != 0)) {
      warnings_.push_back(
          format("can't run {0} processes on {1} nodes, setting nnodes to {0}", tasks, demand_.min_nodes));
    }
    demand_.min_nodes = std::min(demand_.min_nodes, demand_.tasks);
    demand_.max_nodes = std::min(demand_.max_nodes, demand_.tasks);
    demand_.required = std::min(demand_.required, demand_.max_nodes);
    if (asked_.tasks_per_node == 0) return {};
    if (tasks <= std::uint64_t{asked_.tasks_per_node} * demand_.max_nodes) {
      demand_.needs.most_tasks = std::min(demand_.needs.most_tasks, asked_.tasks_per_node);
    } else {
      warnings_.push_back(format(
          "can't honor --ntasks-per-node set to {} which doesn't match the requested tasks {} with the maximum number "
          "of requested nodes {}. Ignoring --ntasks-per-node.",
          asked_.tasks_per_node, tasks, demand_.max_nodes));
    }
    return {};
  }

  const wire::PartSpec& part_;
  const Resources& asked_;
  std::span<const JobNode> idle_;
  std::vector<std::string>& warnings_;
  std::vector<std::uint32_t> listed_;  // -w, in its order and with its repeats.
  Demand demand_;
};

}  // namespace

Result<Demand> read_demand(const wire::PartSpec& part, const JobRecord& job, std::span<const JobNode> idle,
                           const NodeSettings& settings, std::vector<std::string>& warnings) {
  return Reader(part, idle, warnings).read(job, settings);
}

}  // namespace sluice::steps
