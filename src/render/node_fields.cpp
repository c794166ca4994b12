#include "render/node_fields.h"

#include <algorithm>
#include <unordered_map>

#include "base/hostlist.h"
#include "base/text.h"
#include "base/time.h"
#include "model/changeable_features.h"
#include "render/node_state.h"

namespace sluice::render {
namespace {

using Group = const NodeGroup&;
using Node = const NodeView&;

// What it means for the lines when a format has the field.
enum Splits {
  Never,    // It sums up the nodes of a line.
  IfExact,  // Nodes that differ show a range, unless --exact.
  Always,
};

struct NodeField : Field<NodeGroup> {
  Splits splits;
};

// "4", or "4+" if some have more.
template <auto Member>
Cell at_least(Group group) {
  const auto [least, most] = range_of(group, [](Node node) -> std::int64_t { return node.config.*Member; });
  return least == most ? Cell(least) : Cell(least, format("{}+", least));
}

// "10-20", of what the nodes report.
template <auto Member>
Cell reported(Group group, Cell::Speller spell) {
  constexpr std::int64_t kUnknown = kForever;
  const auto [least, most] = range_of(
      group, [](Node node) { return node.registered ? static_cast<std::int64_t>(node.health.*Member) : kUnknown; });
  const auto text = [&](std::int64_t value) { return value == kUnknown ? "N/A" : spell(value); };
  return {least, least == most ? text(least) : text(least) + "-" + text(most)};
}

Cell free_memory(Group group) {
  return reported<&NodeHealth::free_memory>(group, [](std::int64_t size) { return std::to_string(size); });
}

Cell shape(Group group) {
  return format("{}:{}:{}", at_least<&NodeConfig::sockets>(group).text(),
                at_least<&NodeConfig::cores_per_socket>(group).text(),
                at_least<&NodeConfig::threads_per_core>(group).text());
}

Cell state(Group group, std::string (*words)(Node)) {
  return group.nodes.empty() ? Cell(-1, "n/a") : Cell(state_rank(first_node(group)), words(first_node(group)));
}

Cell complete_lower_state(Group group) {
  return state(group, [](Node node) { return to_lower(complete_state(node)); });
}

Cell busy_and_idle(const NodeSums& sums) {
  return {static_cast<std::int64_t>(sums.allocated), format("{}/{}", sums.allocated, sums.idle)};
}

Cell all_sums(const NodeSums& sums) {
  return {static_cast<std::int64_t>(sums.allocated),
          format("{}/{}/{}/{}", sums.allocated, sums.idle, sums.other, sums.total())};
}

Cell node_list(Group group) {
  if (group.nodes.size() <= 1) return Cell::hosts(first_node(group).config.name);
  std::vector<std::string> names;
  names.reserve(group.nodes.size());
  for (const auto* node : group.nodes) names.push_back(node->config.name);
  return Cell::hosts(fold_hostlist(names));
}

Cell time_limit(Seconds limit) { return limit >= kForever ? Cell(limit, "infinite") : Cell(limit, format_duration); }

Cell job_size(Group group) {
  const auto least = std::max(group.partition->min_nodes, 1U);
  const auto most = group.partition->max_nodes;
  if (most == kUnlimited) return {most, format("{}-infinite", least)};
  return least == most ? Cell(most) : Cell(most, format("{}-{}", least, most));
}

Cell max_cpus(Group group) {
  const auto most = group.partition->max_cpus_per_node;
  return most == kUnlimited ? Cell(most, "UNLIMITED") : Cell(most);
}

Cell availability(Group group) {
  const auto state = group.partition->state;
  return {static_cast<std::int64_t>(state), to_lower(partition_state_name(state))};
}

Cell user_and_id(Group group) {
  const auto& record = first_node(group).record;
  return record.reason_user.empty() ? "Unknown" : format("{}({})", record.reason_user, record.reason_uid);
}

Cell booted_features(Group group) { return or_null(join(active_features(first_node(group).config))); }
Cell features(Group group) { return or_null(join(first_node(group).config.features)); }

Cell reason_time(Group group) {
  return {first_node(group).record.reason_time, [](Instant when) { return format_instant(when); }};
}

constexpr NodeField kNodeFields[] = {
    {{{"AllocMem", 0, "ALLOCMEM"}, [](Group g) { return Cell(first_node(g).allocated_memory); }}, Always},
    {{{"AllocNodes", 'S', "ALLOCNODES"}, [](Group g) { return text_or(g.partition->alloc_nodes, "all"); }}, Always},
    {{{"Available", 'a', "AVAIL"}, availability}, Always},
    {{{"Cluster", 'V', "CLUSTER"}, [](Group g) { return Cell(g.cluster); }}, Never},
    {{{"Comment", 0, "COMMENT"}, [](Group g) { return or_null(first_node(g).record.comment); }}, Always},
    {{{"Cores", 'Y', "CORES"}, at_least<&NodeConfig::cores_per_socket>}, IfExact},
    {{{"CPUs", 'c', "CPUS"}, at_least<&NodeConfig::cpus>}, IfExact},
    {{{"CPUsLoad", 'O', "CPU_LOAD"}, [](Group g) { return reported<&NodeHealth::load_hundredths>(g, format_load); }},
     IfExact},
    {{{"CPUsState", 'C', "CPUS(A/I/O/T)"}, [](Group g) { return all_sums(cpu_tally(g)); }}, Never},
    {{{"DefaultTime", 'L', "DEFAULTTIME"},
      [](Group g) { return g.partition->default_time == 0 ? "n/a" : time_limit(g.partition->default_time); }},
     Always},
    {{{"Disk", 'd', "TMP_DISK"}, at_least<&NodeConfig::tmp_disk>}, IfExact},
    {{{"Extra", 0, "EXTRA"}, [](Group g) { return or_null(first_node(g).record.extra); }}, Always},
    {{{"Features", 'f', "AVAIL_FEATURES"}, features}, Always},
    {{{"features_act", 'b', "ACTIVE_FEATURES"}, booted_features}, Always},
    {{{"FreeMem", 'e', "FREE_MEM"}, free_memory}, IfExact},
    {{{"Gres", 'G', "GRES"}, [](Group g) { return or_null(first_node(g).config.gres); }}, Always},
    {{{"GresUsed", 0, "GRES_USED"}, [](Group g) { return or_null(first_node(g).gres_used); }}, Always},
    {{{"Groups", 'g', "GROUPS"}, [](Group g) { return text_or(join(g.partition->allow_groups), "all"); }}, Always},
    {{{"MaxCPUsPerNode", 'B', "MAX_CPUS_PER_NODE"}, max_cpus}, Always},
    {{{"Memory", 'm', "MEMORY"}, at_least<&NodeConfig::memory>}, IfExact},
    {{{"NodeAddr", 'o', "NODE_ADDR"}, [](Group g) { return Cell::hosts(first_node(g).config.address); }}, Always},
    {{{"NodeAI", 'A', "NODES(A/I)"}, [](Group g) { return busy_and_idle(node_tally(g)); }}, Never},
    {{{"NodeAIOT", 'F', "NODES(A/I/O/T)"}, [](Group g) { return all_sums(node_tally(g)); }}, Never},
    {{{"NodeHost", 'n', "HOSTNAMES"}, [](Group g) { return Cell::hosts(first_node(g).config.host_name); }}, Always},
    {{{"NodeList", 'N', "NODELIST"}, node_list}, Never},
    {{{"Nodes", 'D', "NODES"}, [](Group g) { return Cell(g.nodes.size()); }}, Never},
    {{{"OverSubscribe", 'h', "OVERSUBSCRIBE"}, [](Group g) { return Cell(oversubscribe_text(*g.partition)); }}, Always},
    {{{"Partition", 'P', "PARTITION"},
      [](Group g) { return Cell(g.partition->name + (g.partition->is_default ? "*" : "")); }},
     Always},
    {{{"PartitionName", 'R', "PARTITION"}, [](Group g) { return Cell(g.partition->name); }}, Always},
    // Node daemons dial the controller, so they have no port to show.
    {{{"Port", 0, "PORT"}, always_zero}, Never},
    {{{"PreemptMode", 'M', "PREEMPT_MODE"},
      [](Group g) { return Cell(preempt_mode_name(g.partition->preempt_mode.value_or(PreemptMode()))); }},
     Always},
    {{{"PriorityJobFactor", 'I', "PRIO_JOB_FACTOR"}, [](Group g) { return Cell(g.partition->priority_job_factor); }},
     Always},
    {{{"PriorityTier Priority", 'p', "PRIO_TIER"}, [](Group g) { return Cell(g.partition->priority_tier); }}, Always},
    {{{"Reason", 'E', "REASON"}, [](Group g) { return text_or(first_node(g).record.reason, "none"); }}, Always},
    {{{"Reservation", 'i', "RESERVATION"}, [](Group g) { return Cell(first_node(g).reservation); }}, Always},
    {{{"Root", 'r', "ROOT"}, [](Group g) { return Cell(g.partition->root_only ? "yes" : "no"); }}, Always},
    {{{"Size", 's', "JOB_SIZE"}, job_size}, Always},
    {{{"SocketCoreThread", 'z', "S:C:T"}, shape}, IfExact},
    {{{"Sockets", 'X', "SOCKETS"}, at_least<&NodeConfig::sockets>}, IfExact},
    {{{"StateCompact", 't', "STATE"}, [](Group g) { return state(g, compact_state); }}, Always},
    {{{"StateComplete", 0, "STATECOMPLETE"}, complete_lower_state}, Always},
    {{{"StateLong State", 'T', "STATE"}, [](Group g) { return state(g, long_state); }}, Always},
    {{{"Threads", 'Z', "THREADS"}, at_least<&NodeConfig::threads_per_core>}, IfExact},
    {{{"Time", 'l', "TIMELIMIT"}, [](Group g) { return time_limit(g.partition->max_time); }}, Always},
    {{{"TimeStamp", 'H', "TIMESTAMP"}, reason_time}, Always},
    {{{"User", 'u', "USER"}, [](Group g) { return text_or(first_node(g).record.reason_user, "Unknown"); }}, Always},
    {{{"UserLong", 'U', "USER"}, user_and_id}, Always},
    {{{"Version", 'v', "VERSION"}, [](Group g) { return text_or(first_node(g).version, "N/A"); }}, Always},
    {{{"Weight", 'w', "WEIGHT"}, at_least<&NodeConfig::weight>}, IfExact},
};

constexpr Field<NodeGroup> kPartitionPositionKey{{}, [](Group g) { return Cell(g.partition_position); }};

// Equal for two groups of one node if they belong on one line.
std::string line_key(Group group, const Layout& layout, bool exact) {
  std::string key;
  for (const auto& column : layout.columns) {
    const auto& field = static_cast<const NodeField&>(*column.field);
    if (field.splits == Always || (field.splits == IfExact && exact)) key.append(field.get(group).text()) += '\0';
  }
  return key;
}

}  // namespace

NodeRange range_of(const NodeGroup& group, std::int64_t (*measure)(const NodeView&)) {
  if (group.nodes.empty()) return {};
  const auto [least, most] = std::ranges::minmax(group.nodes, {}, [&](const auto* node) { return measure(*node); });
  return {measure(*least), measure(*most)};
}

const NodeView& first_node(const NodeGroup& group) {
  static const NodeView kNoNode;
  return group.nodes.empty() ? kNoNode : *group.nodes.front();
}

NodeSums node_tally(const NodeGroup& group) {
  NodeSums tally;
  for (const auto* node : group.nodes) {
    ++(is_busy(*node) ? tally.allocated : is_out_of_service(*node) ? tally.other : tally.idle);
  }
  return tally;
}

NodeSums cpu_tally(const NodeGroup& group) {
  NodeSums tally;
  for (const auto* node : group.nodes) {
    const auto allocated = node->record.down ? 0 : std::min(node->allocated_cpus, node->config.cpus);
    tally.allocated += allocated;
    (is_out_of_service(*node) ? tally.other : tally.idle) += node->config.cpus - allocated;
  }
  return tally;
}

Catalogue node_fields() { return catalogue_of<NodeField>(kNodeFields); }
const FieldInfo& partition_position_key() { return kPartitionPositionKey; }

std::vector<std::vector<std::uint32_t>> partitions_of_nodes(const std::vector<PartitionConfig>& partitions,
                                                            const std::vector<NodeView>& nodes) {
  std::vector<std::vector<std::uint32_t>> positions(nodes.size());
  for (std::uint32_t position = 0; position < partitions.size(); ++position) {
    for (const NodeIndex index : partitions[position].nodes) {
      const auto node = std::ranges::lower_bound(nodes, index, {}, &NodeView::index);
      if (node != nodes.end() && node->index == index) positions[node - nodes.begin()].push_back(position);
    }
  }
  return positions;
}

std::vector<NodeGroup> group_nodes(const std::vector<PartitionConfig>& partitions, const std::vector<NodeView>& nodes,
                                   const Layout& layout, Grouping grouping, std::string_view cluster) {
  std::vector<NodeGroup> groups;
  std::unordered_map<std::string, std::size_t> group_by_key;
  std::vector<bool> has_line(partitions.size());
  const auto memberships = partitions_of_nodes(partitions, nodes);
  NodeGroup one{.nodes = {nullptr}, .cluster = cluster};
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    one.nodes[0] = &nodes[at];
    for (const auto position : memberships[at]) {
      one.partition = &partitions[position];
      one.partition_position = position;
      has_line[position] = true;
      const auto line =
          grouping.per_node
              ? groups.size()
              : group_by_key.try_emplace(line_key(one, layout, grouping.exact), groups.size()).first->second;
      if (line == groups.size()) groups.push_back(one);
      auto& group = groups[line];
      if (group.nodes.back() != &nodes[at]) group.nodes.push_back(&nodes[at]);
      group.partition_position = std::min<std::size_t>(group.partition_position, position);
      group.partition = &partitions[group.partition_position];
    }
  }
  if (grouping.per_node || !(layout.shows("Partition") || layout.shows("PartitionName"))) return groups;
  for (std::size_t position = 0; position < partitions.size(); ++position) {
    if (!has_line[position]) groups.push_back({&partitions[position], position, {}, cluster});
  }
  return groups;
}

std::string_view partition_state_name(PartitionState state) {
  switch (state) {
    case PartitionState::Up: return "UP";
    case PartitionState::Down: return "DOWN";
    case PartitionState::Drain: return "DRAIN";
    case PartitionState::Inactive: return "INACTIVE";
  }
  return "UNKNOWN";
}

std::string oversubscribe_text(const PartitionConfig& partition) {
  switch (partition.over_subscribe) {
    case OverSubscribe::Exclusive: return "EXCLUSIVE";
    case OverSubscribe::Yes: return format("YES:{}", partition.jobs_per_resource);
    case OverSubscribe::Force: return format("FORCE:{}", partition.jobs_per_resource);
    default: return "NO";
  }
}

std::string format_load(std::int64_t hundredths) { return format("{}.{:02}", hundredths / 100, hundredths % 100); }

}  // namespace sluice::render
