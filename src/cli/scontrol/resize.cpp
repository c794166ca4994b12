#include <algorithm>

#include "base/file.h"
#include "base/process.h"
#include "cli/command.h"
#include "cli/scontrol/shell.h"
#include "model/job_environment.h"

namespace sluice::cli::scontrol {
namespace {

constexpr std::string_view kChanged[] = {"SLURM_NODELIST", "SLURM_JOB_NODELIST", "SLURM_NNODES", "SLURM_JOB_NUM_NODES",
                                         "SLURM_JOB_CPUS_PER_NODE"};
// The job's own counts no longer fit, so srun must work them out again.
constexpr std::string_view kDropped[] = {"SLURM_NPROCS", "SLURM_NTASKS", "SLURM_TASKS_PER_NODE"};

struct Dialect {
  std::string_view extension;
  std::string_view set;
  char separator;
  std::string_view unset;
};
constexpr Dialect kDialects[] = {{"sh", "export", '=', "unset"}, {"csh", "setenv", ' ', "unsetenv"}};

std::string script_of(const JobRecord& job, const Dialect& dialect) {
  std::string script;
  for (const auto& variable : job_variables(job, "")) {
    const auto [name, value] = split_once(variable, '=');
    if (std::ranges::count(kChanged, name) == 0) continue;
    script += format("{} {}{}\"{}\"\n", dialect.set, name, dialect.separator, value.value_or(""));
  }
  for (const auto name : kDropped) script += format("{} {}\n", dialect.unset, name);
  return script;
}

}  // namespace

int write_resize_scripts(Shell& shell, const JobFilter& filter) {
  const auto page = shell.client.list_jobs(wire::ListJobs{filter, true});
  if (!page) return shell.complain("slurm_load_jobs error", page.error());
  // Only a job has variables to reset, so elsewhere the scripts are written without a word, or not at all.
  const bool inside_job = environment_value("SLURM_JOB_ID").has_value();
  for (const auto& view : page->jobs) {
    if (!is_active(view.job->state)) continue;
    const auto stem = format("slurm_job_{}_resize", view.job->id);
    for (const auto& dialect : kDialects) {
      const auto written = replace_file(format("./{}.{}", stem, dialect.extension), script_of(*view.job, dialect), 0700,
                                        Durability::ProcessCrash);
      if (!written && inside_job) return shell.complain("scontrol: error", written.error());
    }
    if (!inside_job || shell.quiet) continue;
    print(
        format("To reset Slurm environment variables, execute\n  For bash or sh shells:  . ./{0}.sh\n"
               "  For csh or tcsh shells: source ./{0}.csh\n",
               stem));
  }
  return 0;
}

}  // namespace sluice::cli::scontrol
