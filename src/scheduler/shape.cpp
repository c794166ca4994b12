#include "scheduler/shape.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "base/hostlist.h"
#include "base/text.h"
#include "model/changeable_features.h"
#include "scheduler/node_fit.h"
#include "scheduler/share_fit.h"
#include "scheduler/terms.h"

namespace sluice::scheduler {
namespace {

// Bounds the product of a bracketed --constraint and a bracketed --prefer.
constexpr std::size_t kMaxAlternatives = 4096;

bool has_layout(const NodeType& type, const Resources& asked) {
  return type.sockets >= asked.sockets_per_node && type.cores_per_socket >= asked.cores_per_socket &&
         type.threads_per_core >= asked.threads_per_core;
}

// With `as_sets`, one that names a changeable feature becomes a choice among the ways to meet it.
Result<Constraint> read_constraint(const Inventory& inventory, std::string_view text, ErrorCode code,
                                   bool as_sets = false) {
  auto constraint = parse_constraint(text);
  if (!constraint) return fail(code, constraint.error().detail);
  const bool may_be_unknown =
      code == ErrorCode::InvalidPrefer && inventory.config().scheduling.allow_unknown_preferences;
  for (const auto& name : constraint->names) {
    if (!may_be_unknown && !inventory.has_feature(name)) return fail(code);
  }
  if (!as_sets) return constraint;
  const auto sets = feature_sets(health_of(inventory.config()).features, *constraint);
  if (!sets) return fail(code, sets.error().detail);
  if (!sets->empty()) constraint->every_node = {};
  for (const auto& set : *sets) {
    auto& all = constraint->one_of.emplace_back();
    for (const auto& name : set) all.terms.push_back({name});
  }
  return constraint;
}

Result<std::vector<Position>> read_nodes(const Inventory& inventory, std::string_view list) {
  if (list.empty()) return {};
  auto nodes = resolve_nodes(inventory.config(), list);
  if (!nodes) return fail(ErrorCode::InvalidNodeName);
  for (auto& node : *nodes) node = inventory.position(node);
  std::ranges::sort(*nodes);
  return nodes;
}

// With -m arbitrary, the list names a node once for each of its tasks.
Result<std::vector<RequiredNode>> read_task_hosts(const Inventory& inventory, std::string_view list) {
  const auto names = expand_hostlist(list);
  if (!names || names->empty()) return fail(ErrorCode::InvalidNodeName, "-m arbitrary needs a list of nodes");
  std::map<Position, std::uint32_t> tasks;
  for (const auto& name : *names) {
    const auto node = find_node(inventory.config(), name);
    if (!node) return fail(ErrorCode::InvalidNodeName);
    ++tasks[inventory.position(*node)];
  }
  std::vector<RequiredNode> required;
  required.reserve(tasks.size());
  for (const auto& [node, count] : tasks) required.push_back({node, count});
  return required;
}

NodeRule rule_of(const ClusterConfig& config, const Choice& choice, const Distribution& distribution) {
  const auto& settings = config.scheduling;
  const auto& asked = choice.resources;
  NodeRule rule{.cpus_per_task = std::max(asked.cpus_per_task, 1U),
                .tasks_per_socket = asked.tasks_per_socket,
                .tasks_per_core = asked.tasks_per_core == 0 && settings.one_task_per_core ? 1 : asked.tasks_per_core,
                .threads_per_core = asked.threads_per_core,
                .min_cpus = asked.min_cpus_per_node,
                .consumable = consumable_of(config, *choice.partition),
                .memory_basis = memory_basis_of(asked),
                .overcommit = asked.overcommit,
                .fill_sockets_in_turn = distribution.sockets == CpuSpread::Default
                                            ? settings.fill_sockets_in_turn
                                            : distribution.sockets == CpuSpread::Block};
  rule.whole_node = asked.sharing == Sharing::Exclusive || keeps_leaves(*choice.partition, asked) ||
                    choice.partition->over_subscribe == OverSubscribe::Exclusive ||
                    settings.consumable == Consumable::Node;
  if (specializes(config, asked)) {
    rule.whole_node = true;
    rule.specialized_cores = asked.specialized_cores;
    rule.specialized_threads = asked.specialized_threads;
  }
  if (asked.tasks_per_node > 0) rule.most_tasks = asked.tasks_per_node;
  if (asked.tasks == 0) {
    const auto by_socket =
        std::min<std::uint64_t>(std::uint64_t{asked.tasks_per_socket} * asked.sockets_per_node, kUnlimited);
    rule.least_tasks = asked.tasks_per_node > 0 ? asked.tasks_per_node : std::max<std::uint32_t>(by_socket, 1);
  }
  return rule;
}

// `least` is what the job's node list and feature counts call for.
void bound_nodes(Extent& extent, const Choice& choice, std::uint32_t least) {
  const auto& asked = choice.resources;
  auto low = std::max({least, asked.min_nodes, 1U});
  if (extent.tasks > 0 && asked.tasks_per_node > 0) low = std::max(low, divide_up(extent.tasks, asked.tasks_per_node));
  const bool open_ended = extent.tasks > 0 || extent.pooled.front() > 0 || asked.spread;
  auto high = asked.max_nodes > 0 ? asked.max_nodes : open_ended ? kUnlimited : low;
  for (const auto total : extent.pooled) high = total > 0 ? std::min(high, total) : high;
  if (extent.tasks > 0) high = std::min(high, std::max(extent.tasks, low));
  // A request wholly outside the partition's limits is the core's to hold back, and must not look impossible.
  if (choice.partition->min_nodes <= high) low = std::max(low, choice.partition->min_nodes);
  if (choice.partition->max_nodes >= low) high = std::min(high, choice.partition->max_nodes);
  extent.min_nodes = low;
  extent.max_nodes = high;
  extent.node_counts = asked.node_counts;
  extent.widest = (asked.max_nodes > 0 || asked.spread) && !asked.use_min_nodes;
}

class Compiler {
 public:
  Compiler(const Inventory& inventory, const Choice& choice)
      : inventory_(inventory), choice_(choice), asked_(choice.resources) {}

