#pragma once

#include "model/job.h"
#include "render/schema.h"

namespace sluice::documents {

// How a job or a step ended.
const render::Object<ExitStatus>& exit_code_schema();

}  // namespace sluice::documents
