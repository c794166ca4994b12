// What jobs ask for and hold, and what nodes have, as trackable resources. A typed GRES is listed under its type and
// under its bare name, once in each.
#pragma once

#include <span>

#include "model/cluster.h"
#include "model/job.h"
#include "model/tres.h"

namespace sluice {

// As users see them: the tracked ones and the billing. A record keeps its lists only where they say more than its
// other members, so read them through these. Nothing is held before the start.
TresList tres_asked(const JobRecord& job);
TresList tres_held(const JobRecord& job);
// Bring the record's lists up to date. `resources` have the partition's defaults.
void note_tres_asked(const ClusterConfig& config, const PartitionConfig& partition, const Resources& resources,
                     JobRecord& job);
void note_tres_held(const ClusterConfig& config, JobRecord& job);

// These list all that there is, tracked or not, and no billing.
// The least that the request implies. All of a node's memory has no size before the nodes are chosen.
TresList tres_of(const ClusterConfig& config, const Resources& resources);
TresList tres_of(const Allocation& allocation);
TresList tres_of(const ClusterConfig& config, std::span<const NodeIndex> nodes);
TresList tres_of(std::span<const Gres> gres);

// The names of GRES match in any case.
std::uint64_t amount_in(const TresList& list, const Tres& tres);
double billing_of(const ClusterConfig& config, const PartitionConfig& partition, const TresList& list);
TresList with_billing(const ClusterConfig& config, const PartitionConfig& partition, TresList list);
TresList only_tracked(const ClusterConfig& config, const TresList& list);
// Leaves out what is 0.
TresList standard_list(std::uint64_t cpus, Megabytes memory, std::uint64_t nodes, std::uint64_t billing = 0);
// What is tracked of a node, with the billing of its dearest partition.
TresList node_tres(const ClusterConfig& config, NodeIndex node);

}  // namespace sluice
