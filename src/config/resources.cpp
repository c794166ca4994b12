#include "config/resources.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/file.h"
#include "config/files.h"
#include "config/key.h"
#include "config/nodes.h"
#include "config/yaml.h"

namespace sluice::config {
namespace {

constexpr std::size_t kMaxLayers = 4096;
constexpr std::size_t kNoParent = kMaxLayers;

bool can_name_license(std::string_view name) {
  return !name.empty() && name.find_first_of(" \t\n;|:=()*") == std::string_view::npos;
}

class ResourceReader {
 public:
  ResourceReader(const ClusterConfig& config, Report& report) : config_(config), report_(report) {}

  std::optional<LicenseConfig> read(const Yaml& node) && {
    if (!check_map(node, "a resource", "resource|mode|topology|variables|layers|plugin|disable_hres", report_))
      return {};
    license_.name = text_of(node, "resource");
    if (!can_name_license(license_.name) || license_.name.contains(','))
      return refuse(node, "resource must give a name");
    if (find_license(config_.licenses, license_.name) != nullptr) {
      return refuse(node, format("{} is already a license or resource", license_.name));
    }
    const auto mode = to_upper(text_of(node, "mode"));
    if (mode != "MODE_1" && mode != "MODE_2" && mode != "MODE_3")
      return refuse(node, "mode must be MODE_1, MODE_2 or MODE_3");
    license_.mode = static_cast<LicenseMode>(mode.back() - '0');
    report_key(node, "topology", inert("placement by a resource's topology"));
    report_key(node, "plugin", unenforced("plugins for hierarchical resources"));
    report_key(node, "disable_hres", unenforced("disabling a resource"));
    license_.variables = read_named_counts(node, "variables");
    const auto& layers = items_of(node, "layers", report_);
    if (layers.empty() || layers.size() > kMaxLayers)
      return refuse(node, format("a resource has from 1 to {} layers", kMaxLayers));
    if (!std::ranges::all_of(layers, [&](const Yaml& layer) { return add_layer(layer); })) return {};
    if (license_.mode == LicenseMode::PerNode && !grow_tree(layers)) return {};
    for (std::size_t index = 0; index < layers.size(); ++index) {
      auto& count = license_.layers[index].count;
      if (count != kUnlimited && count < bases_[index])
        return refuse(layers[index], "count is less than the base usage");
      if (count != kUnlimited) count -= bases_[index];
    }
    return std::move(license_);
  }

 private:
  std::nullopt_t refuse(const Yaml& node, std::string_view message) {
    report_.error(node.place, message);
    return std::nullopt;
  }

  bool require(bool holds, const Yaml& node, std::string_view message) {
    if (!holds) refuse(node, message);
    return holds;
  }

  void report_key(const Yaml& map, std::string_view key, const Use& use) {
    if (const auto* value = map.find(key); value != nullptr && !iequals(value->text, "false")) {
      report_use(use, key, value->place, report_);
    }
  }

  std::vector<NamedCount> read_named_counts(const Yaml& map, std::string_view key) {
    std::vector<NamedCount> counts;
    for (const auto& item : items_of(map, key, report_)) {
      if (!check_map(item, format("an item of {}", key), "name|value", report_)) continue;
      const auto value = parse_number<std::uint32_t>(text_of(item, "value"));
      if (require(value && !text_of(item, "name").empty(), item, "it needs a name, and a number as its value")) {
        counts.push_back({text_of(item, "name"), value.value_or(0)});
      }
    }
    return counts;
  }

  bool read_nodes(const Yaml& map, std::vector<NodeIndex>& nodes) {
    const auto* given = map.find("nodes");
    if (given == nullptr) return true;
    for (const auto& list : given->kind == Yaml::Kind::List ? std::span(given->children) : std::span(given, 1)) {
      const auto named = resolve_listed(config_, list.text);
      if (!named) return require(false, list, named.error().detail);
      if (!report_.reserve(list.place, named->size() * sizeof(NodeIndex))) return false;
      nodes.insert(nodes.end(), named->begin(), named->end());
    }
    std::ranges::sort(nodes);
    nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
    return true;
  }

