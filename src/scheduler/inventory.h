// What never changes about the nodes: which are alike, and the order in which they are searched.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "model/cluster.h"
#include "scheduler/fabric.h"
#include "scheduler/node_type.h"

namespace sluice::scheduler {

// A node's place in the search order: by weight, then with its like. So a set of eligible nodes is a few ranges.
using Position = std::uint32_t;
using PartitionIndex = std::uint32_t;

// Neighbouring positions of one type.
struct Span {
  Position first = 0;
  Position end = 0;
  const NodeType* type = nullptr;
};

// Ascending spans that do not overlap.
struct NodeRanges {
  std::vector<Span> spans;

  // `span` must lie beyond all that the set has.
  void push_back(const Span& span);
  bool overlaps(Position first, Position end) const;
  bool contains(Position position) const { return overlaps(position, position + 1); }
  std::uint32_t size() const;
  // Both take ascending positions.
  NodeRanges only(std::span<const Position> positions) const;
  NodeRanges without(std::span<const Position> positions) const;
};

// Nodes with the same hardware, weight, partitions and features.
struct NodeKind {
  Span span;
  std::span<const std::string> features;
  std::vector<std::string> active_features;
};

// The unit in which a partition's jobs get CPUs.
Consumable consumable_of(const ClusterConfig& config, const PartitionConfig& partition);

// Jobs preempt those of a lower level.
constexpr std::uint32_t kEndingLevel = 0;
inline std::uint32_t level_of(const PartitionConfig& partition) { return partition.priority_tier + 1; }

class Inventory {
 public:
  explicit Inventory(const ClusterConfig& config);
  Inventory(const Inventory&) = delete;
  Inventory& operator=(const Inventory&) = delete;

  const ClusterConfig& config() const { return config_; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(places_.size()); }
  Position position(NodeIndex node) const { return positions_[node]; }
  NodeIndex node(Position position) const { return places_[position].node; }
  std::uint32_t weight(Position position) const { return places_[position].weight; }
  const NodeType& type(Position position) const { return *places_[position].type; }
  PartitionIndex index_of(const PartitionConfig& partition) const { return &partition - config_.partitions.data(); }
  const std::vector<NodeKind>& kinds(PartitionIndex partition) const { return kinds_[partition]; }
  // The level below which the partition's jobs preempt others; 0 if they never do.
  std::uint32_t reach(PartitionIndex partition) const;
  // Whether any job may get CPUs that another holds, by sharing or by preempting.
  bool allows_overlays() const { return allows_overlays_; }
  // Null if it is flat.
  const Fabric* fabric(PartitionIndex partition) const { return fabric_of_[partition]; }
  const std::deque<Fabric>& fabrics() const { return fabrics_; }
  // In the place of the one of that name, whose Fabric keeps its address.
  void rearrange(std::shared_ptr<const Topology> topology);
  bool has_feature(std::string_view name) const { return features_.contains(name); }

 private:
  struct Place {
    NodeIndex node = 0;
    std::uint32_t weight = 0;
    const NodeType* type = nullptr;
  };

  const ClusterConfig& config_;
  std::deque<NodeType> types_;
  std::vector<Place> places_;
  std::uint32_t lowest_preempted_level_ = kUnlimited;
  bool allows_overlays_ = false;
  std::vector<Position> positions_;
  std::vector<std::vector<NodeKind>> kinds_;
  std::unordered_set<std::string_view> features_;
  std::deque<Fabric> fabrics_;
  std::vector<const Fabric*> fabric_of_;
  std::shared_ptr<const Topology> rearranged_;
};

}  // namespace sluice::scheduler
