// What a job needs besides room: licenses, and its reservation. They decide when it may start and on which nodes; the
// Placer then searches as for any other job.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scheduler/placer.h"

namespace sluice::scheduler {

struct LicenseNeed {
  LicenseIndex license = 0;
  std::uint32_t count = 0;
};

struct Terms {
  // Ways to meet the request for licenses, the best first. There is at least one, which may need none.
  std::vector<std::vector<LicenseNeed>> options;
  std::string reservation;
  Seconds yields_within = kForever;
};

// Null for a job that has no such terms.
Result<std::shared_ptr<const Terms>> compile_terms(const ClusterConfig& config, const Resources& resources);

// Placer::find, or for a view of the future Placer::find_earliest, for a shape that has terms.
std::optional<Fit> find_on_terms(Placer& placer, const Ledger& ledger, const Demand& demand, const View& view,
                                 std::span<const Position> changed);

// Whether running jobs and reservations leave too few licenses.
bool lacks_licenses(const Ledger& ledger, const Shape& shape, const View& view);
// Whether running jobs alone do. It is cheap, and stays true until one of them ends.
bool licenses_used_up(const Ledger& ledger, const Terms& terms);
// The view as the job's reservation and --signal=R: make it.
View on_terms(const Ledger& ledger, const Terms& terms, View view);

// Notes the job's licenses and reservation.
void add_terms(const ClusterConfig& config, const Demand& demand, const Fit& fit, Allocation& allocation);

}  // namespace sluice::scheduler
