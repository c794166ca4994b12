#include "cli/client.h"

#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <ctime>

#include "base/text.h"
#include "wire/codec.h"
#include "wire/socket_places.h"

namespace sluice::cli {
namespace {

// A restart of 60 s, and time for the controller to read its store.
constexpr std::int64_t kPatienceMs = 70'000;
// A change is never sent again later than this, since the controller has dropped its receipt by then.
constexpr std::int64_t kRetryWindowMs = 240'000;
constexpr int kPingTimeoutMs = 2000;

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
  return is_any<wire::AmendJobs, wire::DumpArchive, wire::LoadArchive, Submit, Cancel, ControlJobs, UpdateJobs,
                UpdateStep, UpdateNodes, EditPartition, EditReservation, ChangeAccounts>(body);
}

std::string encode_request(RequestBody body) {
  wire::Request request{.body = std::move(body)};
  if (changes_state(request.body)) {
    request.token.resize(16);
    if (::getrandom(request.token.data(), request.token.size(), 0) < 0) std::abort();
  }
  return wire::encode(request);
}

// A link to the socket of a cluster that is down still counts, or its jobs would go to another cluster.
bool exists(const std::string& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0;
}

// Commands send their environment, so the folder must not be one in which another user could plant a socket.
bool only_caller_can_write(const std::string& folder) {
  struct stat status{};
  return ::stat(folder.c_str(), &status) == 0 && status.st_uid == ::geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

std::string find_socket() {
  if (const char* named = std::getenv("SLUICE_SOCKET"); named != nullptr && *named != '\0') return named;
  if (const char* conf = std::getenv("SLURM_CONF"); conf != nullptr && *conf != '\0') {
    if (auto path = resolve_path(folder_of(conf), wire::kSocketName); exists(path)) return path;
  }
  auto system = resolve_path(wire::kSystemSocketFolder, wire::kSocketName);
  if (exists(system)) return system;
  const auto own = wire::own_cluster_folder();
  return only_caller_can_write(own) ? resolve_path(own, wire::kSocketName) : system;
}

Result<> Client::connect() {
  if (fd_) return {};
  auto fd = wire::connect_unix(socket_);
  if (fd) {
    fd_ = std::move(*fd);
    buffer_ = {};
    return {};
  }
  // A socket that nobody answers belongs to a daemon that may be back soon.
  if (errno == ECONNREFUSED) return fail(ErrorCode::Unreachable);
  return fail(format("{}: {}. Start a cluster with 'sluice up', or set SLUICE_SOCKET",
                     code_text(ErrorCode::Unreachable), describe(fd.error())));
}

Result<wire::Reply> Client::receive_within(int timeout_ms) {
  const auto frame = wire::receive_frame(fd_.get(), buffer_, timeout_ms);
  if (!frame) {
    fd_.reset();
    return fail(frame.error());
  }
  auto reply = wire::decode<wire::Reply>(*frame);
  if (!reply) return reply;
  if (auto* error = std::get_if<Error>(&*reply)) {
    if (error->code == ErrorCode::Unreachable) fd_.reset();
    return fail(std::move(*error));
  }
  return reply;
}

Result<wire::Reply> Client::receive() { return receive_within(-1); }

Result<> Client::send(RequestBody body) {
  SLUICE_TRY(connect());
  return wire::send_frame(fd_.get(), encode_request(std::move(body)));
}

Result<wire::Reply> Client::exchange(RequestBody body) {
  const bool is_change = changes_state(body);
  // Giving up on a change that a stalled controller may yet make would leave its outcome unknown.
  const int timeout_ms = is_change || is_any<wire::WaitForJobs>(body) ? -1 : kPatienceMs;
  const auto frame = encode_request(std::move(body));
  if (frame.size() > wire::kMaxFrameBytes) {
    return fail(ErrorCode::TooLarge, format("the request exceeds {} bytes", wire::kMaxFrameBytes));
  }
  std::optional<std::int64_t> first_sent;
  std::optional<std::int64_t> first_failed;
  for (std::int64_t pause_ms = 2;; pause_ms = std::min<std::int64_t>(pause_ms * 2, 200)) {
    auto sent = connect();
    if (sent) sent = wire::send_frame(fd_.get(), frame);
    if (sent && !first_sent) first_sent = clock_ms();
    auto reply = sent ? receive_within(timeout_ms) : fail(sent.error());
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

Result<wire::Reply> Client::receive_page() { return receive_within(kPatienceMs); }

Result<wire::JobPage> Client::list_jobs(const RequestBody& body) {
  return gather<wire::JobPage>(body, [](auto& all, auto& page) {
    move_to_end(all.jobs, page.jobs);
    move_to_end(all.steps, page.steps);
  });
}

Result<wire::NodePage> Client::list_nodes(const wire::ListNodes& body) {
  return gather<wire::NodePage>(body, [](auto& all, auto& page) { move_to_end(all.nodes, page.nodes); });
}

Result<wire::Pong> Client::ping() {
  SLUICE_TRY(send(wire::Ping{}));
  return as<wire::Pong>(receive_within(kPingTimeoutMs));
}

}  // namespace sluice::cli