  bool add_layer(const Yaml& node) {
    LicenseLayer layer{text_of(node, "layer_name")};
    if (!check_map(node, "a layer", "layer_name|parent_name|nodes|count|base|disable_layer", report_)) return false;
    if (!read_nodes(node, layer.nodes)) return false;
    report_key(node, "disable_layer", unenforced("disabling a layer"));
    if (layer.name.empty()) layer.name = fold_nodes(config_, layer.nodes);
    const auto text = node.find("count") != nullptr ? text_of(node, "count") : "0";
    const auto count = text == "-1" ? kUnlimited : parse_number<std::uint32_t>(text);
    layer.count = count.value_or(0);
    bases_.push_back(0);
    for (const auto& base : read_named_counts(node, "base")) bases_.back() += base.count;
    const bool is_new = numbers_.try_emplace(to_lower(layer.name), license_.layers.size()).second;
    const bool named = can_name_license(layer.name);
    license_.layers.push_back(std::move(layer));
    return require(count.has_value(), node, "count must be a number, or -1 for no limit") &&
           require(named && is_new, node, "a layer needs a layer_name of its own, or nodes of its own") &&
           require(license_.mode == LicenseMode::PerNode || node.find("parent_name") == nullptr, node,
                   "parent_name is only for MODE_3");
  }

  // A layer that names its parent gives it its nodes.
  bool inherit_nodes(const std::vector<Yaml>& nodes) {
    std::vector<std::size_t> parents;
    for (const auto& node : nodes) {
      const auto parent = numbers_.find(to_lower(text_of(node, "parent_name")));
      if (!require(parent != numbers_.end() || node.find("parent_name") == nullptr, node, "parent_name names no layer"))
        return false;
      parents.push_back(parent == numbers_.end() ? kNoParent : parent->second);
    }
    auto& layers = license_.layers;
    const auto listed = layers;
    for (std::size_t index = 0; index < layers.size(); ++index) {
      const auto& own = listed[index].nodes;
      for (auto above = parents[index], depth = std::size_t{1}; above != kNoParent; above = parents[above], ++depth) {
        if (!require(depth < kMaxYamlDepth, nodes[index], "its parents form a circle, or too long a chain"))
          return false;
        if (!require(listed[above].nodes.empty(), nodes[above], "a parent takes its nodes from its children"))
          return false;
        layers[above].nodes.insert(layers[above].nodes.end(), own.begin(), own.end());
      }
    }
    for (auto& layer : layers) std::ranges::sort(layer.nodes);
    parents_ = std::move(parents);
    return true;
  }

  // Checks that the layers nest, and adds each one's base usage to those above it.
  bool grow_tree(const std::vector<Yaml>& nodes) {
    if (!inherit_nodes(nodes)) return false;
    const auto& layers = license_.layers;
    const auto depth_of = [&](std::size_t index) {
      std::size_t depth = 0;
      for (; parents_[index] != kNoParent; index = parents_[index]) ++depth;
      return depth;
    };
    std::vector<std::size_t> order(layers.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](auto index) { return std::pair(~layers[index].nodes.size(), depth_of(index)); });
    std::vector<std::size_t> innermost(config_.nodes.size(), kNoParent);
    for (const auto index : order) {
      const auto& own = layers[index].nodes;
      if (own.empty()) continue;
      parents_[index] = innermost[own.front()];
      for (const auto node : own) {
        if (std::exchange(innermost[node], index) != parents_[index]) {
          return require(false, nodes[index],
                         format("the layers of MODE_3 must form a tree; see node {}", config_.nodes[node].name));
        }
      }
    }
    for (auto index = order.rbegin(); index != order.rend(); ++index) {
      if (parents_[*index] != kNoParent) bases_[parents_[*index]] += bases_[*index];
    }
    return true;
  }

  const ClusterConfig& config_;
  Report& report_;
  LicenseConfig license_;
  std::map<std::string, std::size_t> numbers_;
  std::vector<std::size_t> parents_;
  std::vector<std::uint64_t> bases_;  // What is in use without any job.
};

}  // namespace

void read_resources(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report) {
  const auto path = resolve_path(folder, "resources.yaml");
  if (!report.files().exists(path)) return;
  const auto root = read_yaml(path, reader, report);
  if (!root) return;
  if (root->kind != Yaml::Kind::List) return report.error(root->place, "the file must be a list of resources");
  for (const auto& node : root->children) {
    if (auto license = ResourceReader(config, report).read(node)) config.licenses.push_back(std::move(*license));
  }
}

}  // namespace sluice::config
