#include "scheduler/node_choice.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "scheduler/fabric_choice.h"

namespace sluice::scheduler {
namespace {

bool allows(const Extent& extent, std::size_t count) {
  return count >= extent.min_nodes && count <= extent.max_nodes &&
         (extent.node_counts.empty() || std::ranges::binary_search(extent.node_counts, count));
}

// How many offers to take from the front, at least `least`; 0 if no number will do.
std::size_t prefix_length(const Extent& extent, std::span<const Offer> offers, std::size_t least) {
  std::size_t length = 0;
  Tally tally;
  for (const auto& offer : offers.first(std::min<std::size_t>(offers.size(), extent.max_nodes))) {
    tally.add(offer);
    if (tally.nodes < least || !tally.suffices(extent) || !allows(extent, tally.nodes)) continue;
    length = tally.nodes;
    if (!extent.widest) break;
  }
  return length;
}

// Moves to the front the nodes that are required or that fill the quotas, and returns how many those are.
std::optional<std::size_t> front_the_obligatory(const Alternative& alternative, std::span<Offer> offers) {
  auto rest = std::span(std::ranges::stable_partition(offers, &Offer::required));
  auto uncounted_required = offers.first(offers.size() - rest.size());
  std::vector<const NodeQuota*> quotas;
  quotas.reserve(alternative.quotas.size());
  for (const auto& quota : alternative.quotas) quotas.push_back(&quota);
  while (!quotas.empty()) {
    // The scarcest goes first, lest another take the few nodes that it could use.
    const auto scarcest = std::ranges::min_element(quotas, {}, [&](const NodeQuota* quota) {
      return std::ranges::count_if(rest, [&](const Offer& offer) { return quota->nodes.contains(offer.position); }) -
             std::int64_t{quota->count};
    });
    const auto& quota = **scarcest;
    quotas.erase(scarcest);
    std::size_t missing = quota.count;
    for (auto* pool : {&uncounted_required, &rest}) {
      std::size_t taken = 0;
      std::vector<Offer> passed;
      for (const auto offer : *pool) {
        if (taken < missing && quota.nodes.contains(offer.position)) {
          (*pool)[taken++] = offer;
        } else {
          passed.push_back(offer);
        }
      }
      *pool = pool->subspan(taken);
      std::ranges::copy(passed, pool->begin());
      missing -= taken;
    }
    if (missing > 0) return std::nullopt;
  }
  return offers.size() - rest.size();
}

std::span<Offer> choose_in_order(const Extent& extent, const Alternative& alternative, std::span<Offer> offers) {
  const auto obligatory =
      extent.required.empty() && alternative.quotas.empty() ? 0 : front_the_obligatory(alternative, offers);
  return obligatory ? offers.first(prefix_length(extent, offers, *obligatory)) : std::span<Offer>{};
}

// The best single node for the whole job, among the lightest.
Offer* choose_one(const Extent& extent, std::span<Offer> offers) {
  const auto cost = [&](const Offer& offer) {
    const std::int64_t free = offer.free_cpus;
    return std::tuple(offer.weight, extent.least_loaded ? -free : free, offer.neighbours, offer.node);
  };
  Offer* best = nullptr;
  auto lightest = UINT64_MAX;
  for (auto& offer : offers) {
    lightest = std::min(lightest, offer.weight);
    if (offer.tasks >= extent.tasks && offer.pooled == extent.pooled && (best == nullptr || cost(offer) < cost(*best)))
      best = &offer;
  }
  return best != nullptr && (best->weight == lightest || extent.max_nodes == 1) ? best : nullptr;
}

void sort_by_preference(const Extent& extent, std::span<Offer> offers) {
  std::ranges::sort(offers, {}, [&](const Offer& offer) {
    return std::tuple(offer.weight, extent.least_loaded ? -std::int64_t{offer.free_cpus} : 0, offer.node);
  });
}

// Of nodes that fit equally well, a job takes one whose leaf has little else to offer, which keeps other leaves whole.
void count_neighbours(const Fabric& fabric, std::span<Offer> offers) {
  std::map<Domain, std::uint32_t> counts;
  for (const auto& offer : offers) ++counts[fabric.leaf(offer.position)];
  for (auto& offer : offers) offer.neighbours = counts[fabric.leaf(offer.position)];
}

std::vector<Offer> choose_scattered(const Extent& extent, const Alternative& alternative, std::span<Offer> offers,
                                    bool ideal_only) {
  if (allows(extent, 1) && (!extent.widest || extent.max_nodes == 1) && extent.required.empty() &&
      alternative.quotas.empty()) {
    if (extent.fabric != nullptr && offers.size() > 1) count_neighbours(*extent.fabric, offers);
    if (const auto* one = choose_one(extent, offers)) return {*one};
  }
  sort_by_preference(extent, offers);
  const bool by_fabric = extent.fabric != nullptr && extent.max_nodes > 1;
  if (by_fabric) {
    auto chosen = choose_in_fabric(extent, alternative, offers, ideal_only);
    if (!chosen.empty() || ideal_only || extent.min_nodes > 1) return chosen;
  }
  // A node that is outside the topology can still run a job by itself.
  auto alone = by_fabric ? std::optional(extent) : std::nullopt;
  if (alone) alone->max_nodes = 1;
  const auto chosen = choose_preferred(alone ? *alone : extent, alternative, offers);
  return {chosen.begin(), chosen.end()};
}

// The first stretch of neighbouring nodes that will do.
std::vector<Offer> choose_contiguous(const Extent& extent, const Alternative& alternative, std::span<Offer> offers) {
  std::ranges::sort(offers, {}, &Offer::node);
  Tally tally;  // Of [first, end): the longest stretch from `first` that the job may have.
  for (std::size_t first = 0, end = 0; first < offers.size() && extent.max_nodes > 0; tally.remove(offers[first++])) {
    while (end < offers.size() && tally.nodes < extent.max_nodes &&
           (end == first || offers[end].node == offers[end - 1].node + 1)) {
      tally.add(offers[end++]);
    }
    if (!tally.suffices(extent)) continue;
    const auto chosen = choose_prefix(extent, alternative, offers.subspan(first, end - first));
    if (!chosen.empty()) return {chosen.begin(), chosen.end()};
  }
  return {};
}

// Each node gets one, and the rest go to the first that have room.
template <class Figure>
void fill_in_turn(std::span<Offer> chosen, std::size_t total, Figure figure) {
  auto spare = total - std::min(total, chosen.size());
  for (auto& offer : chosen) {
    figure(offer) = 1 + std::min<std::size_t>(figure(offer) - 1, spare);
    spare -= figure(offer) - 1;
  }
}

}  // namespace

void Tally::add(const Offer& offer) {
  ++nodes;
  required += offer.required ? 1 : 0;
  tasks += offer.tasks;
  for (std::size_t pool = 0; pool < kMaxPools; ++pool) pooled[pool] += offer.pooled[pool];
}

void Tally::remove(const Offer& offer) {
  --nodes;
  required -= offer.required ? 1 : 0;
  tasks -= offer.tasks;
  for (std::size_t pool = 0; pool < kMaxPools; ++pool) pooled[pool] -= offer.pooled[pool];
}

bool Tally::suffices(const Extent& extent) const {
  return nodes >= extent.min_nodes && required == extent.required.size() && tasks >= extent.tasks &&
         std::ranges::equal(pooled, extent.pooled, std::greater_equal{});
}

std::span<Offer> choose_preferred(const Extent& extent, const Alternative& alternative, std::span<Offer> offers) {
  if (const auto chosen = choose_in_order(extent, alternative, offers); !chosen.empty()) return chosen;
  // As many of the best nodes as the job may have are too small.
  std::ranges::stable_sort(offers, std::greater{},
                           [](const Offer& offer) { return std::pair(offer.pooled, offer.tasks); });
  return choose_in_order(extent, alternative, offers);
}

std::span<Offer> choose_prefix(const Extent& extent, const Alternative& alternative, std::span<Offer> offers) {
  const auto chosen = offers.first(prefix_length(extent, offers, 1));
  std::vector<Offer> copy(chosen.begin(), chosen.end());
  return front_the_obligatory(alternative, copy) ? chosen : std::span<Offer>{};
}

std::vector<Offer> choose_nodes(const Extent& extent, const Alternative& alternative, std::span<Offer> offers,
                                bool ideal_only) {
  auto chosen = extent.contiguous && extent.max_nodes > 1 ? choose_contiguous(extent, alternative, offers)
                                                          : choose_scattered(extent, alternative, offers, ideal_only);
  std::ranges::sort(chosen, {}, &Offer::node);
  return chosen;
}

void size_shares(const Shape& shape, std::span<Offer> chosen) {
  const auto& extent = shape.extent;
  if (extent.tasks == 0) {
    for (auto& offer : chosen) offer.tasks = shape.rule.least_tasks;
  } else if (extent.spread || extent.least_loaded) {
    std::vector<std::uint32_t> counts;
    for (const auto& offer : chosen) counts.push_back(offer.tasks);
    deal_tasks(extent.tasks, 1, counts);
    for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i].tasks = counts[i];
  } else {
    fill_in_turn(chosen, extent.tasks, [](Offer& offer) -> auto& { return offer.tasks; });
  }
  for (std::size_t pool = 0; pool < kMaxPools && extent.pooled[pool] > 0; ++pool) {
    fill_in_turn(chosen, extent.pooled[pool], [&](Offer& offer) -> auto& { return offer.pooled[pool]; });
  }
}

void deal_tasks(std::uint64_t total, std::uint32_t block, std::span<std::uint32_t> counts) {
  const auto after = [&](std::uint64_t rounds, std::uint32_t capacity) {
    return std::clamp<std::uint64_t>(rounds * block, 1, capacity);
  };
  // The most whole rounds that the tasks last for.
  std::uint64_t rounds = 0;
  for (auto too_many = total / block + 2; too_many - rounds > 1;) {
    const auto middle = std::midpoint(rounds, too_many);
    std::uint64_t dealt = 0;
    for (const auto capacity : counts) dealt += after(middle, capacity);
    (dealt <= total ? rounds : too_many) = middle;
  }
  for (const auto capacity : counts) total -= std::min(total, after(rounds, capacity));
  for (auto& count : counts) {
    const auto more = std::min(total, after(rounds + 1, count) - after(rounds, count));
    count = after(rounds, count) + more;
    total -= more;
  }
}

}  // namespace sluice::scheduler
