// What sbatch, salloc and srun all do between reading their options and reading the controller's answer.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/client.h"
#include "cli/submit/option_reader.h"

namespace sluice::cli {

// The arguments, joined by blanks. Call it before they are parsed.
std::string submit_line(int argc, char** argv);

// Reads -F and a file named by -w or -x into host lists, and makes the working folder absolute. For steps too.
OrExit<> resolve_paths(JobRequest& request);

// Fails if a heterogeneous job would have too many components.
OrExit<> check_component_count(std::size_t count);

// Turns the components' requests into the specs of a new job. It resolves paths, hands on to later components what
// they inherit, applies reconcile_job_options() and prints its warnings, looks up --uid and --gid, and says where the
// job came from. The caller sets the kind, the command and, if it is empty, the name, before or after.
OrExit<std::vector<JobSpec>> finish_components(std::span<JobRequest> requests, const std::string& submit_line);

// With -M: makes the one that can start the job first the working cluster, and the client's.
OrExit<> choose_cluster(Client& client, Submit& submit);

// This process's variables as --export and --export-file select them, its umask, and its limits by --propagate.
OrExit<Environment> capture_environment(const JobRequest& request);

// Prints why the controller refused a job. `lead` is the command's own words, such as "Unable to allocate resources".
// Returns the exit status, which SLURM_EXIT_ERROR may set.
int report_refused_job(const Error& error, std::string_view lead);

// Sends `submit` as a test, prints when and where it would start, and returns the exit status.
int run_test_only(Client& client, Submit submit);

}  // namespace sluice::cli
