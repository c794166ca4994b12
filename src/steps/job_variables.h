// The variables that describe a job, for its batch script, for salloc's command and for its steps.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/job.h"

namespace sluice::steps {

// NAME=value, without repeats.
using Variables = std::vector<std::string>;

// Whether it describes the job or step in which a command ran, and so must not reach a new job.
bool describes_job(std::string_view name);

// Takes out of `variables` all that describes_job(), and puts in SLURM_JOB_ID, SLURM_NTASKS, SLURM_ARRAY_TASK_ID,
// SLURM_JOB_NODELIST_HET_GROUP_1 and the like; nothing about a node or a process. `components` is by offset.
void describe_job(Variables& variables, std::span<const JobPtr> components, std::string_view cluster_name);

// Replaces those of the same name. Linear in both.
void merge_variables(Variables& variables, Variables changes);

}  // namespace sluice::steps
