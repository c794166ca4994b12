// Rules an encoded job out if its bytes lack the account, partition or node that a filter asks for. That costs a tenth
// of unpacking it. What these let through may still not pass the filter.
#pragma once

#include "model/queries.h"
#include "wire/packed_job.h"

namespace sluice::wire {

bool bytes_may_pass(const JobFilter& filter, PackedParts job);
bool bytes_may_pass(const JobFilter& filter, const JobHandle& job);

}  // namespace sluice::wire
