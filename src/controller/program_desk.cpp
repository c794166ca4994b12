#include "controller/program_desk.h"

#include <unistd.h>

#include "base/process.h"
#include "log/log.h"
#include "model/job_environment.h"
#include "net/program_runner.h"

namespace sluice::controller {

void run_on_host(Host& host, std::string name, SiteProgram program, std::function<void(const ProgramResult&)> on_end) {
  const Options& options = host.options;
  if (!host.programs) {
    host.programs =
        std::make_shared<net::ProgramRunner>(host.loop, options.supervisor_path, options.socket_path + ".programs");
  }
  if (!program.user && ::geteuid() == 0) program.user = host.site.admin;
  set_variables(program.variables, {"SLURM_CONF=" + host.site.config.path, "SLUICE_SOCKET=" + options.socket_path});
  if (const auto zone = environment_value("TZ")) set_variables(program.variables, {format("TZ={}", *zone)});
  host.programs->run(std::move(name), std::move(program), std::move(on_end));
}

void ProgramDesk::add(const Call& call) {
  if (call->chain.empty()) return admit(call);
  const auto [chain, is_new] = chains_.try_emplace(call->chain);
  is_new ? admit(call) : chain->second.push_back(call);
}

void ProgramDesk::admit(const Call& call) {
  Lane& lane = lanes_[call->label];
  if (lane.running >= core::kMaxProgramsAtOnce) return lane.waiting.push_back(call);
  ++lane.running;
  start(call);
}

void ProgramDesk::start(const Call& call) {
  run_on_host(host_, call->name, call->program,
              engine_.while_alive([this, call](const ProgramResult& result) { ended(*call, result); }));
}

void ProgramDesk::ended(const core::ProgramCall& call, const ProgramResult& result) {
  if (!result.succeeded()) log::warning("{}: {}", call.label, result.explanation());
  Lane& lane = lanes_[call.label];
  if (lane.waiting.empty()) {
    --lane.running;
  } else {
    start(lane.waiting.front());
    lane.waiting.pop_front();
  }
  if (const auto chain = chains_.find(call.chain); chain != chains_.end() && chain->second.empty()) {
    chains_.erase(chain);
  } else if (chain != chains_.end()) {
    admit(chain->second.front());
    chain->second.pop_front();
  }
  if (call.on_end) call.on_end(engine_.state(), result);
}

}  // namespace sluice::controller
