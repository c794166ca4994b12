// What a node daemon and the controller say on their link. docs/architecture.md has the rules for recovery.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "model/node.h"
#include "model/orders.h"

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
};

// Answers Register, and follows each reconfigure. A node refuses an epoch below the highest that it has seen.
struct Welcome {
  std::uint64_t epoch = 0;
  NodeSettings settings;
  NodeConfig node;
  std::string config_path;
};

// Every third of NodeSettings::node_timeout, at most 30 s apart. The controller echoes it.
struct Heartbeat {
  NodeHealth health;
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
};

using FromNode = std::variant<Register, Heartbeat, AttemptEnded, StepsChanged>;
using ToNode = std::variant<Error, Welcome, Heartbeat, Launch, Terminate, SignalAttempt, SetSuspended, ReviseAttempt,
                            LimitStep, NotifyAttempt, ForgetAttempt, StepsCommitted, NumberedOrder>;

}  // namespace sluice::wire