  Result<Shape> compile() && {
    auto gres = gres_rule_of(inventory_.config(), asked_);
    SLUICE_TRY(gres);
    shape_.gres = std::move(*gres);
    SLUICE_TRY(refuse_unknown());
    auto terms = compile_terms(inventory_.config(), asked_);
    SLUICE_TRY(terms);
    shape_.terms = std::move(*terms);
    const auto distribution = parse_distribution(asked_.distribution).value_or(Distribution{});
    const auto& settings = inventory_.config().scheduling;
    shape_.manners = manners_of(inventory_, *choice_.partition, asked_);
    shape_.rule = rule_of(inventory_.config(), choice_, distribution);
    shape_.extent = {.tasks = asked_.tasks / shape_.gres.tasks_per_bundle,
                     .pooled = shape_.gres.totals(),
                     .contiguous = asked_.contiguous,
                     .spread = asked_.spread,
                     .pack = distribution.pack.value_or(settings.pack_nodes) && !asked_.spread,
                     .least_loaded = settings.least_loaded || choice_.partition->least_loaded,
                     .plane_size = std::max(distribution.plane_size, 1U)};
    const auto constraint = read_constraint(inventory_, asked_.constraint, ErrorCode::InvalidFeature, true);
    SLUICE_TRY(constraint);
    SLUICE_TRY(read_lists(distribution, *constraint));
    SLUICE_TRY(read_topology());
    SLUICE_TRY(read_preference(*constraint));
    add_alternatives(*constraint, Constraint{});
    add_reboots(*constraint);
    SLUICE_TRY(read_batch_constraint());
    shape_.part_of_partition = part_of_partition();
    return std::move(shape_);
  }

 private:
  Result<> refuse_unknown() const {
    if ((asked_.specialized_cores || asked_.specialized_threads) && !specializes(inventory_.config(), asked_)) {
      return fail(ErrorCode::Disabled, "--core-spec and --thread-spec need AllowSpecResourcesUsage=YES");
    }
    return {};
  }

