// The columns of sprio.
#pragma once

#include <span>

#include "model/cluster.h"
#include "render/field.h"
#include "render/job_row.h"

namespace sluice::render {

// A job in one of its partitions or, without a job, the weights.
struct PriorityRow {
  const JobRecord* job = nullptr;
  const PriorityFactors* factors = nullptr;
  std::span<const Setting> settings;  // As scontrol show config has them.
  std::string_view cluster;
};

Catalogue priority_fields();
// sprio's own format: the factors that have a weight, or all of them.
std::string usual_priority_format(std::span<const Setting> settings, bool all, bool normalized, bool with_user);
std::string_view value_of(std::span<const Setting> settings, std::string_view key);

}  // namespace sluice::render
