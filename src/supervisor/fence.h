// What each process of a place enters before it becomes the user: cgroups and namespaces.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"

namespace sluice::supervisor {

// Its functions use no heap, no errno and no lock. A failure is the negated error number.
struct Fence {
  std::vector<std::string> group_files;  // Each takes in the process that writes "0" to it.
  UniqueFd group_folder;                 // Of version 2, where a process can start in its group, which is far quicker.
  UniqueFd mounts;
  UniqueFd users;
  UniqueFd pids;
  UniqueFd own_pids;
  std::optional<int> priority;

  long join_groups() const;
  long join_namespaces() const;
  // Between these two, the caller's children start among the job's process ids, where they have no parent.
  long lend_pids() const;
  void restore_pids() const;
  // Like clone(CLONE_VM), into `group_folder`.
  long clone_inside(int (*enter)(void*), void* argument, char* stack, std::size_t stack_bytes) const;
};

}  // namespace sluice::supervisor
