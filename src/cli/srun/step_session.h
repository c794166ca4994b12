// One step as a command sees it, from the request to the last byte of output, across any number of connections.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "cli/srun/job_link.h"
#include "cli/srun/step_input.h"
#include "cli/srun/step_output.h"
#include "cli/srun/task_roster.h"
#include "mpi/hub.h"
#include "steps/mpi_channel.h"

namespace sluice::cli {

struct StreamStyles {
  InputStyle input;
  OutputStyle output;
};

class StepSession {
 public:
  // All but `started` may be left unset.
  struct Events {
    std::function<void(const wire::StepWaiting&)> waiting;
    std::function<StreamStyles(const wire::StepStarted&)> started;
    std::function<void(const wire::StepPlace&, std::span<const wire::TaskEnd>)> tasks_ended;
    std::function<void(const wire::StepEnding&)> ending;
    std::function<void(int status, std::string_view reason)> aborted;
    std::function<Result<>(const std::string& program, Seconds timeout)> prolog;  // For takes_site_prolog.
  };

  // `request` is a CreateStep, whose token is filled in here, or an AttachStep.
  StepSession(JobAddress address, wire::ToJob request, Events events);
  StepSession(const StepSession&) = delete;
  StepSession& operator=(const StepSession&) = delete;

  void watch(Poller& poller);
  // The step has ended or failed, and its output is written.
  bool over() const { return concluded_ && (!output_ || output_->written()); }

  // These wait for a connection if they have to.
  void signal(wire::SignalStep signal);
  void resize(wire::TerminalSize size);
  // Until this is called with true again, input is left unread.
  void let_input_flow(bool flowing) { input_flows_ = flowing; }
  // "srun: LINE", behind the output so far.
  void say(std::string_view line);

  bool started() const { return output_.has_value(); }
  bool concluded() const { return concluded_; }
  // Only once started().
  const wire::StepLayout& layout() const { return layout_; }
  const TaskRoster& roster() const { return roster_; }
  const StepOutput& output() const { return *output_; }
  const StepInput& input() const { return *input_; }
  // Why the step was refused, or was lost from sight.
  const std::optional<Error>& failure() const { return failure_; }
  // Never a success if a place or some output was lost.
  ExitStatus exit() const;

 private:
  wire::ToJob greeting() const;
  void take(wire::FromJob message);
  void run_site_prolog(const wire::StepWaiting& detour);
  void take_start(const wire::StepStarted& start);
  void take_report(std::uint32_t place, wire::TaskReport report);
  void take_news(std::uint32_t place, const wire::TaskNews& news);
  void take_place_failure(const wire::PlaceFailed& failed);
  void take_error(Error error);
  void end_tasks(std::uint32_t place, std::span<const wire::TaskEnd> ends, bool tell);
  void restore(std::uint32_t place);
  void conclude();
  void send(const IndexSet& places, const wire::TaskOrder& order);
  mpi::Hub& hub();

  wire::ToJob request_;
  Events events_;
  JobLink link_;
  wire::StepLayout layout_;
  TaskRoster roster_{0};
  std::optional<StepOutput> output_;
  std::optional<StepInput> input_;
  std::vector<wire::SignalStep> unsent_signals_;
  std::optional<wire::SignalStep> last_end_signal_;
  std::optional<wire::TerminalSize> size_;
  std::unique_ptr<mpi::Hub> hub_;  // Made by the first MPI message.
  std::vector<std::uint32_t> ended_ranks_;
  std::unordered_map<std::uint32_t, steps::MpiChannel> mpi_channels_;
  std::optional<Error> failure_;
  ExitStatus reported_exit_;
  bool in_step_ = false;  // The present connection has been answered with StepStarted.
  bool input_flows_ = true;
  bool damaged_ = false;
  bool concluded_ = false;
};

}  // namespace sluice::cli
