// The receiving end of a step's output: it cuts it into lines, writes it out, and gives credit as that proceeds.
#pragma once

#include <unistd.h>

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "cli/srun/output_writer.h"
#include "steps/line_labeller.h"
#include "wire/step_streams.h"

namespace sluice::cli {

using SendOrder = std::function<void(const IndexSet& places, const wire::TaskOrder& order)>;

struct OutputStyle {
  int output_fd = STDOUT_FILENO;
  int error_fd = STDERR_FILENO;
  bool label = false;
  bool unbuffered = false;
  bool raw_terminal = false;
  bool may_skip = false;  // sattach takes what there is.
  std::optional<std::uint32_t> output_rank;
  std::optional<std::uint32_t> error_rank;
};

class StepOutput {
 public:
  StepOutput(const wire::StepLayout& layout, const OutputStyle& style, SendOrder send);

  void take(std::uint32_t place, wire::Output output);
  void task_ended(std::uint32_t rank);
  void place_finished(std::uint32_t place, std::uint64_t output_end);
  // Asks the place for all that has not arrived.
  void follow(std::uint32_t place);
  // A line for this command's standard error, behind the output so far.
  void say(std::string_view line);
  void watch(Poller& poller);

  // Passes on unfinished lines. Returns whether all that the places announced has arrived.
  bool finish();
  bool written() const { return writer_.backlog() == 0; }
  int write_failure() const { return writer_.failure(); }
  // How many places have written anything, and whether any has written to standard error.
  std::size_t places_heard() const { return places_heard_; }
  bool heard_errors() const { return heard_errors_; }

 private:
  struct Place {
    std::uint64_t received = 0;
    std::uint64_t credited = 0;
    std::size_t pieces = 0;  // Since the last credit.
    std::optional<std::uint64_t> end;
    bool owed = false;
  };

  int fd_of(wire::Stream stream) const { return stream == wire::Stream::Output ? style_.output_fd : style_.error_fd; }
  void owe_credit_if_due(std::uint32_t place);
  void give_credit(std::uint32_t place);

  OutputStyle style_;
  SendOrder send_;
  std::uint32_t tasks_;
  std::uint64_t window_;
  std::vector<Place> places_;
  std::vector<std::uint32_t> owed_;
  std::unordered_map<std::uint64_t, steps::LineLabeller> lines_;  // By rank and stream.
  OutputWriter writer_;
  std::size_t places_heard_ = 0;
  bool heard_errors_ = false;
  bool finished_ = false;
};

}  // namespace sluice::cli
