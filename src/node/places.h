// The scripts and steps that run on this node, or have run. Each starts at most once: its supervisor is in the journal
// before it hears of the work, and its outcome stays there until it is released.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "net/user_directory.h"
#include "node/scripts.h"
#include "node/supervisors.h"

namespace sluice::node {

wire::Identity identity_of(const net::UserInfo& user);

// Callbacks come only from the loop.
class Places {
 public:
  using Listener = std::function<void(std::uint32_t place, wire::PlaceNews)>;
  using OnMeasured = std::function<void(std::vector<wire::TaskUsage>)>;
  using OnFinished = std::function<void(const wire::PlaceKey&)>;

  Places(net::Loop& loop, const Options& options, Journal& journal, Spawner& spawner, net::UserDirectory& users);

  // Finds the journal's places again, and drops those that never started. `on_finished` is for what ends afterwards.
  void recover(OnFinished on_finished, net::Callback on_recovered);
  void set_context(wire::NodeContext context) { supervisors_.set_context(std::move(context)); }
  // A place that has been told to end counts as unkillable after so long, whatever its supervisor does.
  void set_patience(Seconds patience) { patience_ = patience; }
  void set_on_unkillable(std::function<void(AttemptId, StepId)> on_unkillable) {
    on_unkillable_ = std::move(on_unkillable);
  }
  // For when a place has failed, or has a warning for the log.
  void on_trouble(net::Callback callback) { on_trouble_ = std::move(callback); }
  void set_on_plugin_fault(std::function<void(const std::string& why)> on_fault) {
    on_plugin_fault_ = std::move(on_fault);
  }
  // Gives back what was kept for the next job.
  void tidy();

  void start_script(const wire::PlaceKey& key, const Owner& owner, std::string script, std::string environment);
  void start_step(const wire::PlaceKey& key, const Owner& owner, StepId step, std::string launch);
  // From now on the attempt's places wait before they start, until let_go(). With a `failure` they never do.
  void hold(AttemptId attempt) { held_[attempt]; }
  void let_go(AttemptId attempt, const std::string& failure = {});
  // It sees each work just before a supervisor does.
  void set_equipper(std::function<void(wire::StartWork&)> equip) { equip_ = std::move(equip); }
  // Notes that it will never start.
  void refuse(const wire::PlaceKey& key, wire::PlaceOutcome outcome);
  // `listener` gets the news for as long as the caller keeps it: first any outcome, or else, if `resume`,
  // RouteRestored.
  void listen(const wire::PlaceKey& key, const std::shared_ptr<Listener>& listener, bool resume);

  void order(const wire::PlaceKey& key, wire::PlaceOrder order);
  void order_all(AttemptId attempt, const wire::PlaceOrder& order);
  void measure(const wire::PlaceKey& key, OnMeasured on_measured);

  const PlaceNote* find(const wire::PlaceKey& key) const;
  std::vector<wire::PlaceKey> running(AttemptId attempt) const;
  // Only a place that has finished.
  void release(const wire::PlaceKey& key);
  void release_all(AttemptId attempt);

 private:
  struct Place {
    PlaceNote note;
    std::vector<wire::PlaceOrder> early_orders;  // While it has no supervisor.
    std::weak_ptr<Listener> listener;
    std::deque<OnMeasured> measurements;
    bool refused = false;
    net::Handle deadline;
  };

  Place* find_running(const wire::PlaceKey& key);
  void start(wire::StartWork work, const Owner& owner, StepId step);
  Result<> hand_over(Place& place, wire::StartWork work);
  void take_news(const wire::PlaceKey& key, wire::PlaceNews news);
  void finish(const wire::PlaceKey& key, Place& place, const wire::PlaceOutcome& outcome);
  void drop_unstarted(const wire::PlaceKey& key);
  void count_as_found(const wire::PlaceKey& key);

  net::Loop& loop_;
  Journal& journal_;
  net::UserDirectory& users_;
  Scripts scripts_;
  Supervisors supervisors_;
  std::map<wire::PlaceKey, Place> places_;
  std::map<AttemptId, std::vector<std::pair<wire::StartWork, Owner>>> held_;
  std::function<void(wire::StartWork&)> equip_;
  OnFinished on_finished_;
  net::Callback on_trouble_;
  std::function<void(AttemptId, StepId)> on_unkillable_;
  std::function<void(const std::string&)> on_plugin_fault_;
  Seconds patience_ = 0;
  // These three are for recover().
  std::set<wire::PlaceKey> sought_;
  net::Callback on_recovered_;
  net::Handle recovery_timer_;
};

}  // namespace sluice::node
