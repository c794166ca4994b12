#include <algorithm>
#include <array>
#include <iterator>

#include "api/metrics/families.h"
#include "base/text.h"
#include "documents/node_standing.h"
#include "render/node_state.h"

namespace sluice::api {
namespace {

using Node = const wire::NodeFigures&;

const NodeTally& tally_of(Node node) {
  static const NodeTally nothing;
  return node.tally ? **node.tally : nothing;
}

std::uint64_t unallocated_cpus(Node node) {
  return node.standing.effective_cpus - std::min(node.standing.effective_cpus, node.standing.allocated_cpus);
}

// As sinfo's %C counts them.
std::uint64_t idle_cpus(Node node) {
  return render::is_out_of_service(documents::view_of(node.standing)) ? 0 : unallocated_cpus(node);
}

struct Amount {
  std::string_view suffixes;  // Slurm's, and Soperator's where that differs.
  std::string_view help;
  std::uint64_t (*read)(Node);
};

constexpr Amount kAmounts[] = {
    {"cpus,cpus_total", "CPUs", [](Node n) -> std::uint64_t { return n.cpus; }},
    {"cpus_effective", "CPUs that jobs may have", [](Node n) -> std::uint64_t { return n.standing.effective_cpus; }},
    {"cpus_alloc,cpus_allocated", "CPUs that jobs have",
     [](Node n) -> std::uint64_t { return n.standing.allocated_cpus; }},
    {"cpus_idle", "CPUs that are free and in service", idle_cpus},
    {"memory_bytes,memory_total_bytes", "Memory", [](Node n) { return n.memory * kBytesPerMegabyte; }},
    {"memory_effective_bytes", "Memory that jobs may have",
     [](Node n) { return n.effective_memory * kBytesPerMegabyte; }},
    {"memory_alloc_bytes,memory_allocated_bytes", "Memory that jobs have",
     [](Node n) { return n.allocated_memory * kBytesPerMegabyte; }},
    {"memory_free_bytes", "Free memory, as last reported",
     [](Node n) { return n.health.free_memory * kBytesPerMegabyte; }},
    {"gpus", "GPUs, once registered",
     [](Node n) { return tally_of(n).gpus.allocated + tally_of(n).gpus.idle + tally_of(n).gpus.unavailable; }},
    {"gpus_alloc", "GPUs that jobs have", [](Node n) { return tally_of(n).gpus.allocated; }},
};

struct StateCount {
  std::string_view suffix;
  std::string_view filter;  // As for sinfo --states.
};

constexpr StateCount kStates[] = {
    {"", "all"},
    {"_alloc", "allocated&~mixed"},
    {"_mixed", "mixed"},
    {"_idle", "idle"},
    {"_down", "down"},
    {"_unknown", "unknown"},
    {"_future", "future"},
    {"_completing", "completing"},
    {"_drain", "drain"},
    {"_drained", "drained"},
    {"_fail", "fail"},
    {"_draining", "draining"},
    {"_maint", "maint"},
    {"_invalid_reg", "invalid_reg"},
    {"_resv", "reserved"},
    {"_noresp", "not_responding"},
    {"_cloud", "cloud"},
    {"_power_down", "power_down"},
    {"_power_up", "power_up"},
    {"_powered_down", "powered_down"},
    {"_powering_down", "powering_down"},
    {"_powering_up", "powering_up"},
};

struct Group {
  std::string labels;
  std::array<std::uint64_t, std::size(kStates)> states{};
  std::array<std::uint64_t, std::size(kAmounts)> amounts{};

