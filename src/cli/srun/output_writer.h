// Writes to descriptors that may block, in order, on a thread of its own: they are shared with other processes, so
// they cannot be made non-blocking. The thread starts with the first write.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "cli/srun/waiting.h"

namespace sluice::cli {

class OutputWriter {
 public:
  OutputWriter() = default;
  // Abandons what is unwritten.
  ~OutputWriter();
  OutputWriter(const OutputWriter&) = delete;
  OutputWriter& operator=(const OutputWriter&) = delete;

  void write(int fd, std::string bytes);
  // Wakes the poller once backlog() is at most `bytes`, or a write has failed.
  void watch(Poller& poller, std::size_t bytes);
  void watch_for_failure(Poller& poller);
  std::size_t backlog() const;
  // The errno of the first write that failed, or 0. What follows for that descriptor is dropped.
  int failure() const;

 private:
  struct Queue;
  std::shared_ptr<Queue> queue_;
};

}  // namespace sluice::cli
