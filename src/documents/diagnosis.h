// What sdiag, GET /diag and /metrics/scheduler tell.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "render/reply.h"
#include "wire/client.h"
#include "wire/figures.h"

namespace sluice::documents {

struct Diagnosis : wire::Statistics {
  Instant time = 0;
};

// One number of a Diagnosis.
struct Statistic {
  enum class Form : std::uint8_t { Count, Time, Truth };

  std::string_view key;     // In JSON.
  std::string_view metric;  // After "slurm_"; empty if it is none.
  std::string_view description;
  std::uint64_t (*read)(const Diagnosis&) = nullptr;  // Null for what has no like here, and is 0.
  Form form = Form::Count;

  std::uint64_t of(const Diagnosis& diagnosis) const { return read != nullptr ? read(diagnosis) : 0; }
};
std::span<const Statistic> statistics();

// With the requests by kind and by user, the most frequent first.
Result<Diagnosis> read_diagnosis(wire::Client& client);
// Asks the user directory, which the controller's thread must not.
void name_callers(std::vector<wire::RequestTally>& callers);
inline std::uint64_t mean_duration(const wire::RequestTally& tally) {
  return tally.duration / std::max<std::uint64_t>(tally.count, 1);
}

const render::Schema& diagnosis_reply();
Result<> write_diagnosis(const Diagnosis& diagnosis, render::Reply& reply);

}  // namespace sluice::documents
