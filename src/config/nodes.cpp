#include "config/nodes.h"

#include <algorithm>
#include <utility>

#include "base/hostlist.h"
#include "model/specialized.h"

namespace sluice::config {
namespace {

constexpr std::uint64_t kMaxThreads = 65533;
constexpr std::size_t kMaxNodeSets = 10'000;

// A core with a specialized CPU is kept from jobs whole.
Result<> specialize(NodeLine& line) {
  const auto width = line.threads_per_core;
  const auto threads = line.sockets * line.cores_per_socket * width;
  if (line.specialized_list.empty() && line.specialized_cores > 0) {
    line.specialized_cpus =
        last_threads({line.sockets, line.cores_per_socket, width}, std::uint64_t{line.specialized_cores} * width);
  } else if (!line.specialized_list.empty()) {
    const auto listed = IndexSet::parse(line.specialized_list, threads - 1);
    if (!listed) return fail(format("CpuSpecList: expected numbers of CPUs from 0 to {}", threads - 1));
    line.specialized_cores = 0;
    listed->for_each([&](std::uint32_t id) {
      if (line.specialized_cpus.contains(id)) return;
      for (std::uint32_t thread = 0; thread < width; ++thread)
        line.specialized_cpus.push_back(id - id % width + thread);
    });
  }
  if (line.specialized_cpus.size() >= threads) return fail("no CPU is left for jobs");
  if (line.memory != 0 && line.specialized_memory >= line.memory) return fail("MemSpecLimit leaves no memory for jobs");
  return {};
}

// Fills in the sockets and CPUs that the line leaves out.
Result<> complete_shape(NodeLine& line, Place place, Report& report) {
  const std::uint64_t socket_threads = std::uint64_t{line.cores_per_socket} * line.threads_per_core;
  std::uint64_t sockets =
      line.sockets_per_board > 0 ? std::uint64_t{line.sockets_per_board} * line.boards : line.sockets;
  if (sockets == 0)
    sockets = line.cpus > 0 && line.cpus % socket_threads == 0 ? line.cpus / socket_threads : line.boards;
  if (sockets > kMaxThreads || sockets * socket_threads > kMaxThreads) {
    return fail(format("a node may have at most {} threads", kMaxThreads));
  }
  line.sockets = static_cast<std::uint32_t>(sockets);
  if (line.sockets % line.boards != 0) {
    report.warning(place, format("{} sockets do not divide among {} boards; Boards=1 is used", sockets, line.boards));
    line.boards = 1;
  }
  const std::uint32_t cores = line.sockets * line.cores_per_socket;
  const std::uint32_t threads = cores * line.threads_per_core;
  if (line.cpus != 0 && line.cpus != cores && line.cpus != threads) {
    report.warning(place, format("CPUs={} is neither the node's {} cores nor its {} threads; CPUs={} is used",
                                 line.cpus, cores, threads, threads));
  }
  if (line.cpus != cores) line.cpus = threads;
  return specialize(line);
}

// Empty, one for all, or one for each.
Result<std::vector<std::string>> expand_beside(std::string_view key, std::string_view list, std::size_t node_count) {
  auto names = expand_hostlist(list);
  if (!names) return fail(format("{}: {}", key, names.error().detail));
  if (names->size() > 1 && names->size() < node_count) {
    return fail(format("{} has {} entries for {} nodes", key, names->size(), node_count));
  }
  return names;
}

const std::string& pick(const std::vector<std::string>& names, std::size_t index, const std::string& fallback) {
  return names.empty() ? fallback : names[std::min(index, names.size() - 1)];
}

Result<std::vector<std::string>> expand_node_names(std::string_view list, std::size_t defined) {
  auto names = expand_hostlist(list);
  if (!names) return names;
  if (names->empty()) return fail("it names no node");
  if (defined + names->size() > kMaxHostsInList)
    return fail(format("a cluster may have at most {} nodes", kMaxHostsInList));
  if (const auto bad = std::ranges::find_if_not(*names, is_free_name); bad != names->end()) {
    return fail(format("'{}' cannot name a node: expected {}, other than ALL and DEFAULT", *bad, describe(kName)));
  }
  return names;
}

std::size_t bytes_of(const NodeConfig& node) {
  std::size_t bytes = sizeof node + node.gres.size() + node.reason.size();
  for (const auto& feature : node.features) bytes += sizeof(std::string) + feature.size();
  return bytes;
}

void report_line(Report& report, const Entry& head, std::string_view cause) {
  report.error(head.place, format("{}={}: {}", head.key, excerpt(head.value), cause));
}

}  // namespace

bool is_free_name(std::string_view name) { return is_valid_name(name) && !has_name("ALL|DEFAULT", name); }

void Nodes::add_nodes(Statement statement) {
  const Entry& head = statement.front();
  if (iequals(head.value, "DEFAULT"))
    return apply_entries(node_keys(), "a node", statement.subspan(1), defaults_, report_);
  NodeLine line = defaults_;
  apply_entries(node_keys(), "a node", statement.subspan(1), line, report_);
  if (const auto shaped = complete_shape(line, head.place, report_); !shaped)
    report_line(report_, head, shaped.error().detail);

  auto names = expand_node_names(head.value, defined_.size());
  if (!names) return report_line(report_, head, names.error().detail);
  if (!report_.reserve(head.place, names->size() * bytes_of(line))) return;
  const auto beside = [&](std::string_view key, std::string& list) {
    auto expanded = expand_beside(key, std::exchange(list, {}), names->size());
    if (!expanded) report_line(report_, head, expanded.error().detail);
    return std::move(expanded).value_or(std::vector<std::string>());
  };
  const auto hosts = beside("NodeHostname", line.host_name);
  const auto addresses = beside("NodeAddr", line.address);
  for (std::size_t index = 0; index < names->size(); ++index) {
    NodeConfig& node = defined_.emplace_back(static_cast<const NodeConfig&>(line), head.place).node;
    node.name = std::move((*names)[index]);
    node.host_name = pick(hosts, index, node.name);
    node.address = pick(addresses, index, node.host_name);
  }
}

void Nodes::add_generated(Statement nodes, Statement set) {
  auto own_defaults = std::exchange(defaults_, with_defaults(node_keys()));
  if (!nodes.empty()) add_nodes(nodes);
  defaults_ = std::move(own_defaults);
  sets_.emplace(sets_.begin(), set.begin(), set.end());
}

void Nodes::finish(ClusterConfig& config) {
  std::vector<Defined*> order;
  order.reserve(defined_.size());
  for (auto& defined : defined_) order.push_back(&defined);
  const auto by_name = [](const Defined* a, const Defined* b) { return host_name_less(a->node.name, b->node.name); };
  if (!std::ranges::is_sorted(order, by_name)) std::ranges::stable_sort(order, by_name);

  config.nodes.reserve(order.size());
  Place first;
  Place reported;  // A repeated range is one mistake, not one for each node.
  for (Defined* defined : order) {
    if (config.nodes.empty() || config.nodes.back().name != defined->node.name) {
      config.nodes.push_back(std::move(defined->node));
      first = defined->place;
    } else if (std::exchange(reported, defined->place) != defined->place) {
      report_.error(defined->place,
                    format("node {} is already defined at {}", defined->node.name, report_.locate(first)));
    }
  }
  defined_.clear();
  for (const auto& statement : sets_) define_set(statement, config);
  for (const auto& statement : down_) mark_down(statement, config);
}

void Nodes::define_set(Statement statement, ClusterConfig& config) {
  const Entry& head = statement.front();
  NodeSetLine line;
  apply_entries(node_set_keys(), "a node set", statement.subspan(1), line, report_);
  if (!is_free_name(head.value))
    return report_line(report_, head, format("expected {}, other than ALL and DEFAULT", describe(kName)));
  if (config.node_sets.size() == kMaxNodeSets)
    return report_line(report_, head, format("there may be at most {} node sets", kMaxNodeSets));
  if (find_node(config, head.value) || std::ranges::count(config.node_sets, head.value, &NodeSet::name) > 0) {
    return report_line(report_, head, "a node or another set has that name");
  }
  if (line.feature.find_first_of(",&|[(") != std::string::npos) {
    report_.unenforced(head.place, format("NodeSet={}: this release takes one feature, not an expression", head.value));
  }
  auto listed = resolve_listed(config, line.nodes);
  if (!listed) report_line(report_, head, listed.error().detail);
  std::vector<NodeIndex> nodes = std::move(listed).value_or(std::vector<NodeIndex>());
  const std::size_t most = nodes.size() + (line.feature.empty() ? 0 : config.nodes.size());
  if (!report_.reserve(head.place, most * sizeof(NodeIndex))) return;
  for (NodeIndex index = 0; !line.feature.empty() && index < config.nodes.size(); ++index) {
    if (std::ranges::count(config.nodes[index].features, line.feature) > 0) nodes.push_back(index);
  }
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  auto sets = expand_hostlist(line.nodes).value_or(std::vector<std::string>());
  std::erase_if(sets, [&](const std::string& name) { return find_node(config, name).has_value(); });
  config.node_sets.push_back({head.value, std::move(nodes), line.feature, std::move(sets)});
}

void Nodes::mark_down(Statement statement, ClusterConfig& config) {
  const Entry& head = statement.front();
  NodeLine line = with_defaults(down_node_keys());
  apply_entries(down_node_keys(), "DownNodes", statement.subspan(1), line, report_);
  const auto nodes = resolve_listed(config, head.value);
  if (!nodes) return report_line(report_, head, nodes.error().detail);
  if (!report_.reserve(head.place, nodes->size() * (line.reason.size() + 1))) return;
  for (const NodeIndex index : *nodes) {
    config.nodes[index].state = line.state;
    config.nodes[index].reason = line.reason;
  }
}

Result<std::vector<NodeIndex>> resolve_listed(const ClusterConfig& config, std::string_view list) {
  auto nodes = resolve_nodes(config, list);
  if (nodes) return nodes;
  auto names = expand_hostlist(list);
  if (!names) return fail(ErrorCode::InvalidNodeName, names.error().detail);
  std::erase_if(*names, [&](const std::string& name) {
    return find_node(config, name) || iequals(name, "ALL") ||
           std::ranges::count(config.node_sets, name, &NodeSet::name) > 0;
  });
  return fail(ErrorCode::InvalidNodeName, format("no NodeName line defines {}", excerpt(fold_hostlist(*names))));
}

}  // namespace sluice::config
