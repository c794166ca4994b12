// What never changes about the nodes: which are alike, and the order in which they are searched.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/index_set.h"
#include "model/cluster.h"
#include "scheduler/cpu_mask.h"

namespace sluice::scheduler {

// A node's place in the search order: by weight, then with its like. So a set of eligible nodes is a few ranges.
using Position = std::uint32_t;
using PartitionIndex = std::uint32_t;

constexpr Megabytes kUnknownMemory = Megabytes{1} << 60;

// Hardware. Its CPUs are numbered from 0, core after core and socket after socket.
struct NodeType {
  std::uint32_t cpus = 0;
  std::uint32_t sockets = 0;
  std::uint32_t cores_per_socket = 0;
  std::uint32_t threads_per_core = 0;
  Megabytes memory = 0;  // kUnknownMemory until the node reports.
  Megabytes tmp_disk = 0;

  std::uint32_t threads() const { return sockets * cores_per_socket * threads_per_core; }
  std::uint32_t cpus_per_core() const { return cpus == threads() ? threads_per_core : 1; }
  std::uint32_t cpus_per_socket() const { return cpus % sockets == 0 ? cpus / sockets : cpus; }
  // The CPUs that are allocated together.
  std::uint32_t grain(Consumable consumable) const;
  // To and from NodeShare::cpu_ids, which counts threads even where a CPU is a core.
  IndexSet thread_ids(const CpuMask& mask) const;
  CpuMask mask_of(const IndexSet& thread_ids, Consumable consumable) const;

  auto operator<=>(const NodeType&) const = default;
};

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
};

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
  bool has_feature(std::string_view name) const { return features_.contains(name); }

 private:
  struct Place {
    NodeIndex node = 0;
    std::uint32_t weight = 0;
    const NodeType* type = nullptr;
  };

  const ClusterConfig& config_;
  std::vector<NodeType> types_;
  std::vector<Place> places_;
  std::vector<Position> positions_;
  std::vector<std::vector<NodeKind>> kinds_;
  std::unordered_set<std::string_view> features_;
};

}  // namespace sluice::scheduler
