#include "render/error_numbers.h"

#include <algorithm>
#include <utility>

namespace sluice::render {
namespace {

using Row = std::pair<int, ErrorCode>;
constexpr Row kNumbers[] = {
    {1800, ErrorCode::Unreachable},
    {1007, ErrorCode::NotAuthenticated},
    {1804, ErrorCode::RateLimited},
    {9000, ErrorCode::InvalidRequest},
    {9003, ErrorCode::NotFound},
    {2000, ErrorCode::InvalidPartition},
    {2001, ErrorCode::NoDefaultPartition},
    {2002, ErrorCode::AccessDenied},
    {2003, ErrorCode::GroupNotPermitted},
    {2005, ErrorCode::TooManyCpus},
    {2006, ErrorCode::InvalidNodeCount},
    {2007, ErrorCode::TooManyJobs},
    {2009, ErrorCode::ScriptMissing},
    {2010, ErrorCode::InvalidUser},
    {2012, ErrorCode::TooLarge},
    {2014, ErrorCode::NodeConfigUnavailable},
    {2015, ErrorCode::PartitionConfigUnavailable},
    {2016, ErrorCode::NodesBusy},
    {2017, ErrorCode::InvalidJobId},
    {2018, ErrorCode::InvalidNodeName},
    {2021, ErrorCode::AlreadyDone},
    {2024, ErrorCode::JobPending},
    {2025, ErrorCode::BadTaskCount},
    {2028, ErrorCode::InvalidNodeState},
    {2029, ErrorCode::InvalidFeature},
    {2036, ErrorCode::NotSupported},
    {2037, ErrorCode::Disabled},
    {2038, ErrorCode::Dependency},
    {2042, ErrorCode::JobHeld},
    {2044, ErrorCode::InvalidMemory},
    {2045, ErrorCode::InvalidAccount},
    {2048, ErrorCode::InvalidLicense},
    {2050, ErrorCode::AccountingPolicy},
    {2051, ErrorCode::InvalidTimeLimit},
    {2052, ErrorCode::ReservationAccess},
    {2053, ErrorCode::InvalidReservation},
    {2054, ErrorCode::InvalidTime},
    {2055, ErrorCode::ReservationInUse},
    {2056, ErrorCode::ReservationNotUsable},
    {2057, ErrorCode::InvalidWckey},
    {2058, ErrorCode::ReservationOverlap},
    {2066, ErrorCode::InvalidQos},
    {2068, ErrorCode::NodeNotAvailable},
    {2069, ErrorCode::InvalidCpuCount},
    {2070, ErrorCode::PartitionNotAvailable},
    {2071, ErrorCode::CircularDependency},
    {2072, ErrorCode::InvalidGres},
    {2073, ErrorCode::JobNotPending},
    {2075, ErrorCode::PartitionInUse},
    {2077, ErrorCode::JobSuspended},
    {2081, ErrorCode::InvalidArray},
    {2082, ErrorCode::ReservationExists},
    {2084, ErrorCode::JobFinished},
    {2085, ErrorCode::JobNotRunning},
    {2087, ErrorCode::JobNotSuspended},
    {2104, ErrorCode::ReservationStarted},
    {2008, ErrorCode::MissingSize},
    {2092, ErrorCode::BurstBufferPermission},
    {2093, ErrorCode::BurstBufferLimit},
    {2094, ErrorCode::InvalidBurstBuffer},
    {8000, ErrorCode::MissingTimeLimit},
    {2123, ErrorCode::InvalidNice},
};

}  // namespace

int slurm_error_number(ErrorCode code) {
  const auto* row = std::ranges::find(kNumbers, code, &Row::second);
  return row == std::end(kNumbers) ? -1 : row->first;
}

std::optional<ErrorCode> error_code_of(int slurm_number) {
  const auto* row = std::ranges::find(kNumbers, slurm_number, &Row::first);
  return row == std::end(kNumbers) ? std::nullopt : std::optional(row->second);
}

}  // namespace sluice::render
