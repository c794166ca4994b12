// The fields of sstat.
#pragma once

#include <span>
#include <string>

#include "render/field.h"
#include "render/sizes.h"
#include "wire/steps.h"

namespace sluice::cli {

// A running step, or with --pidformat its tasks on one node.
struct UsageRow {
  std::string step;  // "12.0"
  std::string nodes;
  std::span<const wire::TaskUsage> tasks;
  render::Units units;
  std::string_view cpu_frequency;
};

// In the order of sstat's default listing, which shows those before "Nodelist".
render::Catalogue usage_fields();

}  // namespace sluice::cli
