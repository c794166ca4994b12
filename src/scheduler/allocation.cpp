#include "scheduler/allocation.h"

#include <algorithm>

#include "scheduler/node_fit.h"
#include "scheduler/terms.h"

namespace sluice::scheduler {
namespace {

// CPUs are allocated by filling node after node; the tasks are then dealt evenly over the CPUs that the job got.
void lay_out_tasks(const Inventory& inventory, const Demand& demand, const Fit& fit, std::vector<NodeShare>& shares) {
  const auto& rule = demand.shape->rule;
  const auto& extent = demand.shape->extent;
  const bool arbitrary = !extent.required.empty() && extent.required.front().tasks > 0;
  const bool as_sized = extent.tasks > 0 ? arbitrary || shares.size() == 1 || (extent.pack && !rule.overcommit)
                                         : rule.overcommit || rule.least_tasks > 1;
  if (as_sized || demand.shape->gres.follows_tasks()) return;
  std::vector<std::uint32_t> counts;
  counts.reserve(shares.size());
  for (const auto& piece : fit.pieces) {
    const NodeFit node_fit(rule, inventory.type(piece.node), 0);
    counts.push_back(std::max(piece.tasks, node_fit.capacity(piece.portion)));
  }
  if (extent.tasks > 0) deal_tasks(extent.tasks, extent.plane_size, counts);
  for (std::size_t i = 0; i < shares.size(); ++i) shares[i].tasks = counts[i];
}

}  // namespace

Allocation allocation_of(const Inventory& inventory, const Demand& demand, const Fit& fit) {
  const auto& config = inventory.config();
  const auto& shape = *demand.shape;
  Allocation allocation{config.partitions[shape.manners.partition].name};
  std::vector<NodeIndex> nodes;
  allocation.shares.reserve(fit.pieces.size());
  for (const auto& [position, tasks, portion, pooled] : fit.pieces) {
    nodes.push_back(inventory.node(position));
    const auto& type = inventory.type(position);
    const NodeFit node_fit(shape.rule, type, 0);
    const auto& cpus = node_fit.given(portion);
    allocation.shares.push_back({config.nodes[nodes.back()].name, cpus.count(), tasks, portion.memory,
                                 type.thread_ids(cpus), type.gres_of(portion.gres)});
    if (const auto* fabric = inventory.fabric(shape.manners.partition)) {
      allocation.shares.back().switches = fabric->address(position);
      allocation.shares.back().in_block = fabric->has_blocks();
    }
  }
  allocation.node_list = nodes.size() == 1 ? allocation.shares.front().node : fold_nodes(config, nodes);
  lay_out_tasks(inventory, demand, fit, allocation.shares);
  add_terms(config, demand, fit, allocation);
  if (shape.batch_node) {
    const auto found = std::ranges::find_if(
        nodes, [&](NodeIndex node) { return shape.batch_node->holds(config.nodes[node].features); });
    if (found != nodes.end()) allocation.batch_share = found - nodes.begin();
  }
  return allocation;
}

std::vector<std::pair<Position, Claim>> claims_of(const Inventory& inventory, const JobRecord& job) {
  const auto& config = inventory.config();
  const auto sharing = job.spec->resources.sharing;
  const auto* partition = find_partition(config, job.allocation.partition);
  const bool suspended = job.state == JobState::Suspended;
  const bool has_cpus = !suspended || job.awaits_turn;
  const bool has_all = specializes(config, job.spec->resources);
  Claim claim{.job = job.key,
              .user = job.owner.uid,
              .manners = {kUnlimited, sharing == Sharing::ExclusiveUser},
              .end = suspended || job.end_time <= 0 ? kForever : std::min(job.end_time, kForever)};
  if (partition != nullptr) claim.manners = manners_of(inventory, *partition, job.spec->resources);
  std::vector<std::pair<Position, Claim>> claims;
  for (std::uint32_t index = 0; index < job.allocation.shares.size(); ++index) {
    const auto& share = job.allocation.shares[index];
    const auto node = find_node(config, share.node);
    if (!node || (!job.completing.empty() && !job.completing.contains(index))) continue;
    const auto position = inventory.position(*node);
    const auto& type = inventory.type(position);
    claim.portion = {{}, share.memory, type.amounts_of(share.gres)};
    if (has_cpus) claim.portion.cpus = has_all ? type.whole.cpus : type.mask_of(share.cpu_ids, type.finest_grain);
    claims.emplace_back(position, claim);
  }
  const auto* fabric = partition != nullptr ? inventory.fabric(inventory.index_of(*partition)) : nullptr;
  if (fabric == nullptr || suspended || !keeps_leaves(*partition, job.spec->resources)) return claims;
  std::vector<Position> held;
  held.reserve(claims.size());
  for (const auto& [position, each] : claims) held.push_back(position);
  claim.user = kFenceUser;
  claim.manners = kFenceManners;
  claim.portion = {};
  for (const auto position : fabric->others_beside(std::move(held))) claims.emplace_back(position, claim);
  return claims;
}

}  // namespace sluice::scheduler
