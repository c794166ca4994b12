#include "config/topologies.h"

#include <algorithm>
#include <array>
#include <deque>
#include <iterator>
#include <utility>

#include "base/file.h"
#include "config/files.h"
#include "config/key.h"
#include "config/topology_builder.h"
#include "config/yaml.h"

namespace sluice::config {
namespace {

constexpr std::size_t kMaxTopologies = 64;
constexpr Use kOtherShapes = unenforced("ring or torus topologies");

struct Line : UnitText {
  std::vector<std::string> sizes;
};

constexpr auto kKeys = std::to_array<Key<Line>>({
    {"BlockName", kText, "", does("Defines a base block."), set<&Line::name>},
    {"BlockSizes", kText, "", does("The sizes of blocks."), set<&Line::sizes>},
    {"LinkSpeed", kNumber, "", does("Is shown."), set<&Line::link_speed>},
    {"Nodes", kHosts, "", does("The nodes of a leaf switch or block."), set<&Line::nodes>},
    {"RingName", kText, "", inert(kOtherShapes.about)},
    {"SwitchName", kText, "", does("Defines a switch."), set<&Line::name>},
    {"Switches", kHosts, "", does("The switches below it."), set<&Line::children>},
});

// A host list, or a YAML list of them.
std::string hosts_of(const Yaml& map, std::string_view key, Report& report) {
  const auto* value = map.find(key);
  if (value == nullptr || value->kind == Yaml::Kind::Scalar) return text_of(map, key);
  std::vector<std::string> lists;
  for (const auto& item : items_of(map, key, report)) {
    if (item.kind != Yaml::Kind::Scalar) report.error(item.place, format("{} must list names", key));
    lists.push_back(item.text);
  }
  return join(lists);
}

class TopologyReader {
 public:
  TopologyReader(ClusterConfig& config, Report& report) : config_(config), report_(report) {}

  // Starts from the topologies that the configuration has, without the nodes `left_out`.
  void adopt(std::span<const NodeIndex> left_out) {
    for (const auto& topology : config_.topologies) {
      auto& builder = builders_.emplace_back(topology.name, topology.kind, config_, report_);
      std::vector<std::string> sizes;
      sizes.reserve(topology.block_sizes.size());
      for (const auto size : topology.block_sizes) sizes.push_back(std::to_string(size));
      builder.set_block_sizes(sizes, {});
      for (const auto& unit : topology.units) {
        std::vector<NodeIndex> nodes;
        if (unit.children.empty()) std::ranges::set_difference(unit.nodes, left_out, std::back_inserter(nodes));
        std::vector<std::string> children;
        children.reserve(unit.children.size());
        for (const auto child : unit.children) children.push_back(topology.units[child].name);
        builder.add({{}, unit.name, fold_nodes(config_, nodes), join(children), unit.link_speed});
      }
    }
  }

  // A file that the plugin does not use is checked all the same.
  void read_conf(const std::string& path, Reader& reader) {
    const auto kind = config_.topologies.front().kind;
    auto& builder = builders_.emplace_back("default", kind, config_, report_);
    TopologyBuilder unused("", TopologyKind::Tree, config_, report_);
    bool warned = false;
    const auto read_line = [&](Statement statement) {
      const Entry& head = statement.front();
      Line line{{head.place}};
      apply_entries<Line>(kKeys, "topology.conf", statement, line, report_);
      if (!has_name("SwitchName|BlockName|BlockSizes|RingName", head.key)) {
        return report_.error(head.place, "the line must start with SwitchName, BlockName, BlockSizes or RingName");
      }
      if (iequals(head.key, "RingName")) return;
      const bool of_tree = iequals(head.key, "SwitchName");
      const bool used = kind == (of_tree ? TopologyKind::Tree : TopologyKind::Block);
      if (!used && !std::exchange(warned, true)) {
        report_.warning(head.place, format("{} has no effect without TopologyPlugin=topology/{}", head.key,
                                           of_tree ? "tree" : "block"));
      }
      if (!of_tree && !line.children.empty()) return report_.error(head.place, "a block has no Switches");
      if (!line.sizes.empty()) (used ? builder : unused).set_block_sizes(line.sizes, head.place);
      if (!iequals(head.key, "BlockSizes")) (used ? builder : unused).add(line);
    };
    if (report_.files().exists(path)) reader.read(path, read_line);
    std::move(unused).finish();
  }

  // False if the file has nothing.
  bool read_yaml_file(const std::string& path, Reader& reader) {
    const auto root = report_.files().exists(path) ? read_yaml(path, reader, report_) : std::nullopt;
    if (!root) return false;
    if (root->kind != Yaml::Kind::List || root->children.size() > kMaxTopologies) {
      report_.error(root->place, format("the file must be a list of at most {} topologies", kMaxTopologies));
      return false;
    }
    for (const auto& node : root->children) read_topology(node);
    return !builders_.empty();
  }

