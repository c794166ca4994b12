// An allocation that srun or salloc has asked for and owns. It is followed across restarts of the controller.
#pragma once

#include <functional>
#include <optional>

#include "cli/client.h"
#include "cli/srun/job_link.h"
#include "cli/srun/waiting.h"
#include "cli/submit/option_reader.h"

namespace sluice::cli {

class OwnedAllocation {
 public:
  // `refusal_lead` is the command's own words for a job that it does not get.
  OwnedAllocation(Client& client, std::string_view refusal_lead) : client_(client), refusal_lead_(refusal_lead) {}

  // `immediate` is the value of -I.
  OrExit<> submit(Submit submit, Seconds immediate);
  // Until the job runs. A signal that asks the command to quit withdraws it. Unless `quiet`, `on_pending` says once
  // that it waits.
  OrExit<> await_start(const SignalWatch& signals, bool quiet, const std::function<void()>& on_pending);
  void watch(Poller& poller);
  // With `insist`, it waits out a restart of the controller. Without, the batch node reports the end instead.
  void release(ExitStatus exit, bool cancelled, bool insist);

  JobId id() const { return id_; }
  const wire::AllocationState& state() const { return state_; }
  // Unset while the job waits or runs.
  std::optional<JobState> end() const { return end_; }
  // Whether it had to wait for nodes that it already had to be ready.
  bool was_configured() const { return was_configured_; }
  JobAddress address() const;

 private:
  // Returns whether the job is known to be over.
  bool await_finish(bool insist);
  void read();
  void take_frames();
  void reconnect();
  void disconnect();
  bool running() const;
  std::unexpected<int> refuse_busy() const;

  Client& client_;
  std::string_view refusal_lead_;
  JobId id_ = 0;
  std::optional<std::int64_t> deadline_ms_;
  wire::AllocationState state_;
  std::optional<JobState> end_;
  bool is_clear_ = false;  // The controller has seen the job finish, and may not have stored that yet.
  bool was_configured_ = false;
  Backoff backoff_;
};

// SLURM_EXIT_IMMEDIATE, or 1.
int immediate_status();

}  // namespace sluice::cli
