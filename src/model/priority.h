// What a waiting job's priority is made of.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/ids.h"
#include "model/tres.h"

namespace sluice {

struct TresWeight {
  Tres tres;
  double weight = 0;
};

enum class FairShareMethod : std::uint8_t { FairTree, Classic, DepthOblivious };
enum class UsageReset : std::uint8_t { None, Now, Daily, Weekly, Monthly, Quarterly, Yearly };
// Whether a job is billed for the sum of what it has, or for the dearest part (MAX_TRES and MAX_TRES_GRES).
enum class BillingRule : std::uint8_t { Sum, Dearest, DearestPlusGres };

// These hold under priority/basic too.
struct UsageSettings {
  BillingRule billing = BillingRule::Sum;
  FairShareMethod method = FairShareMethod::FairTree;
  std::uint32_t dampening = 1;
  Seconds half_life = Seconds{7} * 24 * 60 * 60;  // 0: no decay.
  Seconds update_period = 300;
  UsageReset reset = UsageReset::None;
};

struct PrioritySettings {
  std::uint32_t age_weight = 0;
  std::uint32_t size_weight = 0;
  std::uint32_t partition_weight = 0;
  std::uint32_t fair_share_weight = 0;
  std::uint32_t qos_weight = 0;
  std::uint32_t association_weight = 0;
  std::uint32_t least_to_reserve = 0;    // bf_min_prio_reserve
  Seconds least_age_to_reserve = 0;      // bf_min_age_reserve
  std::vector<TresWeight> tres_weights;  // None is 0.
  Seconds max_age = Seconds{7} * 24 * 60 * 60;
  bool favor_small = false;
  bool size_relative_to_time = false;
  bool accrue_always = false;
  bool calculate_running = false;
  bool raw_partition_factor = false;  // NO_NORMAL_PART
  bool raw_tres_factors = false;      // NO_NORMAL_TRES
  bool raw_qos_factor = false;
  bool raw_association_factor = false;

  double points_per_second() const { return max_age > 0 ? age_weight / static_cast<double>(max_age) : 0; }
};

struct PriorityTerm {
  double factor = 0;  // From 0 to 1, unless a flag says otherwise.
  double points = 0;  // Weighted.
};

struct TresTerm {
  std::string name;
  PriorityTerm term;
};

// Of one job in one partition. A job whose priority was set outright has no terms.
struct PriorityFactors {
  std::string partition;
  std::uint32_t priority = 0;
  std::int32_t site = 0;
  PriorityTerm age;
  PriorityTerm association;
  PriorityTerm fair_share;
  PriorityTerm size;
  PriorityTerm of_partition;
  PriorityTerm qos;
  std::vector<TresTerm> tres;
};

}  // namespace sluice
