#include "cli/srun/step_run.h"

#include <algorithm>
#include <cstring>

#include "base/process.h"
#include "cli/command.h"
#include "cli/srun/local_files.h"
#include "cli/srun/step_session.h"
#include "cli/srun/terminal.h"
#include "cli/submit/site_plugins.h"
#include "model/step.h"

namespace sluice::cli {
namespace {

constexpr std::int64_t kSecondInterruptMs = 1000;
constexpr int kOutOfMemoryStatus = 253;
constexpr std::size_t kMostHoldersNamed = 8;

class StepRun {
 public:
  StepRun(const Component<SrunOptions>& options, JobAddress address, wire::StepSpec spec, OwnedAllocation* own_job,
          const SrunHooks& hooks)
      : own_(options.own),
        hooks_(hooks),
        takes_site_epilog_(!options.request.origin("epilog")),
        quiet_(options.request.quiet),
        verbose_(options.request.verbosity > 0),
        job_(to_string(address.open.job)),
        own_job_(own_job),
        input_(spec.input),
        early_files_(files_.open_fixed(spec)),
        terminal_(spec.terminal ? *own_.terminal_fd : -1),
        on_terminal_(spec.terminal),
        session_(
            std::move(address),
            wire::CreateStep{.spec = std::move(spec),
                             .immediate = options.request.immediate == 1,
                             .takes_site_prolog = !options.request.origin("prolog")},
            {.waiting = [this](const auto& waiting) { on_waiting(waiting); },
             .started = [this](const auto& start) { return on_start(start); },
             .tasks_ended = [this](const auto& place, auto ends) { on_tasks_ended(place, ends); },
             .ending = [this](const auto& ending) { on_ending(ending); },
             .aborted = [this](int status, std::string_view reason) { on_abort(status, reason); },
             .prolog = [this](const auto& program, Seconds timeout) { return hooks_.run_prolog(program, timeout); }}) {
    if (options.request.immediate > 1) start_deadline_ms_ = now_ms() + options.request.immediate * 1000;
  }

  StepOutcome run(const SignalWatch& signals) {
    if (!early_files_) return {report({describe(early_files_.error()), 1}).error(), {.code = 1}};
    for (Poller poller; !session_.over() && !abandoned_; poller.wait()) {
      if (session_.started()) check_streams();
      session_.watch(poller);
      signals.watch(poller, [this](int signal) { on_signal(signal); });
      if (own_job_ != nullptr) own_job_->watch(poller);
      if (start_deadline_ms_ && waited_) poller.call_at(*start_deadline_ms_, [this] { on_start_deadline(); });
      if (wait_deadline_ms_) poller.call_at(*wait_deadline_ms_, [this] { on_wait_deadline(); });
    }
    terminal_.restore();
    const auto exit = session_.exit();
    const int status = final_status();
    hooks_.run_epilog(site_epilog_, hook_timeout_);
    return {status, status == shell_status(exit) ? exit : ExitStatus{static_cast<std::uint32_t>(status)},
            session_.started(), interrupted_};
  }

 private:
  std::string step() const {
    return format("StepId={}.{}", session_.layout().parts.front().job, step_name(session_.layout().id));
  }
  void inform(std::string_view line) {
    if (!quiet_) session_.say(line);
  }
  // For answers to the keyboard, which must not wait behind output that is stuck.
  void inform_now(std::string_view line) const {
    if (!quiet_) print_notice(line);
  }
  void print_status(auto print) const {
    for (const auto& line : session_.roster().status_lines()) print(format("{} {}", step(), line));
  }

  void end_step(int signal, bool failed) {
    if (std::exchange(ending_, true) && signal != SIGKILL) return;
    session_.signal({.signal = signal, .end = true, .failed = failed});
  }
  void fail_step(std::string_view why) {
    session_.say(format("error: {}", why));
    forced_status_ = error_status();
    end_step(SIGKILL, true);
  }

  void on_waiting(const wire::StepWaiting& waiting) {
    if (std::exchange(waited_, true)) return;
    inform(format("Job {} step creation temporarily disabled, retrying ({})", job_, code_text(ErrorCode::NodesBusy)));
    std::vector<std::string> names;
    for (const auto holder : std::span(waiting.holders).first(std::min(waiting.holders.size(), kMostHoldersNamed))) {
      names.push_back(format("{}.{}", job_, step_name(holder)));
    }
    if (names.empty()) return;
    if (names.size() < waiting.holders.size()) names.emplace_back("...");
    inform(format("What this step needs is held by step{} {}; with --overlap it would start at once",
                  names.size() > 1 ? "s" : "", join(names, ", ")));
  }

