#include "controller/program_desk.h"

#include <unistd.h>

#include "base/process.h"
#include "log/log.h"
#include "model/job_environment.h"
#include "net/program_runner.h"

namespace sluice::controller {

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
  const Options& options = host_.options;
  if (!host_.programs) {
    host_.programs =
        std::make_shared<net::ProgramRunner>(host_.loop, options.supervisor_path, options.socket_path + ".programs");
  }
  SiteProgram program = call->program;
  if (!program.user && ::geteuid() == 0) program.user = host_.site.admin;
  set_variables(program.variables, {"SLURM_CONF=" + host_.site.config.path, "SLUICE_SOCKET=" + options.socket_path});
  if (const auto zone = environment_value("TZ")) set_variables(program.variables, {format("TZ={}", *zone)});
  host_.programs->run(call->name, std::move(program),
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
