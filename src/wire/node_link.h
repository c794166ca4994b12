// What a node daemon and the controller say on their link. docs/architecture.md has the rules for recovery.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/node.h"
#include "model/orders.h"

namespace sluice {
struct HostPlugins;
}

namespace sluice::wire {

// The first message on each link. The node's name comes from its certificate.
struct Register {
  std::uint32_t version = 0;
  std::string release;
  std::string incarnation;
  std::string boot_id;
  std::string socket;           // Its Unix socket.
  std::uint16_t peer_port = 0;  // The same after a restart, while it has jobs.
  Hardware hardware;
  NodeHealth health;
  Instant start_time = 0;
  // Every attempt that it has noted and not been told to forget. It then repeats each AttemptEnded and StepsChanged
  // that is still owed.
  std::vector<AttemptId> attempts;
  // If set, and the cluster has no such node, it asks to become a dynamic one with these keys of a NodeName line.
  std::optional<std::string> definition;
};

// What a standby controller sends instead, to relay its host's commands. A Heartbeat answers it.
struct StandbyHello {
  std::string host;
};

// In a Welcome, all certificates that are revoked and have not yet expired. By itself, further ones.
struct Revocations {
  std::vector<std::uint64_t> serials;
};

// A joined host's certificate, with a later end.
struct Renewal {
  std::string certificates;
};

struct NodeChecks;

// Answers Register, and follows each reconfigure. A node refuses an epoch below the highest that it has seen.
struct Welcome {
  std::uint64_t epoch = 0;
  NodeSettings settings;
  NodeConfig node;  // Blank for a login host.
  std::string config_path;
  std::vector<ControllerHost> controllers;
  Revocations revocations;
  std::string log_level;
  std::string syslog_level;
  std::optional<std::shared_ptr<const NodeChecks>> checks;  // wire/care.h
  std::optional<std::shared_ptr<const HookSettings>> hooks;
  std::string confinement;                                    // An encoded NodeConfinement.
  std::optional<std::shared_ptr<const HostPlugins>> plugins;  // model/plugins.h
  std::optional<std::shared_ptr<const DeviceSettings>> devices;
  std::string version;  // An encoded NodeVersion, if one was applied: wire/versions.h.
};

// Answers a Welcome that has a version.
struct VersionTaken {
  std::uint64_t number = 0;
  std::string scripts;  // The digest of those that the node has.
  std::string fault;
};

// Every third of NodeSettings::node_timeout, at most 30 s apart. The controller echoes it.
struct Heartbeat {
  NodeHealth health;
  Instant certificate_expires = 0;
};

struct NodeContact {
  std::string name;
  std::string address;
  std::uint16_t port = 0;
  std::uint32_t threads_per_core = 0;
  std::vector<std::string> features;
};

// Sent to each node of an attempt. Only the batch node gets all shares, all contacts, the script and the environment;
// any other gets its own share, and the batch node's contact.
struct Launch {
  JobPtr job;
  bool is_batch_node = false;
  std::vector<NodeContact> contacts;
  std::string script;
  std::string environment;  // An encoded Environment.
  // On every node of a heterogeneous job: all components by offset. `contacts` covers them.
  std::vector<JobPtr> components;
  std::vector<std::string> hook_variables;  // For the Prolog and Epilog of a node that has only its own share.
};

using FromNode = std::variant<Register, Heartbeat, AttemptEnded, StepsChanged, Obeyed, StandbyHello, CareReport,
                              AttemptPrepared, VersionTaken>;
using ToNode = std::variant<Error, Welcome, Heartbeat, Launch, Terminate, SignalAttempt, SetSuspended, ReviseAttempt,
                            LimitStep, NotifyAttempt, ForgetAttempt, StepsCommitted, NumberedOrder, Renewal,
                            Revocations, CareOrder, RunPowerAction>;

}  // namespace sluice::wire