  void finish() {
    for (auto& builder : builders_) builder.drop_self_placed();
    std::string complained_of;
    for (NodeIndex node = 0; node < config_.nodes.size(); ++node) {
      const auto& text = config_.nodes[node].topology;
      for (const auto entry : split(text)) {
        const auto words = split(entry, ":");
        auto* builder = words.empty() ? nullptr : find(words.front());
        const auto problem =
            builder == nullptr ? "there is no such topology" : builder->place_node(node, std::span(words).subspan(1));
        if (problem.empty() || std::exchange(complained_of, text) == text) continue;
        report_.error({}, format("node {}: Topology={}: {}", config_.nodes[node].name, excerpt(entry), problem));
      }
    }
    for (const auto& partition : config_.partitions) {
      if (partition.topology.empty() || find(partition.topology) != nullptr) continue;
      report_.error({}, format("partition {}: there is no topology {}", partition.name, excerpt(partition.topology)));
    }
    config_.topologies.clear();
    for (auto& builder : builders_) config_.topologies.push_back(std::move(builder).finish());
    const auto chosen = config_.topologies.begin() + default_.value_or(0);
    std::rotate(config_.topologies.begin(), chosen, chosen + 1);
  }

 private:
  TopologyBuilder* find(std::string_view name) {
    const auto found = std::ranges::find(builders_, name, [](const auto& each) { return each.topology().name; });
    return found == builders_.end() ? nullptr : &*found;
  }

  void read_topology(const Yaml& node) {
    constexpr std::string_view kAll = "topology|cluster_default|enable_one_node_select|flat|tree|block|ring|torus3d";
    if (!check_map(node, "a topology", kAll, report_)) return;
    const auto name = text_of(node, "topology");
    if (!is_valid_name(name) || find(name) != nullptr)
      return report_.error(node.place, "topology must give a new name");
    const auto is_kind = [is_flat = is_true(node, "flat", report_)](const Yaml& child) {
      return has_name("tree|block|ring|torus3d", child.key) || (is_flat && iequals(child.key, "flat"));
    };
    if (std::ranges::count_if(node.children, is_kind) != 1) {
      return report_.error(node.place, "a topology has exactly one of flat, tree and block");
    }
    const auto& body = *std::ranges::find_if(node.children, is_kind);
    const auto kind = iequals(body.key, "tree")    ? TopologyKind::Tree
                      : iequals(body.key, "block") ? TopologyKind::Block
                                                   : TopologyKind::Flat;
    if (has_name("ring|torus3d", body.key)) report_use(kOtherShapes, body.key, body.place, report_);
    if (is_true(node, "cluster_default", report_) && !default_) default_ = builders_.size();
    if (is_true(node, "enable_one_node_select", report_)) {
      report_.warning(node.place, "enable_one_node_select has no effect");
    }
    auto& builder = builders_.emplace_back(name, kind, config_, report_);
    if (kind == TopologyKind::Tree && check_map(body, "tree", "switches", report_)) {
      for (const auto& each : items_of(body, "switches", report_)) {
        if (!check_map(each, "a switch", "switch|children|nodes", report_)) continue;
        builder.add({each.place, text_of(each, "switch"), hosts_of(each, "nodes", report_),
                     hosts_of(each, "children", report_)});
      }
    } else if (kind == TopologyKind::Block && check_map(body, "block", "block_sizes|blocks", report_)) {
      std::vector<std::string> sizes;
      for (const auto& each : items_of(body, "block_sizes", report_)) sizes.push_back(each.text);
      builder.set_block_sizes(sizes, body.place);
      for (const auto& each : items_of(body, "blocks", report_)) {
        if (check_map(each, "a block", "block|nodes", report_)) {
          builder.add({each.place, text_of(each, "block"), hosts_of(each, "nodes", report_)});
        }
      }
    }
  }

  ClusterConfig& config_;
  Report& report_;
  std::deque<TopologyBuilder> builders_;
  std::optional<std::size_t> default_;
};

}  // namespace

void read_topologies(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report) {
  TopologyReader topologies(config, report);
  const bool wanted = config.topologies.front().kind != TopologyKind::Flat;
  const bool from_yaml = topologies.read_yaml_file(resolve_path(folder, "topology.yaml"), reader);
  if (!from_yaml) topologies.read_conf(resolve_path(folder, "topology.conf"), reader);
  topologies.finish();
  if (wanted && !from_yaml && config.topologies.front().units.empty()) {
    report.warning({}, "TopologyPlugin has no effect: no switch or block is defined");
  }
}

Result<> move_nodes(ClusterConfig& config, std::span<const NodeIndex> nodes) {
  auto before = config.topologies;
  Report report;
  report.add_file({});
  TopologyReader topologies(config, report);
  topologies.adopt(nodes);
  topologies.finish();
  for (const auto& problem : report.take_problems()) {
    if (problem.severity != Severity::Error) continue;
    config.topologies = std::move(before);
    return fail(problem.message);
  }
  return {};
}

}  // namespace sluice::config
