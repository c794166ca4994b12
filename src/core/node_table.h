// Which nodes there are: those of the files, and dynamic ones, whose definitions are in their records.
#pragma once

#include "core/state.h"
#include "model/commands.h"

namespace sluice::core {

// Lines the nodes up with State::site, keeping what is known of those that remain.
void arrange_nodes(State& state, std::vector<Node> known);

// Adds the dynamic ones to State::site, leaving out any that the files no longer allow.
void restore_dynamic_nodes(State& state, std::vector<Node>& known);
// Adds them to the new files' configuration. Returns those that the files now define themselves.
Result<std::vector<Node*>> keep_dynamic_nodes(State& state, ClusterConfig& files);
void make_static(State& state, Node& node);

// scontrol create and delete. Each changes nothing on failure.
Result<> create_nodes(State& state, const Actor& actor, const UpdateNodes& request);
Result<> delete_nodes(State& state, const Actor& actor, const UpdateNodes& request);

// A joined host that no node stands for yet.
struct Newcomer {
  std::string name;
  std::string definition;
  Hardware hardware;
};
// Makes each a dynamic node, in one change. The results are in their order.
std::vector<Result<>> admit_newcomers(State& state, const std::vector<Newcomer>& newcomers);

}  // namespace sluice::core
