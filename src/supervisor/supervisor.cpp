#include "supervisor/supervisor.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/overloaded.h"
#include "base/time.h"
#include "steps/place_streams.h"
#include "supervisor/daemon_link.h"
#include "supervisor/work.h"
#include "wire/codec.h"

namespace sluice::supervisor {
namespace {

constexpr Milliseconds kStatusRetryMs = 5000;

class Supervisor {
 public:
  Supervisor(UniqueFd listener, std::string status_path)
      : status_path_(std::move(status_path)),
        link_(std::move(listener), {.on_message = [this](wire::ToSupervisor message) { take(std::move(message)); },
                                    .on_return = [this] { link_.send(status_); }}) {}

  void run() {
    while (!retired_) {
      if (work_) tend_work();
      if (!work_ && (stopping_ || !link_.connected())) {
        // With a full disk it stays, and tells the next daemon itself. Without a spool none can come.
        const auto status = wire::encode(wire::FromSupervisor(status_));
        if (replace_file(status_path_, status, 0600, Durability::ProcessCrash) || stopping_) return;
        if (::access(std::string(folder_of(status_path_)).c_str(), F_OK) != 0 && errno == ENOENT) return;
        poller_.wake_at(now_ms() + kStatusRetryMs);
      }
      poller_.watch(signals_.descriptor(), POLLIN, [this] {
        if (signals_.take() == SIGTERM) stop();
        if (work_) work_->reap();
      });
      link_.tend(poller_);
      poller_.wait();
    }
  }

 private:
  void take(wire::ToSupervisor message) {
    std::visit(Overloaded{[&](wire::NodeContext& node) {
                            node_ = std::move(node);
                            confinement_ = wire::decode<NodeConfinement>(node_.confinement).value_or(NodeConfinement{});
                          },
                          [&](wire::StartWork& start) {
                            if (!work_ && !stopping_) begin(std::move(start));
                          },
                          [&](wire::PlaceOrder& order) {
                            if (work_) work_->obey(order);
                          },
                          [&](wire::Retire) { retired_ = !work_; }},
               message);
  }

  void begin(wire::StartWork start) {
    status_ = {.last_work = start.key};
    auto order = wire::decode<wire::ToNode>(std::exchange(start.job, {}));
    auto* launch = order ? std::get_if<wire::Launch>(&*order) : nullptr;
    if (launch == nullptr) {
      return finish({.exit = {.code = 1}, .failure = "the supervisor cannot read the job", .end_time = wall_clock()});
    }
    const auto make = start.key.run == wire::kScriptRun ? script_work : step_work;
    work_ = make({node_, std::move(start), std::move(*launch),
                  [this](wire::PlaceNews news) { link_.send(std::move(news)); }, confinement_});
    work_->start();
  }

  void stop() {
    stopping_ = true;
    if (!work_) return;
    work_->give_up("its supervisor was told to stop");
    work_->obey(wire::FollowerLeft{steps::kOwner});
  }

  void tend_work() {
    auto outcome = work_->tend(poller_);
    if (!outcome) return;
    poller_ = {};
    work_.reset();
    finish(std::move(*outcome));
  }

  void finish(wire::PlaceOutcome outcome) {
    // With processes left it can take no more work, so it ends, and the daemon reads its status file.
    if (outcome.unkillable) {
      stopping_ = true;
      link_.tend(poller_);
    } else {
      link_.send(wire::PlaceNews(outcome));
    }
    status_.outcome = std::move(outcome);
  }

  std::string status_path_;
  DaemonLink link_;
  Signals signals_;
  Poller poller_;
  wire::NodeContext node_;
  NodeConfinement confinement_;
  wire::SupervisorStatus status_;
  std::unique_ptr<Work> work_;
  bool retired_ = false;
  bool stopping_ = false;
};

}  // namespace

void supervise(UniqueFd listener, std::string status_path) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  Supervisor(std::move(listener), std::move(status_path)).run();
}

}  // namespace sluice::supervisor