  StreamStyles on_start(const wire::StepStarted& start) {
    const auto& layout = start.layout;
    start_deadline_ms_.reset();
    note_submitted(layout.parts.front().job, layout.id);
    for (const auto& warning : start.warnings) inform(format("warning: {}", warning));
    if (waited_) inform(format("Step created for {}", step()));
    for (const auto& place : std::span(layout.places).first(verbose_ ? layout.places.size() : 0)) {
      inform(format("launching {} on host {}, {} tasks: {}", step(), place.node, place.ranks.size(),
                    place.ranks.to_string()));
    }
    kill_on_bad_exit_ = own_.kill_on_bad_exit.value_or(start.kill_on_bad_exit);
    wait_ = own_.wait.value_or(start.wait_time);
    if (takes_site_epilog_) site_epilog_ = start.site_epilog;
    hook_timeout_ = start.hook_timeout;
    const auto opened = files_.open_rest(layout);
    if (!opened) fail_step(describe(opened.error()));
    if (input_.only_rank >= layout.tasks) fail_step(format("--input: the step has no task {}", *input_.only_rank));
    terminal_.make_raw();
    const bool reads = opened && input_.route == wire::Route::Srun;
    return {{.fd = !reads         ? -1
                   : on_terminal_ ? *own_.terminal_fd
                                  : files_.input(),
             .only_rank = input_.only_rank},
            {.output_fd = files_.output(),
             .error_fd = files_.error(),
             .label = own_.label,
             .unbuffered = own_.unbuffered || on_terminal_,
             .raw_terminal = on_terminal_}};
  }

  void on_tasks_ended(const wire::StepPlace& place, std::span<const wire::TaskEnd> ends) {
    const auto failures = describe_failures({ends.begin(), ends.end()});
    for (const auto& line : failures) {
      const auto how = line.substr(line.find(':'));
      const bool repeated = std::exchange(last_failure_, how) == how;
      if (repeated && environment_value("SLURM_SRUN_REDUCE_TASK_EXIT_MSG").value_or("0") != "0") continue;
      session_.say(format("error: {}: {}", place.node, line));
    }
    if (ending_ || session_.roster().all_ended()) return;
    if (kill_on_bad_exit_ && !failures.empty()) {
      inform(format("Terminating {}", step()));
      end_step(SIGTERM, true);
    } else if (wait_ > 0 && !wait_deadline_ms_) {
      wait_deadline_ms_ = now_ms() + wait_ * 1000;
    }
  }

  void on_start_deadline() {
    if (!start_deadline_ms_) return;
    print_error(format("Unable to create step for job {}: {}", job_, code_text(ErrorCode::NodesBusy)));
    abandon(immediate_status());
  }

  void on_wait_deadline() {
    wait_deadline_ms_.reset();
    if (ending_ || session_.roster().all_ended()) return;
    inform(format("First task exited {}s ago", wait_));
    print_status([this](const std::string& line) { inform(line); });
    inform(format("Terminating {}", step()));
    end_step(SIGKILL, true);
  }

  void on_ending(const wire::StepEnding& ending) {
    if (std::exchange(ending_, true)) return;
    if (ending.cause == EndCause::TimeLimit && !ending.whole_job)
      session_.say("error: Timed out waiting for job step to complete");
    inform("Job step aborted");
  }

  void on_abort(int status, std::string_view reason) {
    if (ending_) return;
    session_.say(format("error: {}", reason));
    if (status != 0) forced_status_ = status;
    end_step(SIGKILL, true);
  }

  void check_streams() {
    if (stream_failed_) return;
    const int writing = session_.output().write_failure();
    const int reading = session_.input().failure();
    stream_failed_ = writing != 0 || reading != 0;
    if (writing == EPIPE) return end_step(SIGPIPE, true);  // As in any pipeline whose reader has gone.
    if (writing != 0) return fail_step(format("Could not write the step's output: {}", std::strerror(writing)));
    if (reading != 0) fail_step(format("Could not read the step's input: {}", std::strerror(reading)));
  }

  // Closing the connection kills the step, or withdraws it.
  void abandon(int status) {
    abandoned_ = true;
    forced_status_ = status;
  }

  void on_signal(int signal) {
    if (std::ranges::count(own_.ignored_signals, signal) != 0) return;
    if (signal == SIGWINCH) {
      if (const auto size = on_terminal_ ? terminal_size(*own_.terminal_fd) : std::nullopt) session_.resize(*size);
    } else if (signal == SIGUSR1 || signal == SIGUSR2 || signal == SIGALRM) {
      if (session_.started() || !waited_) session_.signal({.signal = signal});
    } else if (asks_to_quit(signal)) {
      on_quit_signal(signal);
    }
  }

