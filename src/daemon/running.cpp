#include "daemon/running.h"

#include <unistd.h>

namespace sluice::daemon {
namespace {

constexpr std::chrono::seconds kStopGrace{10};

}  // namespace

std::vector<Process> running(const ClusterFolder& folder, const std::vector<Daemon>& daemons) {
  std::vector<Process> processes;
  for (const auto& daemon : daemons) {
    if (auto process = holder_of(folder.pid_lock_path(daemon))) processes.push_back(std::move(*process));
  }
  return processes;
}

std::vector<Process> running_supervisors(const ClusterFolder& folder, const Setup& setup) {
  std::vector<std::string> spool_folders;
  for (const auto& node : folder.known_nodes()) spool_folders.push_back(setup.spool_of(node.name));
  return find_supervisors(spool_folders);
}

Result<> stop_controller(const ClusterFolder& folder) {
  return end_processes(running(folder, {the_controller()}), kStopGrace);
}

Result<> stop_daemons(const ClusterFolder& folder, const Setup& setup) {
  // The controller goes first, so that it does not take the nodes' going for a failure.
  SLUICE_TRY(stop_controller(folder));
  ::unlink(setup.socket_path.c_str());
  const auto nodes = folder.known_nodes();
  SLUICE_TRY(end_processes(running(folder, nodes), kStopGrace));
  for (const auto& node : nodes) ::unlink(folder.node_socket_path(setup, node.name).c_str());
  return {};
}

}  // namespace sluice::daemon
