// What the dashboard's routes share. web/src/lib/types.ts is their other end.
#pragma once

#include "api/call.h"
#include "render/job_row.h"
#include "render/schema.h"

namespace sluice::api {

// A job in a tenth of the bytes of Slurm's job_info.
const render::Object<render::JobRow>& brief_job_schema();
render::Context brief_job_context();

// The page reads 0 as "none".
inline Instant finite(Instant time) { return time < kForever ? time : 0; }

}  // namespace sluice::api
