// What sluice cloud and the controller say, and what is stored of power saving and of a cloud.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/cloud_calls.h"
#include "model/power.h"

namespace sluice::wire {

enum class CloudVerb : std::uint8_t { Status, Survey, Resume, Cleanup, Repair, Notice, Script };

// Answer: CloudStatus, which only Status fills in whole.
struct CloudQuestion {
  CloudVerb verb = CloudVerb::Status;
  std::string names;  // Of sets or nodes.
};

struct SetStatus {
  std::string name;
  std::uint32_t nodes = 0;
  std::uint32_t vms = 0;
  Money hourly_cost = 0;
  Money month_cost = 0;
  std::string state;
  std::string cause;
};

struct OwnedResource {
  std::string kind;
  std::string name;
  std::string location;
  std::string type;
  std::string state;
};

struct CloudStatus {
  std::string project;
  std::vector<SetStatus> sets;
  std::vector<OwnedResource> resources;
  std::uint64_t epoch = 0;
  std::uint64_t surveys_begun = 0;
  std::uint64_t surveys_done = 0;
  std::string survey_failure;
  std::string removal_failure;
  Money month_cost = 0;
  std::optional<Money> monthly_budget;
  std::string script;
};

struct StoredExclusions {
  std::string config_digest;
  SuspendExclusions exclusions;
};

struct StoredPool {
  std::string name;
  std::optional<MachineShape> estimate;  // From its machine types.
  std::optional<MachineShape> found;     // By its first VM since then.
  std::string stopped_by;                // Who had it cleaned up.
};

struct SetSpending {
  std::string set;
  Money rate = 0;           // For an hour.
  std::uint64_t spent = 0;  // Money times seconds for an hour, so that nothing is rounded.
};

struct Spending {
  Instant until = 0;  // It covers that month up to here.
  std::vector<SetSpending> sets;
};

}  // namespace sluice::wire
