#include "core/transition.h"

#include <algorithm>

#include "base/hostlist.h"
#include "config/found_gpus.h"
#include "core/accounts.h"
#include "core/clusters.h"
#include "core/configure.h"
#include "core/foresight.h"
#include "versions/declared_accounts.h"
#include "versions/differences.h"

namespace sluice::core {
namespace {

// What a reconfigure does to nodes beside changing their definitions.
void add_node_resets(const State& state, Transition& transition) {
  const auto add = [&](const std::vector<std::string>& names, const Alteration& altered) {
    if (names.empty()) return;
    const auto list = fold_hostlist(names);
    transition.changes.push_back({.kind = "node", .name = list, .alterations = {altered}, .nodes = list});
  };
  std::vector<std::string> updated;
  for (const auto& node : state.nodes) {
    if (node.record.features || node.record.weight || node.record.topology) updated.push_back(node.record.name);
  }
  add(updated, {"Features, Weight and Topology", "as updated", "as defined"});
  std::vector<std::string> overtaken;
  overtaken.reserve(transition.overtaken.size());
  for (const Node* node : transition.overtaken) overtaken.push_back(node->record.name);
  add(overtaken, {"definition", "dynamic", "in the files"});
}

Result<> plan_accounts(State& state, const Actor& actor, const Goal& goal, Transition& transition,
                       accounting::Directory& directory) {
  if (const auto* home = state.clusters->home())
    return fail(format("accounts.cfg: this cluster's accounts are those of {}; apply them there", home->name));
  const std::vector<AccountChange> none;
  auto request = versions::request_for(state.directory, *goal.accounts,
                                       goal.earlier_accounts != nullptr ? *goal.earlier_accounts : none, goal.prune);
  AccountRecords touched;
  if (auto tried = try_accounts(state, actor, request, transition.files.accounting.tracked, touched); !tried)
    return fail(format("accounts.cfg: {}", describe(tried.error())));
  directory.put_all(touched);
  const auto before = transition.changes.size();
  versions::add_differences(state.directory, directory, touched, transition.changes);
  if (transition.changes.size() != before) transition.accounts = std::move(request);
  return {};
}

// Has as much of the state to come as choosing a reservation's nodes reads.
Result<> try_reservations(State& state, const Goal& goal, Transition& transition, accounting::Directory directory) {
  State trial{.now = state.now, .config = state.config, .directory = std::move(directory)};
  trial.reservations.all = state.reservations.all;
  if (transition.reconfigures) {
    auto config = std::make_shared<ClusterConfig>(transition.files);
    for (const auto& defined : config->nodes) {
      const Node* node = state.find_node(defined.name);
      trial.nodes.push_back(node != nullptr ? *node : Node{.record = {.name = defined.name}});
    }
    add_remote_licenses(trial.directory, *config);
    config::lay_out_found_gpus(*config,
                               [&](NodeIndex index) -> const Hardware& { return trial.nodes[index].record.hardware; });
    index_nodes(*config);
    trial.config = config;
    for (auto& [name, reserved] : trial.reservations.all) reserved.nodes = nodes_of(*config, reserved.record);
  } else {
    trial.nodes = state.nodes;
  }
  std::swap(trial.jobs, state.jobs);
  auto planned = plan_reservations(trial, goal, transition);
  std::swap(trial.jobs, state.jobs);
  return planned;
}

}  // namespace

Result<Transition> plan_transition(State& state, const Actor& actor, Goal goal) {
  Transition transition{.files = std::move(goal.files), .files_digest = std::move(goal.files_digest)};
  auto overtaken = admit_configuration(state, transition.files);
  SLUICE_TRY(overtaken);
  transition.overtaken = std::move(*overtaken);
  foresee_power(state, transition.files);
  versions::add_differences(state.site, transition.files, transition.changes);
  add_node_resets(state, transition);
  std::ranges::move(goal.file_changes, std::back_inserter(transition.changes));
  transition.reconfigures = !transition.changes.empty();

  const bool declares = goal.accounts != nullptr || goal.reservations;
  auto directory = declares ? state.directory : accounting::Directory();
  if (goal.accounts != nullptr) SLUICE_TRY(plan_accounts(state, actor, goal, transition, directory));
  for (const auto& partition : transition.files.partitions) {
    if (!partition.qos.empty() && (declares ? directory : state.directory).find_qos(partition.qos) == nullptr)
      transition.warnings.push_back(
          format("partition {} needs the QOS {}, which is missing", partition.name, partition.qos));
  }
  if (goal.reservations) SLUICE_TRY(try_reservations(state, goal, transition, std::move(directory)));
  name_affected_jobs(state, transition);
  return transition;
}

void make_transition(State& state, const Actor& actor, Transition transition) {
  if (transition.reconfigures) {
    install_configuration(state, std::move(transition.files), transition.files_digest, transition.overtaken);
  }
  // It has been tried on the same accounts and jobs.
  change_accounts(state, actor, transition.accounts).value();
  make_reservations(state, actor, transition);
}

}  // namespace sluice::core
