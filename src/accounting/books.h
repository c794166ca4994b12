// Keeps the tallies true to the jobs. It is told of every change to a record, and needs to know nothing of why.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "accounting/meter.h"
#include "model/cluster.h"
#include "model/job.h"

namespace sluice::accounting {

class Books {
 public:
  // All must outlive it.
  Books(const ClusterConfig& config, const Directory& directory, const Instant& now)
      : meter(directory, now), config_(config), directory_(directory), now_(now), origin_(now) {}

  Meter meter;

  // A change is the old record's going, and then the new one's coming.
  void note(const JobRecord& job, bool present);
  // For an attempt that ended elsewhere.
  void add_past_usage(const JobRecord& job);
  // For a time that the job was charged, and that its record is about to lose.
  void refund(const JobRecord& job, Instant from, Instant until);
  // After partitions have changed their QOS, or associations their parents.
  void recount();
  // From now on, tallies know their nodes.
  void count_nodes();

  // The seconds that running jobs may still use.
  double booked(const Tally& tally, Slot slot) const;
  // The watched tallies that have changed since the last call.
  std::vector<Tally*> take_changed();
  bool has_changed() const { return !changed_.empty(); }

 private:
  // The jobs that count towards the same tallies.
  using RouteKey = std::tuple<AssociationId, QosId, UserId, std::string>;  // With the partitions.
  struct Route {
    std::vector<Tally*> tallies;
    std::int64_t submitted = 0;
    std::int64_t accruing = 0;
  };
  using Routes = std::unordered_map<RouteKey, Route, boost::hash<RouteKey>>;

  struct Charge {
    Route* route = nullptr;
    std::vector<std::pair<Slot, double>> amounts;
    std::vector<std::size_t> nodes;
    double factor = 1;
    bool is_running = false;
    Instant end_time = 0;
    std::uint64_t digest = 0;  // Of what it holds.
    Seconds booked_until = 0;  // From origin_; for a suspended job, what is left.
  };

  Route& route_of(const JobRecord& job);
  std::vector<Tally*> tallies_of(const RouteKey& key);
  void count(const Route& route, std::int64_t submitted, std::int64_t accruing);
  void touch(Tally& tally);
  Charge charge_of(const JobRecord& job, Route& route);
  void apply(const Charge& charge, int sign);
  void add_usage(const Charge& charge, Instant from, Instant until, double sign, bool only_unstored = false);
  void settle(const JobRecord& job, Instant from, Instant until, double sign);
  void update_charge(const JobRecord& job, Route& route);

  const ClusterConfig& config_;
  const Directory& directory_;
  const Instant& now_;
  Instant origin_;
  Routes routes_;
  Routes::value_type* last_route_ = nullptr;
  std::unordered_map<JobKey, Charge> charges_;
  std::vector<Tally*> changed_;
  bool counts_nodes_ = false;
};

// The association of the account that a user's association is in; 0 if there is none.
AssociationId account_of(const Directory& directory, AssociationId association);
inline std::size_t node_hash(const NodeShare& share) { return std::hash<std::string>{}(share.node); }

// What a job without a time limit books.
constexpr Seconds kLongestBooking = Seconds{365} * 24 * 60 * 60;

}  // namespace sluice::accounting
