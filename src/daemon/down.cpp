#include "base/text.h"
#include "daemon/launch.h"
#include "daemon/running.h"
#include "daemon/verbs.h"

namespace sluice::daemon {
namespace {

constexpr std::chrono::seconds kSupervisorGrace{5};

// Unset if the controller does not say.
std::optional<std::size_t> count_running_jobs(const Setup& setup) {
  const wire::ListJobs question{.filter = {.states = {JobState::Running, JobState::Suspended}}, .with_hidden = true};
  std::size_t count = 0;
  const auto answered = ask(setup.socket_path, {.body = question}, [&](const wire::Reply& reply) {
    const auto* page = std::get_if<wire::JobPage>(&reply);
    if (page != nullptr) count += page->jobs.size();
    return page != nullptr && page->more;
  });
  return answered ? std::optional(count) : std::nullopt;
}

// A supervisor that was forked meanwhile shows in the next round.
Result<> kill_jobs(const ClusterFolder& folder, const Setup& setup) {
  for (auto left = running_supervisors(folder, setup); !left.empty(); left = running_supervisors(folder, setup)) {
    SLUICE_TRY(end_processes(left, kSupervisorGrace, true));
  }
  return {};
}

}  // namespace

Result<> down(const ClusterFolder& folder, const Arguments& arguments) {
  if (!folder.has_setup()) {
    say(arguments, format("No cluster runs in {}.", folder.path()));
    return {};
  }
  const auto lock = folder.lock();
  const auto setup = lock ? folder.read_setup() : fail(lock.error());
  if (!setup) return fail(setup.error());
  // Stopping whichever cluster has the default folder could be a costly surprise.
  if (arguments.folder.empty() && !arguments.config_path.empty() && !setup->joined &&
      real_path(arguments.config_path) != real_path(setup->config_path)) {
    return fail(format("the cluster in {0} has the configuration {1}, not {2}; 'sluice down --dir {0}' stops it",
                       folder.path(), setup->config_path, arguments.config_path));
  }
  const auto jobs = arguments.quiet || setup->joined ? std::nullopt : count_running_jobs(*setup);
  SLUICE_TRY(stop_daemons(folder, *setup));
  if (arguments.kill_jobs) SLUICE_TRY(kill_jobs(folder, *setup));
  say(arguments, setup->joined ? "This host's daemon has stopped; 'sluice up' starts it again."
                               : format("The cluster in {} is down. It keeps its queue and history.", folder.path()));
  if (jobs == 0U || (!jobs && running_supervisors(folder, *setup).empty())) return {};
  const auto count = jobs ? format(" ({})", *jobs) : "";
  say(arguments, arguments.kill_jobs ? format("Its running jobs{} were killed.", count)
                                     : format("Its running jobs{} go on, and the next 'sluice up' collects their "
                                              "results. 'sluice down --kill-jobs' ends them.",
                                              count));
  return {};
}

}  // namespace sluice::daemon
