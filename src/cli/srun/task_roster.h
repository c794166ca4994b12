// What has become of each task of a step, and Slurm's words for it.
#pragma once

#include <string>
#include <vector>

#include "wire/step_streams.h"

namespace sluice::cli {

class TaskRoster {
 public:
  explicit TaskRoster(std::uint32_t tasks) : states_(tasks) {}

  void start(std::uint32_t rank);
  // False if this was known already.
  bool end(const wire::TaskEnd& end);

  bool all_ended() const { return ended_ == states_.size(); }
  // The one with the highest shell_status().
  ExitStatus worst() const { return worst_; }
  bool out_of_memory() const { return out_of_memory_; }
  // "tasks 0-2: running", a line for each state.
  std::vector<std::string> status_lines() const;

 private:
  enum class State : std::uint8_t { Unknown, Running, Exited, Failed };

  std::vector<State> states_;
  std::size_t ended_ = 0;
  ExitStatus worst_;
  bool out_of_memory_ = false;
};

// "tasks 0-1: Exited with exit code 2", a line for each way in which some of `ends` failed.
std::vector<std::string> describe_failures(std::vector<wire::TaskEnd> ends);

inline ExitStatus worse_of(ExitStatus a, ExitStatus b) { return shell_status(b) > shell_status(a) ? b : a; }

}  // namespace sluice::cli
