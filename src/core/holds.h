// Drains, each with an owner and a cause. NodeRecord::drain and its reason follow from them, so set neither by hand.
#pragma once

#include <string>
#include <string_view>

#include "core/state.h"

namespace sluice::core {

// The owners of drains that are made with scontrol: by an administrator, and by root on the node itself.
constexpr std::string_view kAdminOwner = "admin";
constexpr std::string_view kNodeOwner = "node";

struct HoldRequest {
  std::string owner;   // "prolog", "supervisor", "check:NAME". A second hold of one owner replaces its first.
  std::string cause;   // What health.conf names a cure for: "prolog", "epilog", "unkillable", "registration".
  std::string reason;  // What sinfo shows.
  Owner by{.user = "root"};
  bool of_machine = true;  // It does not outlive the machine that now has the node's name.
};

// Both save the node. Neither ends a job.
void put_hold(State& state, Node& node, HoldRequest request);
void lift_hold(State& state, Node& node, std::string_view owner);
// Every drain ends. The caller saves the node.
void lift_all_holds(State& state, Node& node);
bool has_hold(const Node& node, std::string_view owner);
// scontrol's drain. Its reason may name a cause: "[gpu] fell off the bus".
void drain_by_hand(State& state, Node& node, const Actor& actor, const std::string& reason);
// scontrol's Reason, without a state.
void reword_hold(State& state, Node& node, const Actor& actor, const std::string& reason);

void node_reports(State& state, Node& node, const CareReport& report);

}  // namespace sluice::core
