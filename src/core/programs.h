// The site's programs on the controller's host. Each runs once the present changes are durable, off the controller's
// thread, and as SlurmUser unless it names a user. SLURM_CONF and SLUICE_SOCKET are added, and failures are logged.
#pragma once

#include <functional>
#include <string>

#include "base/site_program.h"
#include "core/state.h"

namespace sluice::core {

// Of one label, so that a hung mail server delays no prolog.
constexpr std::size_t kMaxProgramsAtOnce = 64;
constexpr std::size_t kMaxStoredPrograms = 100'000;

struct ProgramCall {
  std::string label;  // "MailProg"
  SiteProgram program;
  std::function<void(State&, const ProgramResult&)> on_end;  // May be empty.
  std::string name;                                          // As net::ProgramRunner takes it.
  std::string chain;  // Calls with the same one run in order, each after the last has ended.
};

// A restart forgets it, so ask again from stored state: with the same `name`, one that has begun does not run twice.
void run_program(State& state, ProgramCall call);
// It is stored with the present changes until it has ended, so it runs whatever happens: once, but perhaps again after
// a failover or a reboot.
void run_program_surely(State& state, std::string label, SiteProgram program, std::string chain = {});
Result<> restore_programs(State& state, const std::vector<NamedRecord>& stored);

}  // namespace sluice::core