  Result<> read_lists(const Distribution& distribution, const Constraint& constraint) {
    auto listed = read_nodes(inventory_, asked_.required_nodes);
    SLUICE_TRY(listed);
    auto excluded = read_nodes(inventory_, asked_.excluded_nodes);
    SLUICE_TRY(excluded);
    excluded_ = std::move(*excluded);
    auto& extent = shape_.extent;
    if (distribution.nodes == NodeSpread::Arbitrary) {
      if (asked_.tasks_per_gpu > 1) return fail(ErrorCode::InvalidGres, "-m arbitrary excludes --ntasks-per-gpu");
      auto hosts = read_task_hosts(inventory_, asked_.required_nodes);
      SLUICE_TRY(hosts);
      extent.required = std::move(*hosts);
      extent.tasks = 0;
      for (const auto& host : extent.required) extent.tasks += host.tasks;
      if (asked_.tasks > 0 && asked_.tasks != extent.tasks) return fail(ErrorCode::BadTaskCount);
    } else if (listed->size() <= std::min(asked_.max_nodes > 0 ? asked_.max_nodes : kUnlimited,
                                          asked_.tasks > 0 ? asked_.tasks : kUnlimited)) {
      for (const auto node : *listed) extent.required.push_back({node, 0});
    }
    for (const auto& required : extent.required) {
      if (std::ranges::binary_search(excluded_, required.node)) return fail(ErrorCode::InvalidNodeName);
    }
    std::uint64_t counted = 0;
    for (const auto& quota : constraint.quotas) counted += quota.nodes;
    bound_nodes(extent, choice_, std::clamp<std::uint64_t>(counted, extent.required.size(), kUnlimited));
    if (distribution.nodes == NodeSpread::Arbitrary) extent.min_nodes = extent.max_nodes = extent.required.size();
    // A list of more nodes than the job can have is a pool to choose from.
    if (listed->size() >= extent.max_nodes || extent.required.empty()) pool_ = std::move(*listed);
    return {};
  }

  Result<> read_topology() {
    auto& extent = shape_.extent;
    const auto* fabric = inventory_.fabric(shape_.manners.partition);
    if (fabric == nullptr) return {};
    if (keeps_leaves(*choice_.partition, asked_)) shape_.fence = fabric;
    extent.fabric = fabric;
    extent.switches = asked_.switches;
    if (fabric->has_blocks()) return read_segments();
    if (asked_.segment > 0) return fail(ErrorCode::NotSupported, "--segment needs a topology of blocks");
    const bool optional = inventory_.config().scheduling.topology_optional || asked_.spread;
    if ((optional && asked_.switches == 0) || asked_.contiguous) extent.fabric = nullptr;
    return {};
  }

  Result<> read_segments() {
    auto& extent = shape_.extent;
    if (asked_.contiguous) return fail(ErrorCode::NotSupported, "--contiguous does not go with a topology of blocks");
    const auto size = asked_.segment;
    if (size == 0 || extent.max_nodes <= size) return {};
    std::vector<std::uint32_t> counts;
    for (std::size_t count = size; count <= std::min<std::size_t>(extent.max_nodes, inventory_.size()); count += size) {
      const bool listed = extent.node_counts.empty() || std::ranges::binary_search(extent.node_counts, count);
      if (count >= extent.min_nodes && listed) counts.push_back(count);
    }
    if (counts.empty()) return fail(ErrorCode::InvalidNodeCount, "the number of nodes must be a multiple of --segment");
    extent.min_nodes = counts.front();
    extent.max_nodes = counts.back();
    extent.node_counts = std::move(counts);
    extent.segment = size;
    extent.spread_segments = asked_.spread_segments;
    extent.consolidate_segments = asked_.consolidate_segments;
    return {};
  }

  Result<> read_preference(const Constraint& constraint) {
    if (asked_.prefer.empty()) return {};
    const auto preference = read_constraint(inventory_, asked_.prefer, ErrorCode::InvalidPrefer);
    SLUICE_TRY(preference);
    if (constraint.one_of.size() * preference->one_of.size() > kMaxAlternatives) {
      return fail(ErrorCode::InvalidPrefer,
                  format("--prefer and --constraint may combine in at most {} ways", kMaxAlternatives));
    }
    add_alternatives(constraint, *preference);
    return {};
  }

