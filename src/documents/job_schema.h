// A job of the queue, as squeue, scontrol and /slurm give it.
#pragma once

#include <vector>

#include "render/job_row.h"
#include "render/schema.h"
#include "wire/requests.h"

namespace sluice::documents {

struct QueuedJob : render::JobRow {
  const wire::JobPage& page;  // Asked for with_shapes.
};

const render::Object<QueuedJob>& job_schema();

constexpr render::Names kJobStates{
    "PENDING,RUNNING,SUSPENDED,COMPLETED,CANCELLED,FAILED,TIMEOUT,NODE_FAIL,PREEMPTED,BOOT_FAIL,DEADLINE,OUT_OF_MEMORY,"
    "SPECIAL_EXIT,COMPLETING,RESV_DEL_HOLD"};
// The base state, and then what squeue shows instead of it.
std::vector<std::string_view> state_names(const JobRecord& job);

}  // namespace sluice::documents
