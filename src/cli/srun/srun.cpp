#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "base/process.h"
#include "cli/command.h"
#include "cli/srun/step_request.h"
#include "cli/srun/step_run.h"
#include "cli/srun/terminal.h"
#include "cli/srun/x11.h"
#include "cli/submit/site_plugins.h"
#include "cli/submit/submission.h"
#include "model/job_environment.h"

namespace sluice::cli {
namespace {

// Copies each part's program to its nodes, and makes the copy its command.
Result<> broadcast_programs(const SrunCommand& command, const JobAddress& address, wire::StepSpec& spec,
                            const SignalWatch& signals) {
  for (std::size_t at = 0; at < spec.parts.size(); ++at) {
    const auto& own = command.parts[at].own;
    auto& part = spec.parts[at];
    if (!own.broadcast) continue;
    const auto source = find_program(part.command.front(), part.work_dir);
    if (!source) return fail(source.error());
    const auto site = site_broadcast();
    SLUICE_TRY(site);
    auto libraries = own.libraries;
    SLUICE_TRY(libraries.complete(*site));
    const auto& folder = site->folder.empty() ? part.work_dir : site->folder;
    auto destination = own.broadcast->empty() ? folder + "/" : resolve_path(part.work_dir, *own.broadcast);
    if (destination.ends_with('/')) {
      destination += format("slurm_bcast_{}.{}.{}_{}", address.open.job.id, spec.srun_pid, at, spec.srun_host);
    }
    const bool shares_a_job = spec.parts.size() > 1 && !environment_value("SLURM_HET_SIZE") && command.whole.own.job;
    SLUICE_TRY(broadcast({.source = *source,
                          .destination = destination,
                          .het_offset = shares_a_job ? std::nullopt : part.het_offset,
                          .force = true,
                          .libraries = libraries},
                         address, &signals));
    part.command.front() = destination;
    if (libraries.send != true) continue;
    const auto earlier = environment_value("LD_LIBRARY_PATH").value_or("");
    set_variables(part.variables,
                  {format("LD_LIBRARY_PATH={}{}{}", library_folder(destination), earlier.empty() ? "" : ":", earlier)});
  }
  return {};
}

StepOutcome run_in(const SrunCommand& command, JobAddress address, wire::StepSpec spec, const SignalWatch& signals,
                   OwnedAllocation* own_job) {
  if (const auto ready = prepare_launch(address.open.job.id, command.parts.front().operands, spec); !ready) {
    return {ready.error(), {.code = 1}};
  }
  if (const auto copied = broadcast_programs(command, address, spec, signals); !copied) {
    return {report({describe(copied.error()), 1}).error(), {.code = 1}};
  }
  const SrunHooks hooks{command, own_job};
  if (const auto ran = hooks.run_prolog(command.whole.own.prolog, kForever); !ran) {
    return {report({describe(ran.error()), 1}).error(), {.code = 1}};
  }
  const auto outcome = run_step(command.whole, std::move(address), std::move(spec), signals, own_job, hooks);
  if (outcome.started) hooks.run_epilog(command.whole.own.epilog, kForever);
  return outcome;
}

// SLURM_TEST_EXEC: a program that this host lacks is taken to be missing on the nodes too.
OrExit<> check_programs(const SrunCommand& command) {
  if (!environment_value("SLURM_TEST_EXEC")) return {};
  for (const auto& part : command.parts) {
    if (part.own.multi_prog || part.operands.empty()) continue;
    const auto& work_dir = part.request.spec.work_dir;
    const auto path = find_program(part.operands.front(), work_dir.empty() ? "." : work_dir);
    if (path && ::access(path->c_str(), X_OK) == 0) continue;
    return report({format("Can not execute {}", printable(part.operands.front())), 1, true});
  }
  return {};
}

OrExit<Submit> make_submission(SrunCommand& command) {
  std::vector<JobRequest> requests;
  for (auto& part : command.parts) {
    auto& spec = requests.emplace_back(part.request).spec;
    spec.kind = JobKind::Srun;
    if (part.operands.empty()) continue;
    spec.command = part.operands.front();
    spec.arguments.assign(part.operands.begin() + 1, part.operands.end());
  }
  auto specs = finish_components(requests, command.submit_line);
  if (!specs) return std::unexpected(specs.error());
  for (std::size_t at = 0; at < specs->size(); ++at) {
    auto& spec = (*specs)[at];
    if (spec.name.empty()) spec.name = spec.command.empty() ? "srun" : file_name_of(spec.command);
    command.parts[at].request = std::move(requests[at]);
  }
  return Submit{.components = std::move(*specs)};
}

OrExit<int> run_as_new_job(SrunCommand& command) {
  const auto& request = command.whole.request;
  auto submission = make_submission(command);
  if (!submission) return std::unexpected(submission.error());
  Client client;
  SLUICE_TRY(choose_cluster(client, *submission));
  if (request.test_only) return run_test_only(client, std::move(*submission));
  auto spec = make_step_spec(command);
  if (!spec) return std::unexpected(spec.error());

  DisplayForwarder display;
  SLUICE_TRY(display.find_display(submission->components));
  OwnedAllocation job(client, "Unable to allocate resources");
  SLUICE_TRY(job.submit(std::move(*submission), request.immediate));
  const auto signals = watch_srun_signals(command.whole.own);
  bool told = false;
  SLUICE_TRY(job.await_start(signals, request.quiet, [&] {
    told = true;
    print_notice(format("job {} queued and waiting for resources", job.id()));
  }));
  if (told) print_notice(format("job {} has been allocated resources", job.id()));
  display.start(job.address());
  if (job.state().settings.exclusive_is_whole) {
    for (auto [part, asked] : std::views::zip(spec->parts, command.parts)) part.exact = asked.own.exact;
  }
  fit_to_own_job(*spec, job.state().components);
  const auto outcome = run_in(command, job.address(), std::move(*spec), signals, &job);
  // The batch node ends the job with its step, so only a job without one needs this to arrive.
  job.release(outcome.exit, outcome.interrupted, !outcome.started);
  return outcome.status;
}

OrExit<int> run_in_given_job(SrunCommand& command) {
  if (command.whole.request.test_only) return report({"--test-only is for a new job, and not for a step", 1});
  if (!command.whole.request.spec.x11.empty()) {
    print_error("Ignoring --x11 option for a job step within an existing job. Set x11 options at job allocation time.");
  }
  for (auto& part : command.parts) {
    if (!part.request.origin("chdir")) part.request.spec.work_dir = command.whole.request.spec.work_dir;
    SLUICE_TRY(resolve_paths(part.request));
  }
  auto spec = make_step_spec(command);
  if (!spec) return std::unexpected(spec.error());
  const auto signals = watch_srun_signals(command.whole.own);
  return run_in(command, {{.job = *command.whole.own.job}}, std::move(*spec), signals, nullptr).status;
}

int run_srun(int argc, char** argv) {
  open_standard_streams();
  auto command = read_srun_command(argc, argv);
  if (!command) return command.error();
  if (const auto found = check_programs(*command); !found) return found.error();
  const auto status = command->whole.own.job ? run_in_given_job(*command) : run_as_new_job(*command);
  return status ? *status : status.error();
}

const Command kSrunCommand{"srun", with_site_plugins<kSrun, run_srun>};

}  // namespace
}  // namespace sluice::cli