  Result<> read_batch_constraint() {
    if (asked_.batch_constraint.empty()) return {};
    auto batch = read_constraint(inventory_, asked_.batch_constraint, ErrorCode::InvalidFeature);
    SLUICE_TRY(batch);
    if (!batch->one_of.empty() || !batch->quotas.empty()) {
      return fail(ErrorCode::InvalidFeature, "--batch takes neither counts nor brackets");
    }
    shape_.batch_node = std::make_shared<const FeatureTest>(std::move(batch->every_node));
    return {};
  }

  double part_of_partition() const {
    if (shape_.alternatives.empty()) return 0;
    double all_cpus = 0;
    double all_gpus = 0;
    for (const auto& [span, features, active] : inventory_.kinds(shape_.manners.partition)) {
      all_cpus += static_cast<double>(span.end - span.first) * span.type->usable_cpus;
      all_gpus += static_cast<double>(span.end - span.first) * span.type->gpus;
    }
    const double nodes = shape_.extent.min_nodes;
    const double tasks = asked_.overcommit ? 0 : asked_.tasks;
    double gpus = 0;
    for (const auto& ask : shape_.gres.asks) {
      if (ask.name != kGpu) continue;
      gpus += std::max({static_cast<double>(ask.per_job), nodes * static_cast<double>(ask.on_node(1)),
                        tasks * static_cast<double>(ask.per_task)});
    }
    const auto on_node = NodeFit(shape_.rule, *shape_.alternatives.back().nodes.spans.front().type, 0).least_cpus();
    const auto cpus = std::max({nodes * on_node, tasks * shape_.rule.cpus_per_task, gpus * shape_.gres.cpus_per_gpu});
    return std::max(cpus / all_cpus / shape_.manners.jobs_per_cpu, gpus / std::max(all_gpus, 1.0));
  }

  NodeRanges nodes_passing(std::initializer_list<const FeatureTest*> tests, bool by_reboot = false) const {
    NodeRanges nodes;
    for (const auto& kind : inventory_.kinds(shape_.manners.partition)) {
      const auto& type = *kind.span.type;
      if (has_layout(type, asked_) && type.tmp_disk >= asked_.tmp_disk && ShareFit(shape_, type, 0).fits_idle_node() &&
          std::ranges::all_of(
              tests, [&](const auto* test) { return test->holds(by_reboot ? kind.features : kind.active_features); })) {
        nodes.push_back(kind.span);
      }
    }
    if (!pool_.empty()) nodes = nodes.only(pool_);
    return excluded_.empty() ? nodes : nodes.without(excluded_);
  }

  void add_alternatives(const Constraint& first, const Constraint& second) {
    const FeatureTest anything;
    const auto options = [&](const Constraint& constraint) {
      return constraint.one_of.empty() ? std::span(&anything, 1) : std::span(constraint.one_of);
    };
    for (const auto& outer : options(second)) {
      for (const auto& inner : options(first)) {
        Alternative alternative{nodes_passing({&first.every_node, &second.every_node, &outer, &inner})};
        if (alternative.nodes.size() < shape_.extent.min_nodes) continue;
        for (const auto* quotas : {&first.quotas, &second.quotas}) {
          for (const auto& quota : *quotas) alternative.quotas.push_back({nodes_passing({&quota.test}), quota.nodes});
        }
        shape_.alternatives.push_back(std::move(alternative));
      }
    }
  }

  void add_reboots(const Constraint& constraint) {
    if (asked_.only_active_features || health_of(inventory_.config()).features.helpers.empty()) return;
    for (const auto& set : constraint.one_of) {
      auto nodes = nodes_passing({&constraint.every_node, &set}, true);
      auto booted = nodes_passing({&constraint.every_node, &set});
      if (nodes.size() < shape_.extent.min_nodes || nodes.size() == booted.size()) continue;
      shape_.alternatives.push_back({std::move(nodes), {}, std::move(booted)});
    }
  }

