// A place's cgroups, which lie in those that the daemon has made for its job, and that job's namespaces.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "confine/limits.h"
#include "model/job_environment.h"
#include "supervisor/fence.h"
#include "wire/supervisor.h"

namespace sluice::supervisor {

class Enclosure {
 public:
  Enclosure(const wire::NodeContext& node, const NodeConfinement& rules) : node_(node), rules_(rules) {}
  Enclosure(const Enclosure&) = delete;
  Enclosure& operator=(const Enclosure&) = delete;
  ~Enclosure();

  // A script has no `step`.
  Result<> open(const wire::StartWork& work, StepId id, const confine::Holding& job, const confine::Holding* step);
  void set_priority(int priority) { fence_.priority = priority; }
  const Fence& fence() const { return fence_; }

  // With process ids of the job's own, orphans leave the supervisor's tree, and only the cgroup knows them.
  bool loses_orphans() const { return static_cast<bool>(fence_.pids); }
  std::vector<pid_t> members() const;
  void kill();

  // By the kernel, for lack of memory.
  std::uint64_t count_kills() const;
  struct MemoryUse {
    std::uint64_t limit_bytes = 0;  // 0: none.
    std::uint64_t peak_bytes = 0;
  };
  // The place's, or its job's if that came nearer to its limit.
  MemoryUse memory_use() const;
  // Drivers number only the GPUs that a process can open.
  void renumber_gpus(Variables& variables) const;

 private:
  bool is_unified() const { return rules_.roots.version == CgroupVersion::Two; }
  Result<> open_groups(const wire::StartWork& work, StepId id, const confine::Holding& job,
                       const confine::Holding* step);
  Result<std::string> make_own_group(const confine::GroupPlan& plan, const wire::StartWork& work, StepId id);
  Result<> open_namespaces(const std::string& lock);

  const wire::NodeContext& node_;
  const NodeConfinement& rules_;
  Fence fence_;
  std::string group_;  // The one that tracks.
  std::string job_group_;
  std::vector<std::string> made_;
  std::vector<std::uint32_t> gpus_;  // Those that it can open, if it is kept from others.
  UniqueFd events_;
  std::uint64_t earlier_kills_ = 0;
};

}  // namespace sluice::supervisor
