// scontrol update JobId=...: the command normalises each change, and the controller applies it.
#pragma once

#include <string_view>

#include "base/error.h"
#include "model/cluster.h"
#include "model/job_spec.h"

namespace sluice {

// Checks a KEY=value, and rewrites it with the key's full name and a value that needs neither the caller's time zone
// nor its folder. An unknown key fails with NotSupported.
//
// The controller itself applies these, whose values are normalised to decimal numbers:
//   TimeLimit (seconds, or kForever; with a leading + or - for a change), EndTime (an Instant), Priority,
//   ArrayTaskThrottle, SiteFactor, and ResetAccrueTime (no value).
Result<Setting> normalise_job_update(std::string_view key, std::string_view value, Instant now);

struct UpdateRule {
  bool pending_only = false;
  bool admin_only = false;
};
UpdateRule job_update_rule(std::string_view normalised_key);

// Any other normalised change. It comes from the network, so it is checked again.
Result<> apply_job_update(JobSpec& spec, const Setting& change);

// The sizes and consistency that the controller demands of any JobSpec, whichever program made it.
Result<> validate_job_spec(const JobSpec& spec);

}  // namespace sluice
