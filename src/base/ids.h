#pragma once

#include <compare>
#include <cstdint>
#include <limits>

namespace sluice {

// What users call a job. It wraps at MaxJobId, so only JobKey names a record for good.
using JobId = std::uint32_t;
enum class JobKey : std::uint64_t { None = 0 };

// One run of a job. Each requeue raises `number`.
struct AttemptId {
  JobKey job = JobKey::None;
  std::uint32_t number = 0;
  auto operator<=>(const AttemptId&) const = default;
};

using StepId = std::uint32_t;
constexpr StepId kBatchStep = 0xfffffffb;
constexpr StepId kExternStep = 0xfffffffc;
constexpr StepId kInteractiveStep = 0xfffffffa;

using UserId = std::uint32_t;
using GroupId = std::uint32_t;

// Never reused; 0 is none.
using AssociationId = std::uint32_t;
using QosId = std::uint32_t;

// A node's position in ClusterConfig::nodes. Never stored, since a reconfigure changes it.
using NodeIndex = std::uint32_t;

using Instant = std::int64_t;  // Seconds since 1970; 0 is "not yet".
using Seconds = std::int64_t;
using Megabytes = std::uint64_t;

// As a duration or an instant. Small enough that adding the present to it cannot overflow.
constexpr Seconds kForever = std::numeric_limits<std::int64_t>::max() / 4;
constexpr std::uint32_t kUnlimited = std::numeric_limits<std::uint32_t>::max();

}  // namespace sluice
