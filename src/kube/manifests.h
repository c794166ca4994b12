// The objects that a cluster owns, other than Secrets, login pods and workers.
#pragma once

#include <optional>
#include <vector>

#include "kube/api.h"
#include "kube/blueprint.h"

namespace sluice::kube {

struct Manifest {
  const Kind* kind = nullptr;
  std::string name;
  Json object;  // Null: whatever exists under that name stays as it is.
};

// Those of kOwnedKinds that are not listed here are deleted. Claims never are, nor changed.
constexpr const Kind* kOwnedKinds[] = {&kServices, &kConfigMaps, &kClaims,  &kStatefulSets,
                                       &kBudgets,  &kJobs,       &kCronJobs};

struct Circumstances {
  std::optional<TextMap> files;  // Unset while the controllers must stay as they are.
  bool has_members = false;      // Any login pod or worker exists.
  std::int64_t leader = 0;
};
std::vector<Manifest> manifests_of(const Blueprint& blueprint, const Circumstances& circumstances);
// Its name changes with its work, since a Job cannot be changed.
std::string fill_job_name(const Blueprint& blueprint);

}  // namespace sluice::kube