  void on_quit_signal(int signal) {
    if (!session_.started()) {
      inform_now(format("Cancelled pending job step with signal {}", signal));
      interrupted_ = true;
      return abandon(error_status());
    }
    if (session_.concluded() || (interrupted_ && signal == SIGINT)) return abandon(128 + signal);
    if (signal == SIGINT && !own_.quit_on_interrupt) return on_interrupt();
    if (!ending_) inform_now("forcing job termination");
    // The first may be that of the whole job's end, which has reached the tasks too and gives them time.
    end_step(interrupted_ || signal == SIGQUIT ? SIGKILL : signal == SIGINT ? SIGINT : SIGTERM, false);
    interrupted_ = true;
  }

  void on_interrupt() {
    const auto now = now_ms();
    const auto last = std::exchange(last_interrupt_ms_, now);
    const bool second = last && now - *last <= kSecondInterruptMs;
    if (!second && !own_.disable_status) {
      inform_now("interrupt (one more within 1 sec to abort)");
      return print_status([this](const std::string& line) { inform_now(line); });
    }
    inform_now(format("sending Ctrl-C to {}", step()));
    if (!second) return session_.signal({.signal = SIGINT});
    interrupted_ = true;
    end_step(SIGINT, false);
  }

  void report_refusal(const Error& error) const {
    if (error.code == ErrorCode::Other) return print_error(error.detail);
    const bool over = error.code == ErrorCode::AlreadyDone || error.code == ErrorCode::JobFinished;
    if (own_job_ == nullptr && (over || error.code == ErrorCode::InvalidJobId)) {
      print_error(over ? format("Slurm job {} has expired", job_)
                       : format("Unable to confirm allocation for job {}: {}", job_, code_text(error.code)));
      return inform_now(format("Check SLURM_JOB_ID environment variable. Expired or invalid job {}", job_));
    }
    if (!error.detail.empty()) print_error(error.detail);
    print_error(format("Unable to create step for job {}: {}", job_, code_text(error.code)));
  }

  int final_status() const {
    const auto& failure = session_.failure();
    if (failure && !session_.started()) {
      report_refusal(*failure);
      return failure->code == ErrorCode::NodesBusy ? immediate_status() : error_status();
    }
    if (failure) print_error(format("Lost {}: {}", step(), describe(*failure)));
    if (forced_status_) return *forced_status_;
    if (session_.roster().out_of_memory()) return kOutOfMemoryStatus;
    const int status = shell_status(session_.exit());
    const int writing = session_.output().write_failure();
    if (status != 0 || writing == 0) return status;
    if (writing != EPIPE) print_error(format("Could not write the step's output: {}", std::strerror(writing)));
    return writing == EPIPE ? 128 + SIGPIPE : error_status();
  }

  const SrunOptions& own_;
  const SrunHooks& hooks_;
  bool takes_site_epilog_;
  bool quiet_;
  bool verbose_;
  std::string job_;
  OwnedAllocation* own_job_;
  wire::StreamSpec input_;
  LocalFiles files_;
  Result<> early_files_;
  TerminalModes terminal_;
  bool on_terminal_;
  StepSession session_;

  bool kill_on_bad_exit_ = false;
  Seconds wait_ = 0;
  std::string site_epilog_;
  Seconds hook_timeout_ = 0;
  std::optional<std::int64_t> start_deadline_ms_;
  std::optional<std::int64_t> wait_deadline_ms_;
  std::optional<std::int64_t> last_interrupt_ms_;
  std::optional<int> forced_status_;
  std::string last_failure_;
  bool waited_ = false;
  bool ending_ = false;
  bool interrupted_ = false;
  bool abandoned_ = false;
  bool stream_failed_ = false;
};

}  // namespace

SignalWatch watch_srun_signals(const SrunOptions& options) {
  std::vector<int> signals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGTSTP, SIGPIPE};
  signals.insert(signals.end(), options.ignored_signals.begin(), options.ignored_signals.end());
  return SignalWatch(signals);
}

StepOutcome run_step(const Component<SrunOptions>& options, JobAddress address, wire::StepSpec spec,
                     const SignalWatch& signals, OwnedAllocation* own_job, const SrunHooks& hooks) {
  return StepRun(options, std::move(address), std::move(spec), own_job, hooks).run(signals);
}

}  // namespace sluice::cli
