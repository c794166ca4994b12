// What one step's tasks on one node start MPI with: PMI-1 and PMI-2 on PMI_FD, and PMIx. It lives in the step's
// supervisor, never blocks, and reaches other nodes only through the step's Hub. Until a task connects it has cost a
// few descriptors: no process, no library and no file.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "mpi/layout.h"

namespace sluice::mpi {

struct NodeOptions {
  Layout layout;
  NodeId node = 0;
  UserId user = 0;
  // The step's variables as NAME=value. PMIX_MCA_* tune the PMIx server, and TMPDIR holds its folder.
  std::vector<std::string> environment;
  // Delivers the bytes to Hub::receive in srun: whole, in order, once. At most kMaxMessageBytes (mpi/hub.h).
  std::function<void(std::string)> send_to_hub;
  // Runs in a forked child, and makes it a process of the job, as for a task: its cgroup, namespaces, groups and user.
  // Such a child is no task: the supervisor may reap it, and ignores its status.
  std::function<bool()> become_user;
};

struct TaskSetup {
  std::vector<std::string> environment;  // NAME=value, to set over the task's own.
  // Close-on-exec, and named in `environment`. The child keeps it open under the same number; the parent closes it.
  UniqueFd descriptor;
};

class NodeServer {
 public:
  static Result<std::unique_ptr<NodeServer>> create(NodeOptions options);
  // Stops the PMIx server, if one was started, and removes its files. Do this before reporting the step's end.
  virtual ~NodeServer() = default;

  // Once for each of this node's tasks, before its fork.
  virtual Result<TaskSetup> prepare_task(Rank rank) = 0;
  // Poll it for input (level-triggered), and then call serve(). It never changes.
  virtual int descriptor() const = 0;
  virtual void serve() = 0;
  // What Hub's `send` addressed to this node.
  virtual void receive_from_hub(std::string_view message) = 0;
  // Call it before telling srun of the exit, so that the task's last words, such as an abort, arrive first.
  virtual void task_ended(Rank rank) = 0;
  // The PMIx server, or 0. Spare it when killing the step, and do not wait for it: once the tasks have gone it removes
  // the shared memory that they left, and the destructor ends it.
  virtual pid_t server_process() const = 0;
};

// True for a variable that an enclosing step or launcher set for its own task (PMI_RANK, PMIX_NAMESPACE, ...). No job
// or step should inherit one, under --mpi=none either.
bool is_launcher_variable(std::string_view name);

}  // namespace sluice::mpi
