// Puts a task into an OCI container. Only the folder is made as root: sluice-oci does the rest, as the user.
#pragma once

#include <string>

#include "confine/container_task.h"
#include "supervisor/family.h"

namespace sluice::supervisor {

// It must last until the family is empty.
class Container {
 public:
  // Fills in the task's settings and folder. `rules` must have oci.conf.
  Container(const wire::NodeContext& node, const NodeConfinement& rules, confine::ContainerTask task);
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;
  ~Container();

  // Makes the plan's command run inside.
  void wrap(ProcessPlan& plan);
  // Once the task has ended, however it did.
  void clear(Family& family);

 private:
  std::string program_;
  confine::ContainerTask task_;
  ProcessPlan clearing_;
  std::string own_parent_;  // A folder of ContainerPath that may not outlast the job.
  bool is_ours_ = false;
};

}  // namespace sluice::supervisor
