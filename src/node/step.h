// One step, as its job's batch node sees it: the routes to its places, and the commands that follow it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "node/fanout.h"
#include "steps/place_streams.h"

namespace sluice::node {

class Step {
 public:
  // Called only from the loop, or from abandon().
  struct Handlers {
    std::function<void(const Step&)> on_ended;
    std::function<void(wire::RunNumber)> on_unwanted;  // It has ended, and its owner has gone: destroy it.
  };

  // Its StepLaunch is in the journal.
  Step(Services& services, Job& job, wire::RunNumber run, const wire::StepLaunch& launch, StepNote note,
       Handlers handlers);

  void launch(net::ConnectionPtr owner, std::vector<std::string> warnings);
  // After a restart of this daemon.
  void resume();

  const wire::StepLayout& layout() const { return layout_; }
  const StepNote& note() const { return note_; }
  wire::StepKind kind() const { return kind_; }
  bool is_running() const { return !note_.ended; }
  // Its owner was cut off, and may come back.
  bool awaits_owner() const { return !note_.owner_gone && !followers_.contains(steps::kOwner); }
  // Whether that component has a part in it, and it has that id.
  bool is_of(AttemptId attempt, std::optional<StepId> id) const;

  // The connection becomes the owner's, or with `as_owner` unset, an sattach's.
  void follow(net::ConnectionPtr connection, bool as_owner, std::vector<std::string> warnings = {});
  void tell_followers(const wire::FromJob& message) const;
  void signal(AttemptId component, int number);
  void end(StepEnd how);
  void set_time_limit(Seconds limit);
  void set_suspended(bool suspended);
  // Fails the places on nodes that the component no longer has.
  void revise(const JobRecord& component);
  void measure(Places::OnMeasured on_measured);
  // Ends it now, with what is known.
  void abandon();

 private:
  struct Measurement {
    std::set<std::uint32_t> awaited;
    std::vector<wire::TaskUsage> tasks;
    Places::OnMeasured on_measured;
    net::Handle timeout;
  };

  void save();
  void open_routes(bool resume);
  void take_command(steps::Follower follower, std::string_view frame);
  void lose_follower(steps::Follower follower, net::CloseCause cause);
  void wait_for_owner();
  void lose_owner();
  void take_news(std::uint32_t place, wire::PlaceNews news);
  void restore_place(std::uint32_t place);
  void finish_place(std::uint32_t place, wire::PlaceOutcome outcome);
  void add_measurement(std::uint64_t query, std::uint32_t place, std::vector<wire::TaskUsage> tasks);
  void finish_measurement(std::uint64_t query);
  void watch_deadline();
  void finish();
  JobState final_state(ExitStatus exit) const;

  Services& services_;
  Job& job_;
  wire::RunNumber run_;
  wire::StepLayout layout_;
  wire::StepKind kind_;
  bool no_kill_;
  StepNote note_;
  Handlers handlers_;
  std::unique_ptr<Fanout> routes_;  // Null once it has ended.
  std::map<std::uint32_t, wire::PlaceOutcome> outcomes_;
  bool lost_node_ = false;
  std::map<steps::Follower, net::ConnectionPtr> followers_;
  std::map<std::uint64_t, Measurement> measurements_;
  Instant suspend_time_ = 0;
  net::Handle deadline_timer_;
  net::Handle owner_timer_;
};

}  // namespace sluice::node
