#include "model/job_tres.h"

#include <algorithm>

#include "base/text.h"
#include "model/gres_request.h"
#include "model/specialized.h"

namespace sluice {
namespace {

// Beyond what any cluster has, and small enough for sums.
constexpr double kHugeAmount = 1e16;
constexpr std::size_t kStandardEntries = 4;

std::uint64_t whole(double amount) {
  // A weight such as 0.1 is a little short in binary.
  return static_cast<std::uint64_t>(std::clamp(amount + 1e-9, 0.0, kHugeAmount));
}

void add(TresList& list, const Tres& tres, std::uint64_t count) {
  if (count != 0) count_of(list, tres) += count;
}

void add_gres(TresList& list, const std::string& name, std::string_view type, std::uint64_t count) {
  add(list, {TresType::Gres, name}, count);
  if (!type.empty()) add(list, {TresType::Gres, format("{}:{}", name, type)}, count);
}

void add_gres(TresList& list, std::span<const Gres> all, std::uint64_t times = 1) {
  for (const auto& gres : all) add_gres(list, gres.name, gres.type, gres.count * times);
}

void add_gres_asked(TresList& list, const Resources& asked, double nodes) {
  const double tasks = requested_tasks(asked);
  for (const auto& ask : parse_gres_asks(asked).value_or(std::vector<GresAsk>())) {
    const double by_tasks = ask.tasks_per_unit != 0 ? (tasks + ask.tasks_per_unit - 1) / ask.tasks_per_unit : 0;
    add_gres(list, ask.name, ask.type,
             whole(std::max({static_cast<double>(ask.per_job), static_cast<double>(ask.per_node) * nodes,
                             static_cast<double>(ask.per_socket) * ask.sockets * nodes,
                             static_cast<double>(ask.per_task) * tasks, by_tasks})));
  }
}

bool is_same(const Tres& a, const Tres& b) {
  return a.type == b.type && (a.type == TresType::Gres ? iequals(a.name, b.name) : a.name == b.name);
}

bool adds_nothing(const ClusterConfig& config, const PartitionConfig& partition) {
  return config.accounting.tracked.empty() && partition.billing_weights.empty();
}

TresList implied_request(const JobRecord& job) {
  const auto& asked = job.spec->resources;
  const auto cpus = requested_cpus(asked);
  const auto nodes = requested_nodes(asked);
  const auto memory = job.memory_per_cpu ? *job.memory_per_cpu * cpus : job.memory_per_node.value_or(0) * nodes;
  return standard_list(cpus, memory, nodes, cpus);
}

TresList implied_holding(const Allocation& allocation) {
  const auto cpus = allocated_cpus(allocation);
  return standard_list(cpus, allocated_memory(allocation), allocation.shares.size(), cpus);
}

}  // namespace

TresList standard_list(std::uint64_t cpus, Megabytes memory, std::uint64_t nodes, std::uint64_t billing) {
  TresList list;
  list.reserve(kStandardEntries);
  using enum TresType;
  for (const auto& [type, count] : {std::pair(Cpu, cpus), {Memory, memory}, {Node, nodes}, {Billing, billing}}) {
    if (count != 0) list.push_back({{type}, count});
  }
  return list;
}

TresList tres_asked(const JobRecord& job) {
  auto list = job.requested_tres.empty() ? implied_request(job) : job.requested_tres;
  if (job.state != JobState::Pending && !find_count(list, TresType::Memory)) {
    add(list, {TresType::Memory}, allocated_memory(job.allocation));
  }
  return list;
}

TresList tres_held(const JobRecord& job) {
  if (job.state == JobState::Pending) return {};
  return job.allocated_tres.empty() ? implied_holding(job.allocation) : job.allocated_tres;
}

void note_tres_asked(const ClusterConfig& config, const PartitionConfig& partition, const Resources& resources,
                     JobRecord& job) {
  job.requested_tres.clear();
  if (adds_nothing(config, partition) && !resources.memory_per_gpu && resources.cpus_per_gpu == 0) return;
  auto list = only_tracked(config, with_billing(config, partition, tres_of(config, resources)));
  if (list != implied_request(job)) job.requested_tres = std::move(list);
}

void note_tres_held(const ClusterConfig& config, JobRecord& job) {
  job.allocated_tres.clear();
  const auto* partition = find_partition(config, job.allocation.partition);
  if (partition == nullptr || adds_nothing(config, *partition)) return;
  auto list = only_tracked(config, with_billing(config, *partition, tres_of(job.allocation)));
  if (list != implied_holding(job.allocation)) job.allocated_tres = std::move(list);
}

TresList tres_of(const ClusterConfig& config, const Resources& resources) {
  const auto nodes = requested_nodes(resources);
  auto list = standard_list(requested_cpus(resources), 0, nodes);
  if (mentions_gres(resources)) add_gres_asked(list, resources, nodes);
  const auto gpus = static_cast<double>(amount_in(list, {TresType::Gres, std::string(kGpu)}));
  auto& cpus = count_of(list, {TresType::Cpu});
  cpus = std::max(cpus, whole(gpus * resources.cpus_per_gpu));
  const auto times = [](std::optional<Megabytes> size, double count) {
    return whole(static_cast<double>(size.value_or(0)) * count);
  };
  add(list, {TresType::Memory},
      std::max({times(resources.memory_per_cpu, static_cast<double>(cpus)), times(resources.memory_per_gpu, gpus),
                times(resources.memory_per_node, nodes)}));
  if (resources.licenses.empty() && resources.tres_per_task.empty()) return list;
  // Of alternatives, none is certain.
  if (const auto licenses = licenses_asked(resources, config.licenses); licenses && !licenses->any) {
    for (const auto& item : licenses->items) add(list, {TresType::License, item.name}, item.count);
  }
  return list;
}

TresList tres_of(const Allocation& allocation) {
  auto list = standard_list(allocated_cpus(allocation), allocated_memory(allocation), allocation.shares.size());
  for (const auto& share : allocation.shares) add_gres(list, share.gres);
  for (const auto& license : allocation.licenses) add(list, {TresType::License, license.name}, license.count);
  return list;
}

TresList tres_of(const ClusterConfig& config, std::span<const NodeIndex> nodes) {
  std::uint64_t cpus = 0;
  Megabytes memory = 0;
  std::vector<std::uint64_t> by_layout(config.gres_layouts.size());
  for (const auto index : nodes) {
    const auto& node = config.nodes[index];
    cpus += effective_cpus(node);
    memory += node.memory;
    ++by_layout[node.gres_layout];
  }
  auto list = standard_list(cpus, memory, nodes.size());
  for (std::size_t layout = 0; layout < by_layout.size(); ++layout) {
    if (by_layout[layout] != 0) add_gres(list, config.gres_layouts[layout], by_layout[layout]);
  }
  return list;
}

TresList tres_of(std::span<const Gres> gres) {
  TresList list;
  add_gres(list, gres);
  return list;
}

std::uint64_t amount_in(const TresList& list, const Tres& tres) {
  std::uint64_t amount = 0;
  for (const auto& entry : list) amount += is_same(entry.tres, tres) ? entry.count : 0;
  return amount;
}

double billing_of(const ClusterConfig& config, const PartitionConfig& partition, const TresList& list) {
  if (partition.billing_weights.empty()) return static_cast<double>(amount_in(list, {TresType::Cpu}));
  const auto rule = config.usage.billing;
  double dearest = 0;
  double sum = 0;
  for (const auto& [tres, weight] : partition.billing_weights) {
    const double cost = weight * static_cast<double>(amount_in(list, tres));
    const bool is_of_nodes = tres.type == TresType::Gres ? rule == BillingRule::Dearest : tres.type <= TresType::Node;
    if (rule != BillingRule::Sum && is_of_nodes) {
      dearest = std::max(dearest, cost);
    } else {
      sum += cost;
    }
  }
  return dearest + sum;
}

TresList with_billing(const ClusterConfig& config, const PartitionConfig& partition, TresList list) {
  add(list, {TresType::Billing}, whole(billing_of(config, partition, list)));
  return list;
}

TresList only_tracked(const ClusterConfig& config, const TresList& list) {
  TresList tracked;
  for (const auto& entry : list) {
    if (entry.tres.type < TresType::Gres) tracked.push_back(entry);
  }
  for (const auto& tres : config.accounting.tracked) {
    if (tres.type >= TresType::Gres) add(tracked, tres, amount_in(list, tres));
  }
  return tracked;
}

TresList node_tres(const ClusterConfig& config, NodeIndex node) {
  auto list = tres_of(config, std::span(&node, 1));
  std::optional<double> billing;
  for (const auto& partition : config.partitions) {
    if (!std::ranges::binary_search(partition.nodes, node)) continue;
    billing = std::max(billing.value_or(0), billing_of(config, partition, list));
  }
  add(list, {TresType::Billing}, billing ? whole(*billing) : amount_in(list, {TresType::Cpu}));
  return only_tracked(config, list);
}

}  // namespace sluice
