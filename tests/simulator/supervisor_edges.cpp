// Stand-ins for supervisors, with the protocol of supervisor/supervisor.cpp and work that only takes time.
#include <algorithm>
#include <csignal>

#include "base/overloaded.h"
#include "base/time.h"
#include "cluster.h"
#include "files.h"
#include "node/spawner.h"
#include "wire/codec.h"
#include "wire/node_link.h"
#include "wire/socket.h"

namespace sluice::proof {
namespace {

constexpr Nanos kStatusRetryTime = 5 * kSecond;
constexpr Nanos kRedialTime = 300 * kMillisecond;

// Runs one step on all of its job's nodes, and comes back when its daemon has gone.
class Srun {
 public:
  Srun(const JobRecord& job, net::Callback on_end) : open_{{job.id}, attempt_of(job)}, on_end_(std::move(on_end)) {
    const auto nodes = static_cast<std::uint32_t>(job.allocation.shares.size());
    request_.token = "token";
    request_.spec.parts = {{.resources = {.min_nodes = 1, .max_nodes = nodes, .tasks = nodes}, .command = {"task"}}};
    dial();
  }

 private:
  void dial() {
    const auto fd = wire::connect_unix(kSocket);
    if (!fd) return dial_later();
    connection_ = descriptor_of(fd->get()).end;
    connection_->send(wire::encode(wire::Request{.body = open_}));
    connection_->send(wire::encode(wire::ToJob(request_)));
    connection_->receive([this](std::string_view frame) { opened(frame); }, [this](net::CloseCause) { dial_later(); });
  }

  void dial_later() {
    connection_.reset();
    redial_ = world().timer(kRedialTime, [this] { dial(); });
  }

  void opened(std::string_view frame) {
    const auto reply = wire::decode<wire::Reply>(frame).value();
    if (const auto* error = std::get_if<Error>(&reply)) {
      return error->code == ErrorCode::Unreachable ? dial_later() : net::Callback{on_end_}();
    }
    connection_->receive([this](std::string_view news) { take(wire::decode<wire::FromJob>(news).value()); },
                         [this](net::CloseCause) { dial_later(); });
  }

  void take(const wire::FromJob& news) {
    request_.resume |= std::holds_alternative<wire::StepStarted>(news);
    if (std::holds_alternative<Error>(news) || std::holds_alternative<wire::StepEnded>(news)) net::Callback{on_end_}();
  }

  wire::OpenJob open_;
  wire::CreateStep request_;
  net::Callback on_end_;
  net::ConnectionPtr connection_;
  net::Handle redial_;
};

class Supervisor {
 public:
  Supervisor(Process& process, std::shared_ptr<Listener> listener, std::string status_path)
      : process_(process), listener_(std::move(listener)), status_path_(std::move(status_path)) {
    listener_->owner = &process;
    listener_->on_arrival = [this] { accept(true); };
    world().at(world().now() + world().roll(kMillisecond), &process, [this] { accept(false); });
  }
  ~Supervisor() {
    if (is_working()) cluster().judge.ended(process_.machine, *status_.last_work, std::nullopt);
  }

 private:
  bool is_working() const { return status_.last_work && !status_.outcome; }

  void accept(bool tells_status) {
    if (daemon_ || std::exchange(has_begun_, has_begun_ || !tells_status) != tells_status) return;
    if (!(daemon_ = listener_->accept())) return;
    daemon_->receive([this](std::string_view frame) { take(wire::decode<wire::ToSupervisor>(frame).value()); },
                     [this](net::CloseCause) {
                       daemon_.reset();
                       leave_if_idle();
                       if (process_.alive) accept(true);
                     });
    if (tells_status) send(status_);
  }

  void send(const wire::FromSupervisor& message) const {
    if (daemon_) daemon_->send(wire::encode(message));
  }

