// The variables that describe an allocation to a batch script, to salloc's command and to steps.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/job.h"

namespace sluice {

// Each NAME=value.
using Variables = std::vector<std::string>;

std::string_view variable_name(std::string_view variable);
// Puts each of `overrides` in the place of any variable of its name.
void set_variables(Variables& variables, Variables overrides);

// True for what describes one job or step, and so must not pass from an enclosing job into a new one.
bool describes_a_job(std::string_view name);
// Removes those.
void drop_job_variables(Variables& variables);

// "cpu=2,gres/gpu=1"
std::string tres_per_task(const Resources& resources);
// "4(x2),3"
std::string fold_counts(std::span<const std::uint32_t> counts);

// What all nodes of a running job have in common. It needs all of the job's shares.
Variables job_variables(const JobRecord& job, std::string_view cluster_name);
// SLURM_TOPOLOGY_ADDR and its pattern.
Variables topology_variables(const NodeShare& share);
// SLURM_HET_SIZE, and each component's job_variables() as NAME_HET_GROUP_n. Nothing for fewer than two components.
Variables component_variables(std::span<const JobPtr> components, std::string_view cluster_name);

}  // namespace sluice
