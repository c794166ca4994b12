#include "core/node_table.h"

#include <algorithm>

#include "base/hostlist.h"
#include "config/dynamic_nodes.h"
#include "config/value.h"
#include "core/care.h"
#include "core/configure.h"
#include "core/devices.h"
#include "core/nodes.h"
#include "core/numbered_orders.h"
#include "model/limits.h"

namespace sluice::core {
namespace {

using Line = std::vector<Setting>;

struct Addition {
  NodeConfig node;
  Line line;  // For this node alone.
  Hardware hardware;
};

Node new_node(const State& state, const NodeConfig& defined) {
  using enum InitialNodeState;
  Node node{.record = {.name = defined.name,
                       .down = defined.state == Down,
                       .drain = defined.state == Drain,
                       .fail = defined.state == Fail,
                       .future = defined.state == Future,
                       .reason = defined.reason},
            .heard_time = state.now};
  if (defined.state == Cloud) node.record.power.stage = PowerStage::Off;
  if (!defined.reason.empty()) {
    node.record.reason_user = "root";
    node.record.reason_time = state.now;
  }
  return node;
}

Result<NodeConfig> definition_of(const Node& node) {
  auto defined = config::define_nodes(node.record.definition);
  if (!defined) return fail(format("{}: {}", node.record.name, describe(defined.error())));
  return std::move(defined->front());
}

// Adds those of `nodes` that can be added, and calls `on_failure` with each of the others.
void add_what_fits(ClusterConfig& site, std::span<const NodeConfig> nodes,
                   const std::function<void(const NodeConfig&, const Error&)>& on_failure) {
  if (nodes.empty()) return;
  auto grown = site;
  if (const auto added = config::add_nodes(grown, {nodes.begin(), nodes.end()})) {
    site = std::move(grown);
  } else if (nodes.size() == 1) {
    on_failure(nodes.front(), added.error());
  } else {
    add_what_fits(site, nodes.first(nodes.size() / 2), on_failure);
    add_what_fits(site, nodes.subspan(nodes.size() / 2), on_failure);
  }
}

Result<std::vector<Addition>> define(const std::string& names, const Line& keys) {
  Line line{{"NodeName", names}};
  std::size_t bytes = 0;
  for (const auto& setting : keys) {
    if ((bytes += setting.key.size() + setting.value.size()) > kMaxListBytes) return fail(ErrorCode::TooLarge);
    line.push_back(setting);
  }
  auto nodes = config::define_nodes(line);
  if (!nodes) return fail(nodes.error());
  std::vector<Addition> additions;
  additions.reserve(nodes->size());
  for (auto& node : *nodes) {
    Line own{{"NodeName", node.name}, {"NodeHostname", node.host_name}, {"NodeAddr", node.address}};
    for (const auto& setting : keys) {
      if (!config::has_name("NodeHostname|NodeAddr", setting.key)) own.push_back(setting);
    }
    additions.push_back({std::move(node), std::move(own)});
  }
  return additions;
}

Result<Addition> define(const ClusterConfig& site, const Newcomer& newcomer) {
  auto keys = config::parse_node_keys(newcomer.definition);
  if (!keys) return fail(keys.error());
  complete_definition(site, newcomer.name, newcomer.hardware, *keys);
  auto additions = define(newcomer.name, *keys);
  if (!additions) return fail(additions.error());
  additions->front().hardware = newcomer.hardware;
  return std::move(additions->front());
}

// State::site has them already.
void finish_adding(State& state, std::vector<Addition> additions) {
  auto known = std::move(state.nodes);
  for (auto& [defined, line, hardware] : additions) {
    auto& record = known.emplace_back(new_node(state, defined)).record;
    record.definition = std::move(line);
    record.hardware = std::move(hardware);
    state.batch.nodes.push_back(record);
    state.note("node {} created", record.name);
  }
  arrange_nodes(state, std::move(known));
  rebuild(state);
}

Error table_is_full(const State& state) {
  return {ErrorCode::Other, format("MaxNodeCount is {}, which leaves no room",
                                   std::max<std::size_t>(state.site.max_node_count, state.nodes.size()))};
}

Result<> check_deletable(const State& state, NodeIndex index) {
  const Node& node = state.nodes[index];
  const auto& name = node.record.name;
  if (node.record.definition.empty()) return fail(format("node {} is in slurm.conf, so it cannot be deleted", name));
  if (!node.jobs.empty()) return fail(ErrorCode::NodesBusy, format("node {} has jobs", name));
  for (const auto& [reservation, reserved] : state.reservations.all) {
    if (std::ranges::count(reserved.nodes, index) != 0) {
      return fail(ErrorCode::NodesBusy, format("node {} is in reservation {}", name, reservation));
    }
  }
  return {};
}

// Or else the edits could not be made again after a restart.
void strike_from_edits(State& state, const std::set<std::string, std::less<>>& gone) {
  const auto is_gone = [&](std::string_view name) {
    return gone.contains(name.substr(name.starts_with('+') || name.starts_with('-') ? 1 : 0));
  };
  for (auto& edit : state.partition_edits.edits) {
    for (auto& [key, value] : edit.changes) {
      auto names = config::has_name("Nodes|Nodes+|Nodes-", key) ? expand_hostlist(value) : fail("");
      if (!names || std::erase_if(*names, is_gone) == 0) continue;
      if (names->empty() && (value.starts_with('+') || value.starts_with('-'))) key = "Nodes+";
      value = join(*names);
    }
  }
  state.batch.partition_edits = state.partition_edits;
}

// All that a job's share of the node is counted in.
auto resources_of(const NodeConfig& node) {
  return std::tie(node.cpus, node.boards, node.sockets, node.cores_per_socket, node.threads_per_core, node.memory,
                  node.declared_gres, node.specialized_cpus, node.specialized_memory);
}

// Their holds, power and history stay.
Result<> redefine_nodes(State& state, const Actor& actor, const std::string& names, const Line& keys) {
  auto additions = define(names, keys);
  const auto indices = resolve_nodes(*state.config, names);
  if (!additions) return fail(additions.error());
  if (!indices || indices->empty()) return fail(ErrorCode::InvalidNodeName);
  std::vector<NodeConfig> nodes;
  bool keeps_features = true;
  for (const auto& addition : *additions) {
    const Node* node = state.find_node(addition.node.name);
    if (node == nullptr || node->record.definition.empty())
      return fail(format("{} is no dynamic node, so it cannot be redefined", addition.node.name));
    const auto former = definition_of(*node);
    if (!node->jobs.empty() && (!former || resources_of(*former) != resources_of(addition.node)))
      return fail(ErrorCode::NodesBusy, format("node {} has jobs", addition.node.name));
    keeps_features = keeps_features && former && former->features == addition.node.features;
    nodes.push_back(addition.node);
  }
  auto changed = state.site;
  config::remove_nodes(changed, *indices);
  SLUICE_TRY(config::add_nodes(changed, std::move(nodes)));
  // A partition that scontrol has given these nodes by name must keep them.
  for (auto former = state.site.partitions.begin(); auto& partition : changed.partitions) {
    if (keeps_features || partition.node_sets.empty()) partition = *former;
    ++former;
  }
  state.site = std::move(changed);
  for (auto& addition : *additions) {
    auto& record = state.find_node(addition.node.name)->record;
    record.definition = std::move(addition.line);
    state.batch.nodes.push_back(record);
  }
  state.note("node {} redefined by {}", names, actor.identity.user);
  arrange_nodes(state, std::move(state.nodes));
  rebuild(state);
  for (const auto index : *indices) {
    if (state.nodes[index].connected) recheck_hardware(state, state.nodes[index]);
  }
  return {};
}

}  // namespace

void arrange_nodes(State& state, std::vector<Node> known) {
  index_nodes(state.site);
  state.nodes.clear();
  state.node_timers.clear();
  for (const auto& defined : state.site.nodes) state.nodes.push_back(new_node(state, defined));
  for (auto& node : known) {
    if (const auto index = find_node(state.site, node.record.name)) {
      state.nodes[*index] = std::move(node);
      continue;
    }
    drop_numbered_orders(state, node);
    forget_care(state, node);
    if (node.connected) state.effects.orders.push_back({node.record.name, Disconnect{}});
  }
}

void restore_dynamic_nodes(State& state, std::vector<Node>& known) {
  std::vector<NodeConfig> dynamic;
  for (auto& node : known) {
    if (node.record.definition.empty()) continue;
    if (find_node(state.site, node.record.name)) {
      make_static(state, node);
    } else if (auto defined = definition_of(node)) {
      dynamic.push_back(std::move(*defined));
    } else {
      state.note("a dynamic node is left out: {}", describe(defined.error()));
    }
  }
  add_what_fits(state.site, dynamic, [&](const NodeConfig& node, const Error& error) {
    state.note("a dynamic node is left out: {}: {}", node.name, describe(error));
  });
}

Result<std::vector<Node*>> keep_dynamic_nodes(State& state, ClusterConfig& files) {
  std::vector<Node*> overtaken;
  std::vector<NodeConfig> dynamic;
  for (auto& node : state.nodes) {
    if (node.record.definition.empty()) continue;
    if (find_node(files, node.record.name)) {
      overtaken.push_back(&node);
      continue;
    }
    auto defined = definition_of(node);
    if (!defined) return fail(defined.error());
    dynamic.push_back(std::move(*defined));
  }
  if (!dynamic.empty()) SLUICE_TRY(config::add_nodes(files, std::move(dynamic)));
  return overtaken;
}

void make_static(State& state, Node& node) {
  node.record.definition.clear();
  node.record.address.clear();
  state.batch.nodes.push_back(node.record);
}

Result<> create_nodes(State& state, const Actor& actor, const UpdateNodes& request) {
  if (!actor.admin) return fail(ErrorCode::InvalidUser);
  const auto names = expand_hostlist(request.nodes);
  if (!names) return fail(ErrorCode::InvalidNodeName, names.error().detail);
  const auto redefines = [](const Setting& one) { return iequals(one.key, "Redefine") && iequals(one.value, "yes"); };
  if (auto keys = request.changes; std::erase_if(keys, redefines) != 0)
    return redefine_nodes(state, actor, request.nodes, keys);
  if (state.nodes.size() + names->size() > state.site.max_node_count) return fail(table_is_full(state));
  auto additions = define(request.nodes, request.changes);
  if (!additions) return fail(additions.error());
  std::vector<NodeConfig> nodes;
  nodes.reserve(additions->size());
  for (const auto& addition : *additions) nodes.push_back(addition.node);
  if (nodes.front().state != InitialNodeState::Future && nodes.front().state != InitialNodeState::Cloud) {
    return fail(ErrorCode::InvalidNodeState, "a created node needs State=FUTURE or State=CLOUD");
  }
  auto grown = state.site;
  SLUICE_TRY(config::add_nodes(grown, std::move(nodes)));
  state.site = std::move(grown);
  finish_adding(state, std::move(*additions));
  return {};
}

Result<> delete_nodes(State& state, const Actor& actor, const UpdateNodes& request) {
  if (!actor.admin) return fail(ErrorCode::InvalidUser);
  const auto indices = resolve_nodes(*state.config, request.nodes);
  if (!indices || indices->empty()) return fail(ErrorCode::InvalidNodeName);
  std::set<std::string, std::less<>> gone;
  for (const auto index : *indices) {
    SLUICE_TRY(check_deletable(state, index));
    gone.insert(state.nodes[index].record.name);
  }
  config::remove_nodes(state.site, *indices);
  strike_from_edits(state, gone);
  std::erase_if(state.batch.nodes, [&](const NodeRecord& record) { return gone.contains(record.name); });
  state.batch.removed_nodes.insert(state.batch.removed_nodes.end(), gone.begin(), gone.end());
  state.note("node {} deleted by {}", fold_nodes(*state.config, *indices), actor.identity.user);
  arrange_nodes(state, std::move(state.nodes));
  rebuild(state);
  return {};
}

std::vector<Result<>> admit_newcomers(State& state, const std::vector<Newcomer>& newcomers) {
  const std::size_t most = state.site.max_node_count != 0 ? state.site.max_node_count : kMaxHostsInList;
  std::map<std::string, Result<>> outcomes;
  std::vector<Addition> additions;
  std::vector<NodeConfig> nodes;
  for (const auto& newcomer : newcomers) {
    const auto [outcome, is_first] = outcomes.try_emplace(newcomer.name);
    if (!is_first || state.find_node(newcomer.name) != nullptr) continue;
    auto addition =
        state.nodes.size() + nodes.size() < most ? define(state.site, newcomer) : fail(table_is_full(state));
    if (addition) {
      nodes.push_back(additions.emplace_back(std::move(*addition)).node);
    } else {
      outcome->second = fail(addition.error());
    }
  }
  add_what_fits(state.site, nodes,
                [&](const NodeConfig& node, const Error& error) { outcomes[node.name] = fail(error); });
  std::erase_if(additions, [&](const Addition& addition) { return !outcomes[addition.node.name]; });
  if (!additions.empty()) finish_adding(state, std::move(additions));
  std::vector<Result<>> results;
  results.reserve(newcomers.size());
  for (const auto& newcomer : newcomers) results.push_back(outcomes[newcomer.name]);
  return results;
}

}  // namespace sluice::core
