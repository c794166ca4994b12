#include "documents/node_groups.h"

#include <algorithm>

#include "base/text.h"
#include "documents/nodes.h"
#include "documents/partitions.h"

namespace sluice::documents {
namespace {

using namespace render;
using Group = const NodeGroup&;

template <auto kMember>
auto least(Group group) {
  return range_of(group, [](const NodeView& node) -> std::int64_t { return node.config.*kMember; }).least;
}
template <auto kMember>
auto most(Group group) {
  return range_of(group, [](const NodeView& node) -> std::int64_t { return node.config.*kMember; }).most;
}

NodeRange loads(Group group) {
  return range_of(group, [](const NodeView& node) -> std::int64_t { return node.health.load_hundredths; });
}

Number64 free_memory(Group group, std::int64_t NodeRange::* end) {
  if (!first_node(group).registered) return {};
  return range_of(group, [](const NodeView& node) -> std::int64_t { return node.health.free_memory; }).*end;
}

std::vector<std::string_view> names(Group group) {
  std::vector<std::string_view> all;
  all.reserve(group.nodes.size());
  for (const auto* node : group.nodes) all.emplace_back(node->config.name);
  return all;
}

const Object<Each<NodeGroup>>& node_groups_reply_schema() {
  static const Object<NodeGroup> group{
      "sinfo_data",
      {
          {"port", "0, since node daemons dial the controller", types::integer()},
          {"node.state", "Their state, and then any flags", kNodeStates,
           [](Group g) { return g.nodes.empty() ? std::vector<std::string_view>() : state_names(first_node(g)); }},
          {"nodes.allocated", "How many have jobs", [](Group g) { return node_tally(g).allocated; }},
          {"nodes.idle", "How many could take one", [](Group g) { return node_tally(g).idle; }},
          {"nodes.other", "How many could not", [](Group g) { return node_tally(g).other; }},
          {"nodes.total", "How many there are", [](Group g) { return g.nodes.size(); }},
          {"nodes.hostnames", "Unused", list_of(types::text())},
          {"nodes.addresses", "Unused", list_of(types::text())},
          {"nodes.nodes", "Their names", [](Group g) { return names(g); }},
          {"cpus.allocated", "The CPUs that jobs have", [](Group g) { return cpu_tally(g).allocated; }},
          {"cpus.idle", "Those that jobs could have", [](Group g) { return cpu_tally(g).idle; }},
          {"cpus.other", "Those out of service", [](Group g) { return cpu_tally(g).other; }},
          {"cpus.total", "All of them", [](Group g) { return cpu_tally(g).total(); }},
          {"cpus.minimum", "The least of a node", [](Group g) { return least<&NodeConfig::cpus>(g); }},
          {"cpus.maximum", "The most of a node", [](Group g) { return most<&NodeConfig::cpus>(g); }},
          {"cpus.load.minimum", "The least load, times 100", [](Group g) { return loads(g).least; }},
          {"cpus.load.maximum", "The most", [](Group g) { return loads(g).most; }},
          {"cpus.per_node.max", "The partition's MaxCPUsPerNode",
           [](Group g) { return count_limit(g.partition->max_cpus_per_node); }},
          {"sockets.minimum", "The least sockets", [](Group g) { return least<&NodeConfig::sockets>(g); }},
          {"sockets.maximum", "The most", [](Group g) { return most<&NodeConfig::sockets>(g); }},
          {"cores.minimum", "The least cores of a socket",
           [](Group g) { return least<&NodeConfig::cores_per_socket>(g); }},
          {"cores.maximum", "The most", [](Group g) { return most<&NodeConfig::cores_per_socket>(g); }},
          {"threads.minimum", "The least threads of a core",
           [](Group g) { return least<&NodeConfig::threads_per_core>(g); }},
          {"threads.maximum", "The most", [](Group g) { return most<&NodeConfig::threads_per_core>(g); }},
          {"disk.minimum", "The least megabytes of disk", [](Group g) { return least<&NodeConfig::tmp_disk>(g); }},
          {"disk.maximum", "The most", [](Group g) { return most<&NodeConfig::tmp_disk>(g); }},
          {"memory.minimum", "The least megabytes", [](Group g) { return least<&NodeConfig::memory>(g); }},
          {"memory.maximum", "The most", [](Group g) { return most<&NodeConfig::memory>(g); }},
          {"memory.free.minimum", "The least found free", [](Group g) { return free_memory(g, &NodeRange::least); }},
          {"memory.free.maximum", "The most", [](Group g) { return free_memory(g, &NodeRange::most); }},
          {"memory.allocated", "The megabytes that jobs have of each",
           [](Group g) { return first_node(g).allocated_memory; }},
          {"weight.minimum", "The least weight", [](Group g) { return least<&NodeConfig::weight>(g); }},
          {"weight.maximum", "The most", [](Group g) { return most<&NodeConfig::weight>(g); }},
          {"features.total", "Their features", [](Group g) { return join(first_node(g).config.features); }},
          {"features.active", "The same", [](Group g) { return join(first_node(g).config.features); }},
          {"gres.total", "The generic resources of each", [](Group g) -> auto& { return first_node(g).config.gres; }},
          {"gres.used", "Those that jobs have", [](Group g) -> auto& { return first_node(g).gres_used; }},
          {"cluster", "Unused", types::text()},
          {"comment", "An administrator's note", [](Group g) -> auto& { return first_node(g).record.comment; }},
          {"extra", "Any text", [](Group g) -> auto& { return first_node(g).record.extra; }},
          {"reason.description", "Why they are down or drained",
           [](Group g) -> auto& { return first_node(g).record.reason; }},
          {"reason.time", "Since when", [](Group g) { return first_node(g).record.reason_time; }},
          {"reservation", "The reservation that has them now",
           [](Group g) -> auto& { return first_node(g).reservation; }},
          {"reason_set_by_user", "Who gave the reason",
           [](Group g) -> auto& { return first_node(g).record.reason_user; }},
          {"resource_spec.cpus", "CPUs left to the system",
           [](Group g) { return first_node(g).config.specialized_cpus.to_string(); }},
          {"resource_spec.memory", "Megabytes left to the system",
           [](Group g) { return first_node(g).config.specialized_memory; }},
          {"partition", "Their partition", partition_schema(), [](Group g) -> auto& { return *g.partition; }},
      }};
  static const auto schema = list_reply("openapi_sinfo_resp", "sinfo", "Groups of like nodes", group);
  return schema;
}

}  // namespace

Result<> write_node_groups(const std::vector<NodeGroup>& groups, Reply& reply) {
  return reply.write(node_groups_reply_schema(), each_of(groups));
}

}  // namespace sluice::documents
