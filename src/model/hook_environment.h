// What a site's prologs, epilogs and mail program are told. None of it comes from the submitter's environment.
#pragma once

#include <string>
#include <string_view>

#include "model/job_environment.h"

namespace sluice {

// "NODE", "USER", "MCS", "TOPO" or "NO"
std::string_view exclusive_name(Sharing sharing);
// With all of the job's shares, all are right.
Variables hook_variables(const JobRecord& job, std::string_view cluster_name);
Variables exit_variables(ExitStatus exit, ExitStatus derived);
// Removes what would make execve() fail, so that no job can fail a site's program. Earlier variables come first.
void drop_oversized(Variables& variables);
// Names one program of one attempt, for all time.
std::string run_name(std::string_view program, const JobRecord& job);

}  // namespace sluice
