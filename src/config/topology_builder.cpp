#include "config/topology_builder.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/hostlist.h"
#include "base/text.h"
#include "config/nodes.h"
#include "config/spelling.h"

namespace sluice::config {
namespace {

template <class T>
void sort_unique(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace

TopologyBuilder::TopologyBuilder(std::string name, TopologyKind kind, const ClusterConfig& config, Report& report)
    : topology_{std::move(name), kind}, config_(config), report_(report) {}

std::uint32_t TopologyBuilder::unit_named(std::string_view name, Place place) {
  const auto [known, is_new] = by_name_.try_emplace(std::string(name), topology_.units.size());
  if (is_new) {
    topology_.units.push_back({known->first});
    texts_.push_back({place});
  }
  return known->second;
}

void TopologyBuilder::add(const UnitText& text) {
  if (!is_valid_name(text.name)) return report_.error(text.place, format("expected {}", describe(kName)));
  if (by_name_.contains(text.name)) return report_.error(text.place, format("{} is already defined", text.name));
  if (!text.nodes.empty() && !text.children.empty()) {
    report_.error(text.place, "a switch has Nodes or Switches, not both");
  }
  auto& unit = topology_.units[unit_named(text.name, text.place)];
  texts_.back() = text;
  unit.link_speed = text.link_speed;
  const auto names = expand_hostlist(text.nodes);
  if (!names) return report_.error(text.place, format("Nodes: {}", names.error().detail));
  if (!report_.reserve(text.place, names->size() * sizeof(NodeIndex))) return;
  if (auto nodes = resolve_listed(config_, text.nodes)) {
    unit.nodes = std::move(*nodes);
  } else {
    // Sites keep spare and retired nodes in these files, and Slurm lets them.
    report_.warning(text.place, nodes.error().detail);
    for (const auto& name : *names) {
      if (const auto node = find_node(config_, name)) unit.nodes.push_back(*node);
    }
  }
}

void TopologyBuilder::set_block_sizes(std::span<const std::string> sizes, Place place) {
  auto& kept = topology_.block_sizes;
  kept.clear();
  for (const auto& text : sizes) {
    const auto size = parse_number<std::uint32_t>(text).value_or(0);
    const bool doubles =
        kept.empty() || (size > kept.back() && size % kept.back() == 0 && std::has_single_bit(size / kept.back()));
    if (size == 0 || size > kMaxHostsInList || !doubles) {
      return report_.error(place, "each block size must be the one before times a power of two");
    }
    kept.push_back(size);
  }
}

void TopologyBuilder::drop_self_placed() {
  for (auto& unit : topology_.units) {
    std::erase_if(unit.nodes, [&](NodeIndex node) { return !config_.nodes[node].topology.empty(); });
  }
}

std::string TopologyBuilder::place_node(NodeIndex node, std::span<const std::string_view> path) {
  if (topology_.kind == TopologyKind::Flat) return path.empty() ? "" : format("{} is flat", topology_.name);
  const bool of_blocks = topology_.kind == TopologyKind::Block;
  if (path.empty() || path.size() > (of_blocks ? 1 : kMaxSwitchLevels) || !std::ranges::all_of(path, is_valid_name)) {
    return of_blocks ? "expected one block's name" : "expected the names of switches, from the top";
  }
  auto unit = unit_named(path.front(), {});
  for (const auto name : path.subspan(1)) {
    const auto child = unit_named(name, {});
    auto& children = topology_.units[unit].children;
    if (std::ranges::count(children, child) == 0) children.push_back(child);
    unit = child;
  }
  topology_.units[unit].nodes.push_back(node);
  return {};
}

void TopologyBuilder::link_children() {
  for (std::size_t index = 0; index < texts_.size(); ++index) {
    const auto& text = texts_[index];
    auto& unit = topology_.units[index];
    const auto names = expand_hostlist(text.children);
    if (!names) report_.error(text.place, format("Switches: {}", names.error().detail));
    for (const auto& name : names.value_or(std::vector<std::string>())) {
      if (const auto child = by_name_.find(name); child != by_name_.end()) {
        unit.children.push_back(child->second);
        continue;
      }
      std::vector<std::string_view> known;
      known.reserve(topology_.units.size());
      for (const auto& other : topology_.units) known.push_back(other.name);
      report_.error(text.place, format("no SwitchName line defines {}{}", name, suggest(name, known)));
      break;
    }
    sort_unique(unit.children);
    if (!report_.reserve(text.place, unit.children.size() * sizeof(std::uint32_t))) return;
    if (!unit.nodes.empty() && !unit.children.empty() && (text.nodes.empty() || text.children.empty())) {
      report_.error(text.place, format("a node's Topology gives switch {} both nodes and switches", unit.name));
    }
  }
}

// Gives a switch its level and all the nodes below it.
bool TopologyBuilder::gather(std::uint32_t index, std::uint32_t depth) {
  auto& unit = topology_.units[index];
  if (stages_[index] == Stage::Gathered) return true;
  const auto refuse = [&] {
    report_.error(texts_[index].place,
                  format("switch {} is below itself, or among more than {} levels", unit.name, kMaxSwitchLevels));
    return false;
  };
  if (std::exchange(stages_[index], Stage::Open) == Stage::Open || depth == kMaxSwitchLevels) return refuse();
  for (const auto child : unit.children) {
    const auto& below = topology_.units[child];
    if (!gather(child, depth + 1) || !report_.reserve(texts_[index].place, below.nodes.size() * sizeof(NodeIndex))) {
      return false;
    }
    unit.level = std::max(unit.level, below.level + 1);
    unit.nodes.insert(unit.nodes.end(), below.nodes.begin(), below.nodes.end());
  }
  sort_unique(unit.nodes);
  stages_[index] = Stage::Gathered;
  return unit.level < kMaxSwitchLevels || refuse();
}

// Without sizes, the base is that of the smallest block, and each further size doubles.
void TopologyBuilder::settle_blocks() {
  std::vector<bool> placed(config_.nodes.size());
  auto smallest = kUnlimited;
  for (std::size_t index = 0; index < topology_.units.size(); ++index) {
    const auto& unit = topology_.units[index];
    if (!unit.nodes.empty()) smallest = std::min<std::size_t>(smallest, unit.nodes.size());
    for (const auto node : unit.nodes) {
      if (placed[node])
        return report_.error(texts_[index].place, format("node {} is in two blocks", config_.nodes[node].name));
      placed[node] = true;
    }
  }
  if (!topology_.block_sizes.empty()) return;
  for (std::size_t width = 1; width == 1 || width <= topology_.units.size(); width *= 2) {
    topology_.block_sizes.push_back(width * (smallest == kUnlimited ? 1 : smallest));
  }
}

Topology TopologyBuilder::finish() && {
  link_children();
  stages_.resize(topology_.units.size());
  for (std::uint32_t unit = 0; unit < topology_.units.size() && gather(unit, 0);) ++unit;
  if (topology_.kind == TopologyKind::Block) settle_blocks();
  if (topology_.units.empty()) topology_.kind = TopologyKind::Flat;
  return std::move(topology_);
}

}  // namespace sluice::config
