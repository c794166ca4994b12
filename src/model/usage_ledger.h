// What reports know of jobs: who held what, from when and for how long. That takes a dozen bytes for each job, so it is
// quick to add up over any period, to the second, and it can outlive the job's record.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "model/job.h"

namespace sluice {

struct Payer {
  Owner owner;
  std::string account;
  std::string wckey;  // With "*" before a default one.
};

struct Charge {
  enum class Part : std::uint8_t {
    First,
    Later,      // After a suspension or a change of size.
    Unstarted,  // The job only waited.
  };
  Part part = Part::First;
  std::string partition;
  std::string qos;
  std::string reservation;
  TresList tres;
};

// A time in which a job ran without a change.
struct Stretch {
  static constexpr std::uint32_t kStillRunning = std::numeric_limits<std::uint32_t>::max();
  Instant start = 0;
  std::uint32_t seconds = 0;
  std::uint32_t wait = 0;  // Since the job became eligible, or its stretch before ended.
  // Indices into UsageTerms.
  std::uint32_t payer = 0;
  std::uint32_t charge = 0;

  Instant end() const { return start + seconds; }
};

struct UsageTerms {
  std::vector<Payer> payers;
  std::vector<Charge> charges;
};

struct ChargedStretch {
  Stretch stretch;  // Without indices.
  Charge charge;
};

Payer payer_of(const JobRecord& job);
// None for a pending job. Together they last as long as elapsed() says. A record tells only when its last suspension
// ended, so earlier ones count as if they had come just before that.
std::vector<ChargedStretch> stretches_of(const JobRecord& job);

}  // namespace sluice
