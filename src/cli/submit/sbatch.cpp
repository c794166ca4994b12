#include <algorithm>
#include <iterator>
#include <utility>

#include "cli/command.h"
#include "cli/submit/directives.h"
#include "cli/submit/script.h"
#include "cli/submit/site_plugins.h"
#include "cli/submit/submission.h"
#include "model/batch_script.h"

namespace sluice::cli {
namespace {

// Each component's options from the script, as far as it has any.
struct ScriptOptions {
  std::vector<ComponentWords> components;
  std::optional<std::uint32_t> umask;
};

OrExit<> apply_all(std::span<const GivenOption> options, JobRequest& request) {
  for (const auto& option : options) {
    const auto verdict = apply_job_option(request, *option.job_option, option.value);
    if (!verdict) return report(verdict.error(), option.value.flag);
  }
  return {};
}

// Text that was copied from a page may look right and not be.
Refusal invalid_directive(std::string_view word) {
  auto message = format("Invalid directive found in batch script: {}", printable(word));
  if (word.contains("\u00a0")) message += "\nIt has a no-break space where a plain one is needed.";
  if (word.starts_with("\u2013") || word.starts_with("\u2014")) message += "\nIt has a dash where hyphens are needed.";
  return {message};
}

OrExit<ScriptOptions> read_script_options(const OptionReader& reader, std::string_view script, bool ignore_pbs) {
  auto directives = read_sbatch_directives(script);
  if (!directives) return report(directives.error());
  SLUICE_TRY(check_component_count(directives->size()));
  ScriptOptions result;
  for (auto& words : *directives) {
    auto component = reader.read_directives(std::move(words));
    if (!component) return std::unexpected(component.error());
    if (!component->operands.empty()) return report(invalid_directive(component->operands[0]));
    for (const auto& option : component->options) ignore_pbs |= option.value.flag == "ignore-pbs";
    result.components.push_back(std::move(*component));
  }
  auto foreign = ignore_pbs ? ForeignDirectives() : read_foreign_directives(script);
  if (!foreign) return report(foreign.error());
  result.umask = foreign->umask;
  if (foreign->words.empty()) return result;
  const auto translated = reader.read_directives(std::move(foreign->words));
  if (!translated) return std::unexpected(translated.error());
  auto& options = result.components[0].options;
  options.insert(options.end(), translated->options.begin(), translated->options.end());
  return result;
}

OrExit<std::vector<JobRequest>> merge_options(const OptionReader& reader, std::span<const ComponentWords> directives,
                                              std::span<const GivenOption> variables,
                                              std::span<const ComponentWords> command_line) {
  std::vector<JobRequest> requests(std::max(directives.size(), command_line.size()));
  for (std::size_t index = 0; index < requests.size(); ++index) {
    auto options = index < directives.size() ? directives[index].options : std::vector<GivenOption>();
    options.insert(options.end(), variables.begin(), variables.end());
    if (index < command_line.size()) std::ranges::copy(command_line[index].options, std::back_inserter(options));
    SLUICE_TRY(settle_options(reader, options, index, command_line.back().operands));
    SLUICE_TRY(apply_all(options, requests[index]));
  }
  SLUICE_TRY(finish_plugin_options());
  return requests;
}

void describe_script(const BatchScript& script, JobSpec& spec) {
  if (spec.name.empty()) spec.name = script.job_name;
  spec.command = script.path;
  spec.arguments = script.arguments;
  for (auto* path : {&spec.input, &spec.output, &spec.error}) {
    if (iequals(*path, "none")) *path = "/dev/null";
  }
}

void show_options(const JobRequest& request) {
  constexpr std::string_view kRule = "-------------------- --------------------";
  std::vector<std::string> lines;
  lines.reserve(request.given.size());
  for (const auto& value : request.given) {
    lines.push_back(format("{:20}: {}", value.flag, value.present ? printable(value.text) : "set"));
  }
  std::ranges::sort(lines);
  print_notice("defined options");
  print_notice(kRule);
  for (const auto& line : lines) print_notice(line);
  print_notice(kRule);
  print_notice("end of defined options");
}

struct Submission {
  Submit submit;
  JobRequest request;  // Of the last component, which has inherited all that concerns the command itself.
};

OrExit<Submission> prepare(int argc, char** argv) {
  const auto line = submit_line(argc, argv);
  const OptionReader reader(kSbatch);
  const auto command_line = reader.read_command_line(argc, argv);
  if (!command_line) return std::unexpected(command_line.error());
  const auto variables = reader.read_environment();

  // What says where the script is, and how to read it, cannot come from the script.
  JobRequest early;
  SLUICE_TRY(apply_all(variables, early));
  for (const auto& component : *command_line) SLUICE_TRY(apply_all(component.options, early));
  auto script = load_script(early, command_line->back().operands);
  if (!script) return std::unexpected(script.error());
  const auto from_script = early.wrap ? ScriptOptions() : read_script_options(reader, script->text, early.ignore_pbs);
  if (!from_script) return std::unexpected(from_script.error());

  auto requests = merge_options(reader, from_script->components, variables, *command_line);
  if (!requests) return std::unexpected(requests.error());
  auto specs = finish_components(*requests, line);
  if (!specs) return std::unexpected(specs.error());
  for (auto& spec : *specs) describe_script(*script, spec);
  for (const auto& request : *requests) {
    if (request.verbosity > 0) show_options(request);
  }
  auto environment = capture_environment(requests->back());
  if (!environment) return std::unexpected(environment.error());
  environment->umask = from_script->umask.value_or(environment->umask);
  pass_on_to_steps(requests->back(), environment->variables);
  return Submission{{std::move(*specs), std::move(script->text), std::move(*environment)}, std::move(requests->back())};
}

void announce(const wire::Submitted& job, const JobRequest& request) {
  for (const auto& warning : job.warnings) print_notice(warning);
  const bool with_cluster = !request.spec.clusters.empty();
  if (request.parsable) {
    print(format("{}{}\n", job.id, with_cluster ? ";" + job.cluster_name : ""));
  } else if (!request.quiet) {
    print(format("Submitted batch job {}{}\n", job.id, with_cluster ? " on cluster " + job.cluster_name : ""));
  }
}

int wait_for(Client& client, JobId id) {
  flush_output();
  const auto end = client.ask<wire::WaitProgress>(wire::WaitForJobs{.jobs = {{.id = id}}});
  if (end) return static_cast<int>(end->exit_code);
  print_error(format("Unable to wait for job {}: {}", id, describe(end.error())));
  return error_status();
}

int run_sbatch(int argc, char** argv) {
  auto prepared = prepare(argc, argv);
  if (!prepared) return prepared.error();
  auto& [submit, request] = *prepared;
  Client client;
  if (const auto known = choose_cluster(client, submit); !known) return known.error();
  if (request.test_only) return run_test_only(client, std::move(submit));
  const auto job = client.ask<wire::Submitted>(std::move(submit));
  if (!job) return report_refused_job(job.error(), "Batch job submission failed");
  announce(*job, request);
  note_submitted(job->id);
  return request.wait ? wait_for(client, job->id) : 0;
}

const Command kSbatchCommand{"sbatch", with_site_plugins<kSbatch, run_sbatch>};

}  // namespace
}  // namespace sluice::cli
