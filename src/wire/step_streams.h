// What srun or sattach and a step's supervisors say to each other. Daemons pass these on unread.
//
// Any message may be lost while a daemon restarts. The command then sends Follow, and each side repeats what the other
// lacks. Data is sent only against credit, and both ends always read, so nothing waits behind a stalled stream.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "wire/step_spec.h"

namespace sluice::wire {

// A place's output is one sequence of bytes, whichever task and stream each came from.
enum class Stream : std::uint8_t { Output, Error };

// Starts or resumes reports to this command. The owner of a new step follows from 0 without asking.
struct Follow {
  std::uint64_t output_offset = 0;  // The supervisor starts later if it no longer has that.
  std::uint64_t output_limit = 0;
};

struct OutputCredit {
  std::uint64_t received = 0;
  std::uint64_t limit = 0;
};

// For every task of the place that reads from srun.
struct Input {
  std::uint64_t offset = 0;
  std::string bytes;
  bool end = false;
};

// From sattach, which shares the tasks' input with the owner. It is not repeated.
struct Typed {
  std::string bytes;
  std::optional<std::uint32_t> only_rank;
};

struct Resize {
  TerminalSize size;
};

// Between mpi::Hub and mpi::NodeServer, numbered from 0 in each direction.
struct MpiMessage {
  std::uint64_t number = 0;
  std::string bytes;
};
struct MpiReceived {
  std::uint64_t count = 0;
};

using TaskOrder = std::variant<Follow, OutputCredit, Input, Typed, Resize, MpiMessage, MpiReceived>;

struct Output {
  std::uint64_t offset = 0;
  std::uint32_t rank = 0;
  Stream stream = Stream::Output;
  std::string bytes;
};

struct InputCredit {
  std::uint64_t taken = 0;  // By the slowest task.
  bool closed = false;      // No task reads any more.
};

struct TaskStart {
  std::uint32_t rank = 0;
  std::uint32_t pid = 0;
};
struct TaskEnd {
  std::uint32_t rank = 0;
  ExitStatus exit;
  bool core_dumped = false;
  bool out_of_memory = false;
  bool output_stalled = false;  // Some of what it wrote may be yet to come.
};
// Repeated in full after Follow.
struct TaskNews {
  std::vector<TaskStart> started;
  std::vector<TaskEnd> ended;
  bool finished = false;  // No task and no output is left; the supervisor waits to hear that all was received.
  std::uint64_t output_end = 0;
};

using TaskReport = std::variant<Output, InputCredit, TaskNews, MpiMessage, MpiReceived>;

}  // namespace sluice::wire
