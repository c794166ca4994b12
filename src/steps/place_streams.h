// A supervisor's end of wire/step_streams.h. The supervisor moves bytes between this and its tasks' pipes, gives it
// each order that arrives, and calls flush() before it sleeps.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "steps/mpi_channel.h"
#include "steps/task_setup.h"
#include "wire/step_streams.h"

namespace sluice::steps {

// The batch node's name for a connection: kOwner for whichever owns the step, and a new number for each sattach.
using Follower = std::uint64_t;
constexpr Follower kOwner = 0;

// How far a stream may run ahead of its reader, for each place and direction.
std::uint64_t stream_window(const wire::StepLayout& layout);
// Tiny pieces cost more memory than their bytes, so output also stops at a count. A reader confirms this many at most.
constexpr std::size_t kPiecesPerCredit = 1024;
// The most to read from a pipe at once.
constexpr std::size_t kChunkBytes = 256 << 10;

class PlaceStreams {
 public:
  struct Effects {
    // For wire::FromPlace. It may be dropped while the route is down.
    std::function<void(Follower to, std::string report)> report;
    std::function<void(wire::TerminalSize size)> resize;
    std::function<void(std::string_view bytes)> mpi;
  };
  // Below, `task` is an index into `tasks`.
  PlaceStreams(const wire::StepLayout& layout, std::span<const TaskSetup> tasks, Effects effects);

  void receive(Follower from, std::string_view order);
  // Its connection has closed for good. Without its owner, the step's output is thrown away and its input ends.
  void forget(Follower follower);
  void flush();

  void task_started(std::uint32_t task, std::uint32_t pid);
  // First add_output() what its pipes hold, if there is room. The rank and output_stalled are filled in here.
  void task_ended(std::uint32_t task, wire::TaskEnd end);
  void send_mpi(std::string bytes);

  // While this is false, leave the pipes unread: the tasks block.
  bool wants_output() const;
  void add_output(std::uint32_t task, wire::Stream stream, std::string_view bytes);

  // The next bytes for a task whose input is Route::Srun. Valid until the next call of a non-const function.
  std::string_view input_for(std::uint32_t task) const;
  void input_written(std::uint32_t task, std::size_t bytes);
  // Nothing more will come: close its pipe.
  bool input_over(std::uint32_t task) const;
  // It has closed its end. task_ended() implies this.
  void input_refused(std::uint32_t task);

  // All tasks have ended, and all their output has been added.
  void finish();
  // After finish(): the owner has all output, or is forgotten, so the place may be reported as finished. The
  // supervisor of a step that is being killed waits for this no longer than KillWait.
  bool delivered() const;

 private:
  struct Reader {
    std::uint64_t sent = 0;
    std::uint64_t limit = 0;
    std::size_t starts_told = 0;
    std::size_t ends_told = 0;
    bool finish_told = false;
  };
  struct Task {
    std::uint32_t rank = 0;
    bool reads = false;
    std::uint64_t input_offset = 0;
    std::string typed;
  };

  void follow(Follower from, const wire::Follow& follow);
  void take_input(wire::Input input);
  void take_typed(const wire::Typed& typed);
  void send_output(Follower to, Reader& reader);
  void send_news(Follower to, Reader& reader);
  void send_input_credit();
  void take_credit(Follower from, wire::OutputCredit credit);
  void drop_old_output();
  void send(Follower to, const wire::TaskReport& report) const;

  Effects effects_;
  std::vector<Task> tasks_;
  std::map<Follower, Reader> readers_;
  wire::TaskNews news_;
  MpiChannel mpi_;

  std::uint64_t window_;
  std::deque<wire::Output> output_;
  std::uint64_t output_end_ = 0;
  std::uint64_t output_received_ = 0;  // By the owner.

  std::deque<wire::Input> input_;
  std::uint64_t input_end_ = 0;
  bool input_ended_ = false;
  wire::InputCredit input_credit_;  // As last sent.
  bool input_credit_owed_ = false;
};

}  // namespace sluice::steps
