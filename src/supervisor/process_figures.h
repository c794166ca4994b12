// What processes use: from /proc while they run, and from the kernel's report once they have been reaped.
#pragma once

#include <sys/types.h>

#include <optional>

#include "base/file.h"
#include "wire/steps.h"

namespace sluice::supervisor {

// 0 if it has gone.
pid_t parent_of(pid_t pid);
// Adds a running process, with the children that it has reaped.
void add_running(wire::TaskUsage& task, pid_t pid);
// Adds its present resident and virtual sizes to the peaks.
void add_memory(Usage& sum, pid_t pid);

struct Reaped {
  pid_t pid = 0;  // 0 if no child has ended, and -1 if there is none.
  int status = 0;
  Usage usage;  // With that of the descendants that it reaped.
};

class Reaper {
 public:
  Reaper();
  Reaped reap() const;

 private:
  struct Traffic {
    std::uint64_t read;
    std::uint64_t written;
    std::uint64_t own_length;  // Reading these figures counts too.
  };

  std::optional<Traffic> traffic() const;

  UniqueFd own_io_;
};

}  // namespace sluice::supervisor
