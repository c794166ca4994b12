// The supervisor's ends of its tasks' pipes and terminals. It moves bytes between them and steps::PlaceStreams.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/file.h"
#include "steps/place_streams.h"
#include "supervisor/poller.h"

namespace sluice::supervisor {

struct Pipe {
  UniqueFd read;
  UniqueFd write;
};
// It belongs to the user, or a task could not open /dev/stdout.
Result<Pipe> make_pipe(UserId user);

class TaskStreams {
 public:
  TaskStreams(steps::PlaceStreams& place, std::size_t tasks) : place_(place), tasks_(tasks) {}

  // The task's ends of those of its streams that srun carries.
  Result<std::array<UniqueFd, 3>> open(std::uint32_t task, const steps::TaskSetup& setup, const wire::StepSpec& spec,
                                       UserId user);
  void resize(wire::TerminalSize size);
  // Before each wait.
  void tend(Poller& poller);
  // Takes what the task's pipes hold now, as far as there is room.
  void drain(std::uint32_t task);
  // Once no process is left: drains all, and says whether nothing remains.
  bool drain_to_end();

 private:
  struct Source {
    UniqueFd fd;
    bool widened = false;
  };
  struct Task {
    UniqueFd input;
    std::array<Source, 2> outputs;  // By wire::Stream.
    bool terminal = false;
  };

  // Says whether there may be more at once.
  bool read_output(std::uint32_t task, wire::Stream stream);
  void write_input(std::uint32_t task);

  steps::PlaceStreams& place_;
  std::vector<Task> tasks_;
};

}  // namespace sluice::supervisor