  void add(Node node) {
    static const auto filters = [] {
      std::array<render::NodeStateFilter, std::size(kStates)> all;
      for (std::size_t row = 0; row < all.size(); ++row)
        all[row] = *render::NodeStateFilter::parse(kStates[row].filter);
      return all;
    }();
    const auto view = documents::view_of(node.standing);
    for (std::size_t row = 0; row < states.size(); ++row) states[row] += filters[row].passes(view) ? 1 : 0;
    for (std::size_t row = 0; row < amounts.size(); ++row) amounts[row] += kAmounts[row].read(node);
  }
};

void write_groups(Exposition& out, std::string_view prefix, std::span<const Group> groups) {
  for (std::size_t row = 0; row < std::size(kStates); ++row) {
    out.gauge(format("{}{}", prefix, kStates[row].suffix), format("Nodes in the states {}", kStates[row].filter));
    for (const auto& group : groups) out.sample(group.states[row], group.labels);
  }
  for (std::size_t row = 0; row < std::size(kAmounts); ++row) {
    out.gauge(format("{}_{}", prefix, split_once(kAmounts[row].suffixes, ',').before), kAmounts[row].help);
    for (const auto& group : groups) out.sample(group.amounts[row], group.labels);
  }
}

// By index, without those that the caller may not see.
void each_node_of(const wire::PartitionNodes& partition, const wire::Figures& figures, auto visit) {
  for (const auto index : partition.nodes) {
    const auto node = std::ranges::lower_bound(figures.nodes, index, {}, &wire::NodeFigures::index);
    if (node != figures.nodes.end() && node->index == index) visit(*node);
  }
}

std::string name_of(Node node) { return label("node", node.standing.name); }

std::string info_of(Node node, bool with_reason) {
  const auto& standing = node.standing;
  const auto view = documents::view_of(standing);
  const auto complete = render::complete_state(view);
  return format(R"({},{},{},state_is_drain="{}",state_is_maintenance="{}",state_is_reserved="{}",{})", name_of(node),
                label("state", render::long_state(view)), label("state_base", split_once(complete, '+').before),
                standing.drain, standing.maintenance, standing.reserved,
                label("reason", with_reason ? standing.reason : ""));
}

void write_spells(Exposition& out, const wire::Figures& figures, std::string_view name, std::string_view condition,
                  Spells NodeTally::* which) {
  out.histogram(format("slurm_node_{}_duration_seconds", name),
                format("Past periods in which the node was {}", condition));
  for (const auto& node : figures.nodes) {
    const auto& spells = tally_of(node).*which;
    if (spells.by_length.empty()) continue;
    out.buckets({{spells.by_length.begin(), spells.by_length.end()}, spells.seconds}, kSpellBounds, 1, name_of(node));
  }
  out.gauge(format("sluice_node_{}_start_time_seconds", name),
            format("Since when the node is {}, if it is", condition));
  for (const auto& node : figures.nodes) {
    if (const Instant since = (tally_of(node).*which).since; since != 0) out.sample(since, name_of(node));
  }
}

void write_tallies(Exposition& out, const wire::Figures& figures) {
  out.counter("slurm_node_fails_total", "Times that the node went down, or began to drain, while in service");
  for (const auto& node : figures.nodes) out.sample(tally_of(node).failures, name_of(node));
  write_spells(out, figures, "unavailability", "down or drained", &NodeTally::unavailable);
  write_spells(out, figures, "draining", "draining", &NodeTally::draining);
  out.counter("slurm_node_gpu_seconds_total", "Time that the node's GPUs have spent in each state");
  for (const auto& node : figures.nodes) {
    if (tally_of(node).gpus == GpuSplit{}) continue;
    const auto seconds = gpu_seconds_until(tally_of(node), figures.time);
    out.sample(seconds.allocated, name_of(node) + R"(,state="allocated")");
    out.sample(seconds.idle, name_of(node) + R"(,state="idle")");
    out.sample(seconds.unavailable, name_of(node) + R"(,state="unavailable")");
  }
}

}  // namespace

void write_node_totals(Exposition& out, const wire::Figures& figures) {
  Group all;
  for (const auto& node : figures.nodes) all.add(node);
  write_groups(out, "slurm_nodes", {&all, 1});
}

void write_nodes_by_partition(Exposition& out, const wire::Figures& figures) {
  out.gauge("slurm_partitions", "Partitions").sample(figures.partitions.size());
  out.gauge("sluice_partition_up", "Whether the partition's state is UP");
  std::vector<Group> groups;
  groups.reserve(figures.partitions.size());
  for (const auto& partition : figures.partitions) {
    auto& group = groups.emplace_back(label("partition", partition.name));
    out.sample(partition.state == PartitionState::Up ? 1 : 0, group.labels);
    each_node_of(partition, figures, [&](Node node) { group.add(node); });
  }
  write_groups(out, "slurm_partition_nodes", groups);
}

void write_each_node(Exposition& out, const wire::Figures& figures, bool with_reasons) {
  std::vector<std::string> names;
  names.reserve(figures.nodes.size());
  out.gauge("slurm_node_info", "1 for each node, with its state");
  for (const auto& node : figures.nodes) {
    names.push_back(name_of(node));
    out.sample(1, info_of(node, with_reasons));
  }
  out.gauge("slurm_node_partition", "1 for each partition of each node");
  for (const auto& partition : figures.partitions) {
    const auto labels = label("partition", partition.name);
    each_node_of(partition, figures, [&](Node node) { out.sample(1, name_of(node) + ',' + labels); });
  }
  for (const auto& amount : kAmounts) {
    for (const auto suffix : split(amount.suffixes)) {
      out.gauge(format("slurm_node_{}", suffix), amount.help);
      for (std::size_t row = 0; row < names.size(); ++row) out.sample(amount.read(figures.nodes[row]), names[row]);
    }
  }
  out.gauge("sluice_node_load", "The load average, as last reported");
  for (std::size_t row = 0; row < names.size(); ++row) {
    out.real_sample(figures.nodes[row].health.load_hundredths / 100.0, names[row]);
  }
  write_tallies(out, figures);
}

}  // namespace sluice::api
