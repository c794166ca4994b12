#include "wire/client.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <ctime>

#include "base/random.h"
#include "base/text.h"
#include "wire/codec.h"

namespace sluice::wire {
namespace {

// A restart of 60 s, and time for the controller to read its store.
constexpr std::int64_t kPatienceMs = 70'000;
// A change is never sent again later than this, since the controller has dropped its receipt by then.
constexpr std::int64_t kRetryWindowMs = 240'000;
constexpr int kPingTimeoutMs = 2000;
// The first pause of a caller who is over the rate limit, and the longest.
constexpr std::int64_t kFirstBackoffMs = 250;
constexpr std::int64_t kLongestBackoffMs = 2000;

std::int64_t clock_ms() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

template <class... Kinds>
bool is_any(const RequestBody& body) {
  return (std::holds_alternative<Kinds>(body) || ...);
}

bool changes_state(const RequestBody& body) {
  return is_any<AmendJobs, DumpArchive, LoadArchive, Submit, Cancel, ControlJobs, UpdateJobs, UpdateStep, UpdateNodes,
                EditPartition, EditReservation, ChangeAccounts, MakeJoinToken, ChangeRoster, ChangeHooks, ApplyVersion>(
      body);
}

template <class Answer>
bool is_last(const Answer& answer) {
  if constexpr (requires { answer.more; }) return !answer.more;
  return true;
}

std::string encode_request(RequestBody body, std::string token = {}) {
  Request request{.token = std::move(token), .body = std::move(body)};
  if (request.token.empty() && changes_state(request.body)) request.token = random_bytes(16);
  return encode(request);
}

}  // namespace

Result<UniqueFd> dial_socket(const std::string& socket) {
  auto fd = connect_unix(socket);
  if (fd) return fd;
  // A socket that nobody answers belongs to a daemon that may be back soon.
  if (errno == ECONNREFUSED) return fail(ErrorCode::Unreachable);
  return fail(format("{}: {}. Start a cluster with 'sluice up', or set SLUICE_SOCKET",
                     code_text(ErrorCode::Unreachable), describe(fd.error())));
}

Client::Client(std::string socket) : dial_([socket = std::move(socket)] { return dial_socket(socket); }) {}

Result<> Client::connect() {
  // The rest of a listing that was left unread would pass for the next answer.
  if (!std::exchange(answered_, true)) fd_.reset();
  if (fd_) return {};
  auto fd = dial_();
  SLUICE_TRY(fd);
  fd_ = std::move(*fd);
  buffer_ = {};
  return {};
}

Result<Reply> Client::receive_within(int timeout_ms) {
  const auto frame = receive_frame(fd_.get(), buffer_, timeout_ms);
  if (!frame) {
    fd_.reset();
    return fail(frame.error());
  }
  auto reply = decode<Reply>(*frame);
  if (!reply) return reply;
  answered_ = std::visit([](const auto& one) { return is_last(one); }, *reply);
  if (auto* error = std::get_if<Error>(&*reply)) {
    if (error->code == ErrorCode::Unreachable) fd_.reset();
    return fail(std::move(*error));
  }
  return reply;
}

Result<Reply> Client::receive() { return receive_within(-1); }

Result<> Client::send(RequestBody body) {
  SLUICE_TRY(connect());
  return send_frame(fd_.get(), encode_request(std::move(body)));
}

Result<Reply> Client::exchange(RequestBody body, std::string token) {
  const bool is_change = changes_state(body);
  // These two are never limited, so they do not count as the next.
  const bool waits_for_turn = is_any<Ping, ShowRights>(body) || std::exchange(waits_for_turn_, true);
  // Giving up on a change that a stalled controller may yet make would leave its outcome unknown.
  const int timeout_ms = is_change || is_any<WaitForJobs>(body) ? -1 : kPatienceMs;
  const auto frame = encode_request(std::move(body), std::move(token));
  if (frame.size() > kMaxFrameBytes) {
    return fail(ErrorCode::TooLarge, format("the request exceeds {} bytes", kMaxFrameBytes));
  }
  std::optional<std::int64_t> first_sent;
  std::optional<std::int64_t> first_failed;
  std::int64_t backoff_ms = kFirstBackoffMs;
  for (std::int64_t pause_ms = 2;; pause_ms = std::min<std::int64_t>(pause_ms * 2, 200)) {
    auto sent = connect();
    if (sent) sent = send_frame(fd_.get(), frame);
    if (sent && !first_sent) first_sent = clock_ms();
    auto reply = sent ? receive_within(timeout_ms) : fail(sent.error());
    // After a broken connection, a refusal does not show that the change was not made.
    if (!reply && reply.error().code == ErrorCode::RateLimited && (waits_for_turn || first_failed)) {
      if (!first_failed) first_sent.reset();
      if (!first_sent || clock_ms() - *first_sent <= kRetryWindowMs) {
        ::usleep(std::exchange(backoff_ms, std::min(backoff_ms * 2, kLongestBackoffMs)) * 1000);
        continue;
      }
      reply = fail(ErrorCode::Unreachable);
    }
    if (reply || (sent && reply.error().code != ErrorCode::Unreachable)) return reply;
    fd_.reset();
    if (!first_failed) first_failed = clock_ms();
    const bool in_doubt = is_change && first_sent;
    if (reply.error().code != ErrorCode::Unreachable || clock_ms() - *first_failed > kPatienceMs ||
        (in_doubt && clock_ms() - *first_sent > kRetryWindowMs)) {
      if (!in_doubt) return reply;
      return fail(ErrorCode::Unreachable, "the controller went away before it answered; see squeue for what it did");
    }
    ::usleep(pause_ms * 1000);
  }
}

Result<Reply> Client::receive_page() { return receive_within(kPatienceMs); }

Result<JobPage> Client::list_jobs(const RequestBody& body) {
  return gather<JobPage>(body, [](auto& all, auto& page) {
    move_to_end(all.jobs, page.jobs);
    move_to_end(all.steps, page.steps);
  });
}

Result<NodePage> Client::list_nodes(const ListNodes& body) {
  return gather<NodePage>(body, [](auto& all, auto& page) {
    // Views are big, so growing by steps would touch thrice their memory.
    for (const auto& partition : all.partitions) {
      if (!partition.nodes.empty()) all.nodes.reserve(partition.nodes.back() + 1);
    }
    move_to_end(all.nodes, page.nodes);
  });
}

Result<Pong> Client::ping() {
  SLUICE_TRY(send(Ping{}));
  return as<Pong>(receive_within(kPingTimeoutMs));
}

}  // namespace sluice::wire
