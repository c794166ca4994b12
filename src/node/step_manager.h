// A job's steps, on its batch node. It allocates and launches them without the controller.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>

#include "node/step.h"
#include "steps/allocator.h"

namespace sluice::node {

class StepManager {
 public:
  // Takes up the steps that the journal has.
  StepManager(Services& services, Job& job);

  // A command's connection, after OpenJob. `component` is the offset that it named.
  void serve(net::ConnectionPtr connection, std::uint32_t component);

  void for_all(const std::function<void(Step&)>& act);
  void for_running(const std::function<void(Step&)>& act);
  bool any_running() const { return running_ != 0; }
  bool any_awaits_owner() const;
  // The job is over.
  void end_all(const wire::EndPlace& order);
  void set_suspended(bool suspended);
  void revise(const JobPtr& component);

 private:
  // A connection that has no step yet.
  struct Command {
    net::ConnectionPtr connection;
    std::uint32_t component = 0;
    std::optional<wire::CreateStep> waiting;
    bool told_to_wait = false;
  };
  using CommandAt = std::list<Command>::iterator;

  void take(CommandAt command, std::string_view frame);
  void create(CommandAt command, wire::CreateStep request);
  // Says whether it still waits. If not, the command has been taken off the list.
  bool try_to_start(CommandAt command);
  Result<> start(const Command& command, steps::Granted granted);
  void retry_waiting();
  void attach(CommandAt command, StepId id);
  void list_usage(const Command& command, std::optional<StepId> id);
  void turn_away(CommandAt command, Error error);
  Step& add(wire::RunNumber run, const wire::StepLaunch& launch, StepNote note);
  void erase_notes(wire::RunNumber run);

  Services& services_;
  Job& job_;
  CountersNote counters_;
  steps::Allocator allocator_;
  std::map<wire::RunNumber, std::unique_ptr<Step>> steps_;
  std::size_t running_ = 0;
  std::list<Command> commands_;  // In order of arrival.
};

}  // namespace sluice::node
