// Which running jobs must give way to a waiting one. It tries choices out by lifting jobs from the ledger, so every
// rule of placement holds as it does for free room, and it leaves the ledger as it found it.
#pragma once

#include <optional>
#include <unordered_set>
#include <vector>

#include "scheduler/job_placer.h"
#include "scheduler/tenants.h"

namespace sluice::scheduler {

struct Displacement {
  PlacedJob placed;
  std::vector<const Tenant*> victims;
};

class VictimChoice {
 public:
  // `view` is the one that displaces.
  VictimChoice(Ledger& ledger, Placer& placer, const Tenants& tenants, const Entry& entry, const View& view);
  VictimChoice(const VictimChoice&) = delete;
  VictimChoice& operator=(const VictimChoice&) = delete;
  ~VictimChoice();

  // `witness` is some fit in that view.
  std::optional<Displacement> choose(PlacedJob witness);

 private:
  struct Suspect {
    const Tenant* tenant = nullptr;
    std::vector<Claim> lifted;  // By Tenant::nodes. Empty while they are in the ledger.
  };

  void lift(Suspect& suspect);
  void put_back(Suspect& suspect);
  void lift_first(std::size_t count);
  void keep_first(std::size_t count);
  void suspect(const Tenant& tenant);
  void suspect_in_order(bool free_to_take, std::size_t most_claims);
  void suspect_by_node(const PlacedJob& placed);
  PlacedJob lowest_witness(PlacedJob witness);
  std::optional<PlacedJob> shortest_prefix(std::size_t known_short);
  void spare_bystanders(const PlacedJob& placed);
  void spare_by_node(PlacedComponent& component);
  void spare_by_search(PlacedJob& placed);

  Ledger& ledger_;
  Placer& placer_;
  JobPlacer job_placer_;
  const Tenants& tenants_;
  const Entry& entry_;
  View displacing_;
  View plain_;
  std::vector<Suspect> suspects_;
  std::unordered_set<const Tenant*> suspected_;
};

}  // namespace sluice::scheduler
