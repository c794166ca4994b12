// Carries out the core's ProgramCalls: in order within a chain, and a bounded number of each label at once.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include "controller/engine.h"
#include "core/programs.h"

namespace sluice::controller {

// As SlurmUser unless it names a user, and with the variables that every such program gets.
void run_on_host(Host& host, std::string name, SiteProgram program, std::function<void(const ProgramResult&)> on_end);

class ProgramDesk {
 public:
  using Call = std::shared_ptr<const core::ProgramCall>;

  ProgramDesk(Host& host, Engine& engine) : host_(host), engine_(engine) {}
  // The changes that it came with are durable.
  void add(const Call& call);

 private:
  struct Lane {
    std::size_t running = 0;
    std::deque<Call> waiting;
  };

  void admit(const Call& call);
  void start(const Call& call);
  void ended(const core::ProgramCall& call, const ProgramResult& result);

  Host& host_;
  Engine& engine_;
  std::map<std::string, Lane> lanes_;
  std::map<std::string, std::deque<Call>> chains_;  // Those behind the one that has been admitted.
};

}  // namespace sluice::controller
