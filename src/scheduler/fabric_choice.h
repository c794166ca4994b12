// The choice of nodes where a topology applies.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "scheduler/node_choice.h"

namespace sluice::scheduler {

// The offers that the job gets, in any order, or none. With `ideal_only`, none if the job might do better on a cluster
// with more room.
std::vector<Offer> choose_in_fabric(const Extent& extent, const Alternative& alternative, std::span<const Offer> offers,
                                    bool ideal_only);

// Tells cheaply, as offers come and go, that they are still too scattered for a job that must lie together.
class Togetherness {
 public:
  explicit Togetherness(const Extent& extent);

  void count(const Offer& offer, int change);
  bool suffices() const { return group_ <= 1 || groups_ * group_ >= extent_.min_nodes; }

 private:
  const Extent& extent_;
  std::uint32_t group_ = 1;  // So many nodes must be in one domain of level_.
  std::uint32_t level_ = 0;
  std::uint64_t groups_ = 0;
  std::unordered_map<Domain, std::uint32_t> counts_;
};

}  // namespace sluice::scheduler
