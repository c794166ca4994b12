// The records that a script may read.
#pragma once

#include "lua/value.h"
#include "model/cluster.h"
#include "model/job.h"
#include "model/reservation.h"

namespace sluice::lua {

// job_rec, job_info and the members of slurm.jobs.
Value job_record(JobPtr job);
Value partition_record(const PartitionConfig& partition);
Value reservation_record(const ReservationView& view);

}  // namespace sluice::lua
