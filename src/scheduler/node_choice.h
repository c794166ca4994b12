// Which of the nodes that have room a job gets, and how many tasks each is sized for.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "scheduler/shape.h"
#include "scheduler/share_fit.h"

namespace sluice::scheduler {

// Its Load is the most that fits.
struct Offer : Load {
  Position position = 0;
  NodeIndex node = 0;
  std::uint64_t weight = 0;     // How deeply the node sleeps, and then its Weight.
  std::uint32_t free_cpus = 0;  // Breaks ties: best fit, or least loaded.
  bool required = false;
  std::uint32_t neighbours = 0;  // Offers from the same leaf switch or block.
};

// Sums over offers. Unless they suffice no choice exists; if they do, one probably does.
struct Tally {
  std::uint32_t nodes = 0;
  std::uint32_t required = 0;
  std::uint64_t tasks = 0;
  std::array<std::uint64_t, kMaxPools> pooled{};

  void add(const Offer& offer);
  void remove(const Offer& offer);
  bool suffices(const Extent& extent) const;
};

// The chosen offers in the order of their nodes, or none. Reorders `offers`. With `ideal_only`, none if more offers
// might give a choice that lies closer together.
std::vector<Offer> choose_nodes(const Extent& extent, const Alternative& alternative, std::span<Offer> offers,
                                bool ideal_only);

// For offers in the order of preference: the first that will do, or else the largest. It reorders them.
std::span<Offer> choose_preferred(const Extent& extent, const Alternative& alternative, std::span<Offer> offers);
// As many from the front as will do, or none.
std::span<Offer> choose_prefix(const Extent& extent, const Alternative& alternative, std::span<Offer> offers);

// Lowers each chosen offer's load to what the job is to have there.
void size_shares(const Shape& shape, std::span<Offer> chosen);

// Deals `total` tasks round the nodes, `block` at a time, after one each. `counts` comes in as their capacities.
void deal_tasks(std::uint64_t total, std::uint32_t block, std::span<std::uint32_t> counts);

}  // namespace sluice::scheduler
