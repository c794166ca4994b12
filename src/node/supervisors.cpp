#include "node/supervisors.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "base/time.h"
#include "node/spool.h"
#include "wire/socket.h"

namespace sluice::node {
namespace {

constexpr std::int64_t kRetryMs = 1000;

std::string frame_of(const wire::ToSupervisor& message) { return wire::encode(message); }

}  // namespace

Supervisors::Supervisors(net::Loop& loop, const Options& options, Journal& journal, Spawner& spawner, Handlers handlers)
    : loop_(loop),
      folder_(resolve_path(options.spool_folder, wire::kSupervisorFolder)),
      journal_(journal),
      spawner_(spawner),
      handlers_(std::move(handlers)) {}

void Supervisors::set_context(wire::NodeContext context) {
  context_ = frame_of(std::move(context));
  ++context_serial_;
}

Result<std::string> Supervisors::find_idle(UserId user) {
  const auto found = std::ranges::find_if(idle_.rbegin(), idle_.rend(), [&](const std::string& name) {
    const Supervisor& supervisor = supervisors_.at(name);
    return supervisor.user == user && supervisor.generation == spawner_.generation();
  });
  if (found != idle_.rend()) {
    std::rotate(std::prev(found.base()), found.base(), idle_.end());
    return idle_.back();
  }
  // One goes for each that comes, so there are never more than once worked together.
  if (!idle_.empty()) retire(std::string(idle_.front()));
  // The socket exists before the process, so that a refused connection always means that it has gone.
  const std::string name = fresh_name();
  const auto listener = wire::listen_unix(path_of(name), 0600);
  if (!listener) return fail(listener.error());
  auto socket = wire::connect_unix(path_of(name));
  if (const auto spawned = socket ? spawner_.spawn({name}, listener->get()) : fail(socket.error()); !spawned) {
    ::unlink(path_of(name).c_str());
    return fail(spawned.error());
  }
  supervisors_[name] = {.generation = spawner_.generation(), .user = user};
  listen(name, std::move(*socket));
  return idle_.emplace_back(name);
}

void Supervisors::start(const std::string& name, wire::StartWork work) {
  Supervisor& supervisor = supervisors_.at(name);
  idle_.pop_back();
  supervisor.work = work.key;
  if (std::exchange(supervisor.context_serial, context_serial_) != context_serial_)
    supervisor.connection->send(context_);
  supervisor.connection->send(frame_of(std::move(work)));
}

void Supervisors::send(const std::string& name, wire::PlaceOrder order) {
  const auto found = supervisors_.find(name);
  if (found != supervisors_.end() && found->second.connection)
    found->second.connection->send(frame_of(std::move(order)));
}

void Supervisors::listen(const std::string& name, UniqueFd socket) {
  auto& connection = supervisors_.at(name).connection = net::adopt_socket(loop_, std::move(socket));
  connection->receive(
      [this, name](std::string_view frame) {
        if (auto message = wire::decode<wire::FromSupervisor>(frame)) take(name, std::move(*message));
      },
      [this, name](net::CloseCause) { reconnect(name); });
}

void Supervisors::take(const std::string& name, wire::FromSupervisor message) {
  Supervisor& supervisor = supervisors_.at(name);
  if (!supervisor.work) return;
  const wire::PlaceKey work = *supervisor.work;
  auto* status = std::get_if<wire::SupervisorStatus>(&message);
  auto* news = std::get_if<wire::PlaceNews>(&message);
  if (status != nullptr ? status->last_work != work || status->outcome
                        : std::holds_alternative<wire::PlaceOutcome>(*news)) {
    supervisor.work.reset();
    idle_.push_back(name);
  }
  if (status != nullptr) return report(work, std::move(*status));
  handlers_.on_news(work, std::move(*news));
}

void Supervisors::report(const wire::PlaceKey& work, wire::SupervisorStatus status) const {
  if (status.last_work != work) return handlers_.on_unstarted(work);
  handlers_.on_news(work, status.outcome ? wire::PlaceNews(std::move(*status.outcome)) : wire::RouteRestored{});
}

void Supervisors::adopt(const std::string& name, const wire::PlaceKey& work) {
  supervisors_[name] = {.work = work, .retry = loop_.after(0, [this, name] { reconnect(name); })};
}

// The spawner keeps a dead supervisor's socket open until it has killed what was left.
void Supervisors::reconnect(const std::string& name) {
  Supervisor& supervisor = supervisors_.at(name);
  supervisor.connection.reset();
  if (!supervisor.work) return settle(name);
  auto socket = wire::connect_unix(path_of(name));
  if (socket) return listen(name, std::move(*socket));
  if (errno == ENOENT || errno == ECONNREFUSED) return settle(name);
  supervisor.retry = loop_.after(kRetryMs, [this, name] { reconnect(name); });
}

void Supervisors::settle(const std::string& name) {
  const std::string status_path = path_of(name).append(wire::kStatusSuffix);
  const auto gone = supervisors_.extract(name);
  std::erase(idle_, name);
  if (const auto& work = gone.mapped().work) {
    auto left = wire::decode<wire::FromSupervisor>(read_file(status_path).value_or(""));
    if (auto* status = left ? std::get_if<wire::SupervisorStatus>(&*left) : nullptr) {
      report(*work, std::move(*status));
    } else {
      handlers_.on_news(
          *work,
          wire::PlaceOutcome{.exit = {.signal = SIGKILL}, .failure = "its supervisor died", .end_time = wall_clock()});
    }
  }
  if (journal_.flush()) ::unlink(status_path.c_str());
  ::unlink(path_of(name).c_str());
}

void Supervisors::remove_stale_files() const {
  std::set<std::string> wanted;
  for (const auto& [name, supervisor] : supervisors_) wanted.insert(name);
  remove_files_except(folder_, wanted);
}

void Supervisors::retire_idle() {
  for (const std::string& name : std::exchange(idle_, {})) retire(name);
}

// If the journal lacks its last outcome, it is only cut off, and so leaves that in its status file.
void Supervisors::retire(const std::string& name) {
  std::erase(idle_, name);
  if (journal_.flush()) supervisors_.at(name).connection->send(frame_of(wire::Retire{}));
  supervisors_.erase(name);
}

}  // namespace sluice::node
