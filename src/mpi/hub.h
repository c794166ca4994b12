// Where the NodeServers of a step meet: it completes their fences and passes on their questions. It lives in srun,
// which only carries its opaque messages. It does no I/O, and sends nothing for a step that does not use MPI.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "mpi/layout.h"

namespace sluice::mpi {

// Longer data travels in pieces.
constexpr std::size_t kMaxMessageBytes = 1 << 20;

struct HubOptions {
  Layout layout;
  // Delivers the bytes to NodeServer::receive_from_hub on each of the nodes: whole, in order, once. What is addressed
  // to a node that has ended is dropped. Only nodes that have already spoken are addressed.
  std::function<void(std::span<const NodeId>, std::string_view)> send;
  // The MPI program cannot go on: a task called MPI_Abort, or others wait for one that has ended. srun prints the
  // reason as an error, kills the whole step, and exits with `status` unless that is 0. Called at most once.
  std::function<void(int status, std::string reason)> abort;
};

class Hub {
 public:
  static std::unique_ptr<Hub> create(HubOptions options);
  virtual ~Hub() = default;

  virtual void receive(NodeId from, std::string_view message) = 0;
  // For each task that has exited, could not be started, or was lost with its node.
  virtual void task_ended(Rank rank) = 0;
};

}  // namespace sluice::mpi
