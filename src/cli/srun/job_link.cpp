#include "cli/srun/job_link.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "base/process.h"
#include "base/text.h"
#include "cli/client.h"

namespace sluice::cli {
namespace {

constexpr std::int64_t kPatienceMs = wire::kOwnerGraceSeconds * 1000;
constexpr std::size_t kBatchBytes = 64 << 10;

// In the shell of an salloc on another cluster. A batch job may inherit the one variable, but gets the other anew.
std::string cluster_of_job() {
  if (!working_cluster().empty() || !environment_value("SLURM_WORKING_CLUSTER")) return working_cluster();
  return std::string(environment_value("SLURM_CLUSTER_NAME").value_or(""));
}

}  // namespace

JobLink::JobLink(JobAddress address, Handlers handlers) : address_(std::move(address)), handlers_(std::move(handlers)) {
  address_.open.job.step.reset();
}

void JobLink::watch(Poller& poller) {
  if (!fd_ && !over_ && backoff_.next_try_ms() <= now_ms()) connect();
  if (fd_) write();
  if (!fd_) return poller.wake_at(over_ ? 0 : backoff_.next_try_ms());
  poller.watch(fd_.get(), outgoing_.empty() ? POLLIN : POLLIN | POLLOUT, [this] { read(); });
}

void JobLink::connect() {
  auto open = address_.open;
  if (!address_.socket.empty()) {
    // A socket that this user or container cannot reach leaves the way through the caller's own daemon.
    if (auto direct = wire::connect_unix(address_.socket)) fd_ = std::move(*direct);
    open.no_redirect = true;
  }
  if (!fd_) {
    auto own = wire::connect_unix(find_socket());
    if (!own && errno != ECONNREFUSED && !ever_open_) return give_up({ErrorCode::Unreachable, describe(own.error())});
    if (!own) return retry({ErrorCode::Unreachable});
    if (const auto cluster = cluster_of_job(); !cluster.empty()) {
      const auto visited = visit_cluster(own->get(), cluster);
      const bool may_pass = !visited && (ever_open_ || visited.error().code == ErrorCode::Unreachable);
      if (!visited) return may_pass ? retry({ErrorCode::Unreachable}) : give_up(visited.error());
    }
    fd_ = std::move(*own);
  }
  send_frame(wire::encode(wire::Request{.body = std::move(open)}));
  send(handlers_.greeting());
}

void JobLink::send_frame(std::string_view body) {
  if (!fd_) return;
  if (outgoing_.empty() || outgoing_.back().size() > kBatchBytes) outgoing_.emplace_back();
  wire::append_frame(outgoing_.back(), body);
}

void JobLink::write() {
  while (!outgoing_.empty()) {
    const auto rest = std::string_view(outgoing_.front()).substr(written_);
    const auto count = ::send(fd_.get(), rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    // After any other failure, the daemon's last words are still to be read.
    written_ += count < 0 ? rest.size() : count;
    if (written_ < outgoing_.front().size()) return;
    outgoing_.pop_front();
    written_ = 0;
  }
}

void JobLink::read() {
  static std::array<char, 256 << 10> chunk;
  if (!fd_) return;
  const auto count = ::recv(fd_.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  if (count <= 0) return retry({ErrorCode::Unreachable});
  incoming_.append({chunk.data(), static_cast<std::size_t>(count)});
  while (fd_) {
    const auto frame = incoming_.next();
    if (!frame) return give_up(frame.error());
    if (!*frame) return;
    if (!open_) {
      take_reply(**frame);
      continue;
    }
    backoff_.reset();
    handlers_.frame(**frame);
  }
}

void JobLink::take_reply(std::string_view frame) {
  auto reply = wire::decode<wire::Reply>(frame);
  if (!reply) return give_up(reply.error());
  if (std::holds_alternative<wire::Done>(*reply)) {
    open_ = ever_open_ = true;
  } else if (auto* redirect = std::get_if<wire::Redirect>(&*reply); redirect != nullptr && address_.socket.empty()) {
    address_.socket = std::move(redirect->socket);
    address_.open.attempt = redirect->attempt;
    disconnect();
  } else if (const auto* error = std::get_if<Error>(&*reply)) {
    const bool passing =
        error->code == ErrorCode::Unreachable || (ever_open_ && error->code == ErrorCode::NodeNotAvailable);
    passing ? retry(*error) : give_up(*error);
  } else {
    give_up({ErrorCode::Malformed, "the daemon's answer is of the wrong kind"});
  }
}

void JobLink::retry(const Error& cause) {
  disconnect();
  ever_broken_ = true;
  backoff_.fail();
  if (backoff_.failing_for_ms() > (ever_open_ ? kPatienceMs : address_.patience_ms)) give_up(cause);
}

void JobLink::disconnect() {
  fd_.reset();
  open_ = false;
  incoming_ = {};
  outgoing_.clear();
  written_ = 0;
}

void JobLink::give_up(Error error) {
  disconnect();
  over_ = true;
  handlers_.failed(std::move(error));
}

Result<wire::FromJob> ask_job(JobAddress address, const wire::ToJob& question) {
  std::optional<Result<wire::FromJob>> answer;
  const auto take = [&](Result<wire::FromJob> first) {
    if (!answer) answer = std::move(first);
  };
  JobLink link(std::move(address), {.greeting = [&] { return question; },
                                    .frame = [&](std::string_view frame) { take(wire::decode<wire::FromJob>(frame)); },
                                    .failed = [&](Error error) { take(fail(std::move(error))); }});
  for (Poller poller; !answer; poller.wait()) link.watch(poller);
  if (const auto* error = *answer ? std::get_if<Error>(&**answer) : nullptr) return fail(*error);
  return std::move(*answer);
}

Result<wire::StepLayout> layout_of(const JobRef& step) {
  auto answer = ask_job({{.job = step}}, wire::AttachStep{step.step.value_or(0)});
  if (!answer) return fail(answer.error());
  if (auto* start = std::get_if<wire::StepStarted>(&*answer)) return std::move(start->layout);
  return fail(ErrorCode::AlreadyDone);
}

Result<JobRef> parse_one_job(std::string_view text) {
  auto job = parse_job_ref(text);
  if (!job || job->tasks.size() > 1) return fail(format("Invalid job id: {}", printable(text)));
  return std::move(*job);
}

const char* enclosing_job() {
  for (const char* name : {"SLURM_JOB_ID", "SLURM_JOBID"}) {
    if (const char* id = std::getenv(name); id != nullptr && *id != '\0') return id;
  }
  return nullptr;
}

}  // namespace sluice::cli
