#include "cli/srun/allocation.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/process.h"
#include "cli/command.h"
#include "cli/submit/submission.h"
#include "model/federation.h"
#include "model/power.h"

namespace sluice::cli {
namespace {

// So that the next command of a script finds the job over and its nodes free. Leftovers may take far longer to end.
constexpr std::int64_t kFinishPatienceMs = 500;

// What keeps a job waiting, where that is more than other jobs.
std::optional<ErrorCode> obstacle_of(Reason reason) {
  switch (reason) {
    case Reason::PartitionDown:
    case Reason::PartitionNodeLimit:
    case Reason::PartitionTimeLimit:
    case Reason::PartitionConfig: return ErrorCode::PartitionConfigUnavailable;
    case Reason::ReqNodeNotAvail: return ErrorCode::NodeNotAvailable;
    default: return std::nullopt;
  }
}

}  // namespace

int immediate_status() {
  const auto status = parse_number<std::uint8_t>(environment_value("SLURM_EXIT_IMMEDIATE").value_or(""));
  return status > 0 ? *status : 1;
}

OrExit<> OwnedAllocation::submit(Submit submit, Seconds immediate) {
  submit.immediate = immediate == 1;
  if (immediate > 1) deadline_ms_ = now_ms() + immediate * 1000;
  const auto submitted = client_.ask<wire::Submitted>(std::move(submit));
  if (!submitted && submitted.error().code == ErrorCode::NodesBusy) return refuse_busy();
  if (!submitted) return std::unexpected(report_refused_job(submitted.error(), refusal_lead_));
  for (const auto& warning : submitted->warnings) print_notice(warning);
  id_ = submitted->id;
  take_frames();
  return {};
}

std::unexpected<int> OwnedAllocation::refuse_busy() const {
  print_error(format("Unable to allocate resources: {}", code_text(ErrorCode::NodesBusy)));
  return std::unexpected(immediate_status());
}

bool OwnedAllocation::running() const {
  return !state_.components.empty() && std::ranges::all_of(state_.components, [](const JobView& view) {
    return is_active(view.job->state) && view.job->gates == 0 && view.job->preparing.empty();
  });
}

OrExit<> OwnedAllocation::await_start(const SignalWatch& signals, bool quiet, const std::function<void()>& on_pending) {
  bool told = false;
  std::string trouble;
  bool interrupted = false;
  bool late = false;
  for (Poller poller; !running() && !end_ && !interrupted && !late; poller.wait()) {
    if (!state_.components.empty() && state_.components.front().job->state == JobState::Pending &&
        !std::exchange(told, true)) {
      if (const auto obstacle = obstacle_of(state_.components.front().reason); obstacle && !quiet) {
        print_notice(code_text(*obstacle));
      }
      if (!quiet) on_pending();
    }
    const bool has_nodes = !state_.components.empty() && is_active(state_.components.front().job->state);
    was_configured_ |= has_nodes;
    if (!quiet && !state_.components.empty()) {
      const auto& detail = state_.components.front().reason_detail;
      if (detail.starts_with(kPowerDetail) && std::exchange(trouble, detail) != detail)
        print_notice(format("Nodes cannot be powered up: {}", detail.substr(kPowerDetail.size())));
    }
    watch(poller);
    signals.watch(poller, [&](int signal) { interrupted |= asks_to_quit(signal); });
    if (deadline_ms_ && !has_nodes) poller.call_at(*deadline_ms_, [&] { late = true; });
  }
  if (running() && !interrupted) return {};
  if (!end_) release({}, true, client_.fd() >= 0);
  if (late) return refuse_busy();
  print_notice(format("Job allocation {} has been revoked", id_));
  if (!interrupted) {
    const bool explained = !state_.components.empty() && !state_.components.front().job->failure.empty();
    print_error(format("{}: {}", refusal_lead_,
                       explained ? state_.components.front().job->failure : code_text(ErrorCode::AlreadyDone)));
  }
  return std::unexpected(error_status());
}

void OwnedAllocation::watch(Poller& poller) {
  if (end_) return;
  if (client_.fd() >= 0) return poller.watch(client_.fd(), POLLIN, [this] { read(); });
  poller.call_at(backoff_.next_try_ms(), [this] { reconnect(); });
}

void OwnedAllocation::reconnect() {
  if (!client_.send(wire::FollowAllocation{id_})) disconnect();
}

void OwnedAllocation::disconnect() {
  client_.take_fd().reset();
  backoff_.fail();
}

void OwnedAllocation::read() {
  std::array<char, 16384> chunk;
  const auto count = ::recv(client_.fd(), chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  if (count <= 0) return disconnect();
  client_.buffer().append({chunk.data(), static_cast<std::size_t>(count)});
  take_frames();
}

void OwnedAllocation::take_frames() {
  while (!end_) {
    const auto frame = client_.buffer().next();
    if (frame && !*frame) return;
    auto reply = frame ? wire::decode<wire::Reply>(**frame) : fail(frame.error());
    const auto* error = reply ? std::get_if<Error>(&*reply) : nullptr;
    if (!reply || (error != nullptr && error->code == ErrorCode::Unreachable)) return disconnect();
    if (error != nullptr) end_ = JobState::Cancelled;
    is_clear_ |= std::holds_alternative<wire::WaitProgress>(*reply);
    if (auto* state = std::get_if<wire::AllocationState>(&*reply)) {
      backoff_.reset();
      state_ = std::move(*state);
      if (const auto* job = state_.components.empty() ? nullptr : state_.components.front().job.get();
          job != nullptr && runs_elsewhere(*job)) {
        working_cluster() = federation_of(*job)->holder;
        client_ = Client();
        return reconnect();
      }
      if (!state_.components.empty() && is_over(state_.components.front().job->state)) {
        end_ = state_.components.front().job->state;
      }
    }
  }
}

void OwnedAllocation::release(ExitStatus exit, bool cancelled, bool insist) {
  const ReleaseAllocation request{id_, exit, cancelled};
  if (client_.fd() >= 0 && client_.send(request) && await_finish(insist)) return;
  if (!insist) return;
  client_.take_fd().reset();
  if (const auto again = client_.exchange(request); !again && again.error().code == ErrorCode::Unreachable) {
    print_error(format("Unable to clean up job allocation {}: {}", id_, describe(again.error())));
  }
}

bool OwnedAllocation::await_finish(bool insist) {
  const auto deadline_ms = now_ms() + kFinishPatienceMs;
  while (state_.components.empty() || !is_finished(*state_.components.front().job)) {
    if (is_clear_ && !insist) return true;
    const auto left_ms = std::max<std::int64_t>(deadline_ms - now_ms(), 0);
    const auto frame = wire::receive_frame(client_.fd(), client_.buffer(), static_cast<int>(left_ms));
    auto reply = frame ? wire::decode<wire::Reply>(*frame) : fail(frame.error());
    if (!reply || std::holds_alternative<Error>(*reply)) break;
    is_clear_ |= std::holds_alternative<wire::WaitProgress>(*reply);
    if (auto* state = std::get_if<wire::AllocationState>(&*reply)) state_ = std::move(*state);
  }
  return !state_.components.empty() && is_over(state_.components.front().job->state);
}

JobAddress OwnedAllocation::address() const {
  return {{.job = {.id = id_}, .attempt = attempt_of(*state_.components.front().job)}, state_.batch_node_socket};
}

}  // namespace sluice::cli