  const Inventory& inventory_;
  const Choice& choice_;
  const Resources& asked_;
  std::vector<Position> pool_;
  std::vector<Position> excluded_;
  Shape shape_;
};

}  // namespace

const RequiredNode* Extent::find_required(Position node) const {
  const auto found = std::ranges::lower_bound(required, node, {}, &RequiredNode::node);
  return found != required.end() && found->node == node ? &*found : nullptr;
}

bool Shape::may_use(Position node) const {
  return std::ranges::any_of(alternatives, [&](const auto& alternative) { return alternative.nodes.contains(node); });
}

bool specializes(const ClusterConfig& config, const Resources& resources) {
  return config.scheduling.jobs_may_specialize && (resources.specialized_cores || resources.specialized_threads);
}

bool keeps_leaves(const PartitionConfig& partition, const Resources& resources) {
  return partition.exclusive_topology || resources.sharing == Sharing::ExclusiveTopo;
}

MemoryBasis memory_basis_of(const Resources& resources) {
  if (!resources.memory_per_node && !resources.memory_per_cpu && !resources.memory_per_gpu) return MemoryBasis::None;
  if (memory_of(resources) == 0) return MemoryBasis::WholeNode;
  if (resources.memory_per_node) return MemoryBasis::PerNode;
  return resources.memory_per_cpu ? MemoryBasis::PerCpu : MemoryBasis::PerGpu;
}

Megabytes memory_of(const Resources& resources) {
  return resources.memory_per_node.value_or(resources.memory_per_cpu.value_or(resources.memory_per_gpu.value_or(0)));
}

Result<Shape> compile_shape(const Inventory& inventory, Choice choice) {
  SLUICE_TRY(derive_counts_from_gres(choice.resources));
  return Compiler(inventory, choice).compile();
}

Error explain_misfit(const Inventory& inventory, const Choice& choice, const Shape& shape) {
  const auto& asked = choice.resources;
  const auto& rule = shape.rule;
  const auto& kinds = inventory.kinds(shape.manners.partition);
  if (asked.min_nodes > choice.partition->nodes.size()) return {ErrorCode::InvalidNodeCount};
  const auto constraint = parse_constraint(asked.constraint).value_or(Constraint{});
  // Each test is put to the nodes that passed those before it.
  std::vector<const NodeType*> left;
  for (const auto& kind : kinds) {
    if (constraint.every_node.holds(kind.features)) left.push_back(kind.span.type);
  }
  const auto rules_all_out = [&](auto passes) {
    return std::erase_if(left, [&](const NodeType* type) { return !passes(*type); }) > 0 && left.empty();
  };
  const auto cpus = std::max<std::uint64_t>(
      rule.min_cpus, std::uint64_t{rule.cpus_per_task} * (rule.overcommit ? 1 : rule.least_tasks));
  const auto memory = memory_of(asked);
  const auto shares = rule.memory_basis == MemoryBasis::PerCpu ? cpus : 1;
  std::string_view lacking;
  if (rules_all_out([&](const NodeType& type) { return type.usable_cpus >= cpus; })) {
    lacking = "CPU count per node";
  } else if (rules_all_out([&](const NodeType& type) { return type.whole.memory / shares >= memory; })) {
    lacking = "Memory specification";
  } else if (rules_all_out([&](const NodeType& type) { return type.tmp_disk >= asked.tmp_disk; })) {
    lacking = "Temporary disk specification";
  } else if (rules_all_out([&](const NodeType& type) { return has_layout(type, asked); })) {
    lacking = "Socket, core and/or thread specification";
  }
  if (!lacking.empty()) return {ErrorCode::NodeConfigUnavailable, format("{} can not be satisfied", lacking)};
  std::uint64_t all_cpus = 0;
  for (const auto& kind : kinds) all_cpus += std::uint64_t{kind.span.type->cpus} * (kind.span.end - kind.span.first);
  const bool too_many = !rule.overcommit && std::uint64_t{asked.tasks} * rule.cpus_per_task > all_cpus;
  return {too_many && asked.max_nodes == 0 ? ErrorCode::TooManyCpus : ErrorCode::NodeConfigUnavailable};
}

}  // namespace sluice::scheduler