  void leave_if_idle() {
    if (daemon_ || is_working()) return;
    const auto status = wire::encode(wire::FromSupervisor(status_));
    if (replace_file(status_path_, status, 0600, Durability::ProcessCrash)) return world().kill(process_);
    retry_ = world().timer(kStatusRetryTime, [this] { leave_if_idle(); });
  }

  void take(const wire::ToSupervisor& message) {
    std::visit(Overloaded{[&](const wire::NodeContext& node) { kill_wait_ = node.settings.kill_wait; },
                          [&](const wire::StartWork& work) {
                            if (!is_working()) begin(work);
                          },
                          [&](const wire::PlaceOrder& order) {
                            if (is_working()) obey(order);
                          },
                          [&](wire::Retire) {
                            if (!is_working()) world().kill(process_);
                          },
                          [](const auto&) {}},
               message);
  }

  void begin(const wire::StartWork& work) {
    if (!world().has_effect()) return;
    status_ = {.last_work = work.key};
    ended_by_.reset();
    const auto order = wire::decode<wire::ToNode>(work.job).value();
    const JobRecord& job = *std::get<wire::Launch>(order).job;
    cluster().judge.started(process_.machine, work.key, job);
    process_.user = {work.user.uid, work.user.gid};
    if (work.key.run == wire::kScriptRun && world().one_in(3))
      return static_cast<void>(srun_.emplace(job, [this] { run_for(0); }));
    run_for(world().roll(world().one_in(3) ? 10 * kMillisecond : 4 * kSecond));
  }

  void run_for(Nanos time) {
    srun_.reset();
    end_ = world().timer(time, [this] { finish({.code = world().one_in(4) ? 3U : 0U}); });
  }

  // Suspending it changes nothing that a daemon could see but the time of its end, which is chance anyway.
  void obey(const wire::PlaceOrder& order) {
    if (const auto* notice = std::get_if<wire::NoticeForPlace>(&order)) {
      cluster().judge.notified(process_.machine, *status_.last_work, notice->message);
    }
    const auto* end = std::get_if<wire::EndPlace>(&order);
    if (end == nullptr || (ended_by_ && end->signal != SIGKILL)) return;
    ended_by_ = ended_by_.value_or(end->cause);
    const bool resists = end->signal != SIGKILL && world().one_in(4);
    const ExitStatus exit{.signal = static_cast<std::uint32_t>(resists ? SIGKILL : end->signal)};
    srun_.reset();
    end_ = world().timer(resists ? kill_wait_ * kSecond : world().roll(kMillisecond), [this, exit] { finish(exit); });
  }

  void finish(ExitStatus exit) {
    cluster().judge.ended(process_.machine, *status_.last_work, exit);
    status_.outcome = {.exit = exit, .end_time = wall_clock(), .ended_by = ended_by_};
    send(wire::PlaceNews(*status_.outcome));
    leave_if_idle();
  }

  Process& process_;
  std::shared_ptr<Listener> listener_;
  std::string status_path_;
  bool has_begun_ = false;  // Its first connection is from the daemon that made it.
  net::ConnectionPtr daemon_;
  Seconds kill_wait_ = 0;
  wire::SupervisorStatus status_;
  std::optional<EndCause> ended_by_;
  std::optional<Srun> srun_;
  net::Handle end_;
  net::Handle retry_;
};

}  // namespace
}  // namespace sluice::proof

namespace sluice {

using proof::cluster;
using proof::world;

Result<> node::Spawner::start() { return {}; }

Result<> node::Spawner::spawn(const wire::Spawn& request, int descriptor) {
  if (!world().has_effect()) return fail("the daemon has died");
  proof::Process& process = world().add_process("supervisor", world().running->machine);
  const auto status_path =
      format("{}/{}/{}{}", options_.spool_folder, wire::kSupervisorFolder, request.supervisor, wire::kStatusSuffix);
  process.memory = std::make_shared<proof::Supervisor>(process, proof::descriptor_of(descriptor).listener, status_path);
  cluster().supervisors.push_back(&process);
  return {};
}

}  // namespace sluice
