// The metrics, by subject. Those named slurm_ have the names that Slurm or Soperator gives them.
#pragma once

#include <span>

#include "api/call.h"
#include "api/metrics/exposition.h"
#include "documents/diagnosis.h"

namespace sluice::api {

// In jobs.cpp.
void write_job_totals(Exposition& out, const wire::Figures& figures);
void write_jobs_by_partition(Exposition& out, const wire::Figures& figures);
void write_jobs_by_owner(Exposition& out, const wire::Figures& figures);
void write_running_jobs(Exposition& out, std::span<const JobView> jobs, Instant now);

// In nodes.cpp.
void write_node_totals(Exposition& out, const wire::Figures& figures);
void write_nodes_by_partition(Exposition& out, const wire::Figures& figures);
// A reason is an administrator's own text, and may name a user or a job.
void write_each_node(Exposition& out, const wire::Figures& figures, bool with_reasons);

// In health.cpp.
void write_health(Exposition& out, const Call& call, bool with_nodes);

// In controller.cpp.
void write_scheduler(Exposition& out, const documents::Diagnosis& diagnosis);
void write_controller(Exposition& out, const wire::Statistics& statistics, const Call& call);
void write_callers(Exposition& out, std::span<const wire::RequestTally> callers);

}  // namespace sluice::api
