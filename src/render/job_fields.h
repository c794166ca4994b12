// The fields of squeue.
#pragma once

#include "render/field.h"
#include "render/job_row.h"

namespace sluice::render {

Catalogue job_fields();   // Over JobRow.
Catalogue step_fields();  // Over StepRow.

// The last sort keys: the scheduler's order among jobs of equal priority, then the id.
const FieldInfo& job_sequence_key();
const FieldInfo& job_id_key();

}  // namespace sluice::render
