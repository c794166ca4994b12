// Gathers the switches or blocks of one topology, from whichever file gives them.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/report.h"
#include "model/cluster.h"

namespace sluice::config {

constexpr std::uint32_t kMaxSwitchLevels = 16;

// A switch or block as a file gives it.
struct UnitText {
  Place place;
  std::string name;
  std::string nodes;
  std::string children;
  std::uint32_t link_speed = 1;
};

class TopologyBuilder {
 public:
  TopologyBuilder(std::string name, TopologyKind kind, const ClusterConfig& config, Report& report);

  const Topology& topology() const { return topology_; }

  void add(const UnitText& text);
  void set_block_sizes(std::span<const std::string> sizes, Place place);
  // Takes out the nodes that have a Topology of their own.
  void drop_self_placed();
  // Puts a node under the last of `path`, making those that do not exist. Returns what is wrong, if anything.
  std::string place_node(NodeIndex node, std::span<const std::string_view> path);
  Topology finish() &&;

 private:
  std::uint32_t unit_named(std::string_view name, Place place);
  void link_children();
  bool gather(std::uint32_t unit, std::uint32_t depth);
  void settle_blocks();

  enum class Stage : std::uint8_t { Unseen, Open, Gathered };

  Topology topology_;
  const ClusterConfig& config_;
  Report& report_;
  std::map<std::string, std::uint32_t, std::less<>> by_name_;
  std::vector<UnitText> texts_;  // As topology_.units, like the next.
  std::vector<Stage> stages_;
};

}  // namespace sluice::config
