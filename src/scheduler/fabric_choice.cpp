#include "scheduler/fabric_choice.h"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "scheduler/node_fit.h"

namespace sluice::scheduler {
namespace {

using Offers = std::vector<Offer>;

// The offers of one domain.
struct Group {
  Offers offers;
  Tally tally;

  void add(const Offer& offer) { tally.add(offers.emplace_back(offer)); }
};

class Chooser {
 public:
  Chooser(const Extent& extent, const Alternative& alternative)
      : extent_(extent), alternative_(alternative), fabric_(*extent.fabric) {}

  // Each domain of the level that has offers. Those of a leaf stay in their order.
  std::vector<Group> split(std::span<const Offer> offers, std::uint32_t level) const {
    std::map<Domain, Group> groups;
    for (const auto& offer : offers) {
      const auto leaf = fabric_.leaf(offer.position);
      if (leaf == kNoDomain) continue;
      for (const auto domain : fabric_.above(leaf)) {
        if (fabric_.level(domain) == level) groups[domain].add(offer);
      }
    }
    std::vector<Group> all;
    all.reserve(groups.size());
    for (auto& [domain, group] : groups) all.push_back(std::move(group));
    return all;
  }

  // In the domain of the lowest level, and of those the fullest, in which `choose` finds nodes. A job that wants as
  // many nodes as it can get looks further.
  template <class Choose>
  Offers in_tightest(std::span<const Offer> offers, std::uint32_t top, Choose choose) const {
    Offers best;
    for (std::uint32_t level = fabric_.level_for(extent_.min_nodes); level <= top; ++level) {
      auto groups = split(offers, level);
      std::erase_if(groups, [&](const Group& group) { return !group.tally.suffices(extent_); });
      std::ranges::stable_sort(groups, {}, [](const Group& group) { return group.tally.nodes; });
      for (auto& group : groups) {
        if (group.tally.nodes <= best.size()) continue;
        if (auto chosen = choose(group.offers, level); chosen.size() > best.size()) best = std::move(chosen);
        if (!best.empty() && (!extent_.widest || best.size() == extent_.max_nodes)) return best;
      }
    }
    return best;
  }

  // Under as few of the domain's parts as will do.
  Offers compactly(const Offers& offers, std::uint32_t level) const {
    const auto part_level = fabric_.has_blocks() && level > 0 ? level - 1 : 0;
    auto extent = extent_;
    if (fabric_.has_blocks()) extent.max_nodes = std::min(extent.max_nodes, fabric_.largest(level));
    Offers ordered;
    Tally tally;
    arrange(offers, part_level, ordered, tally);
    if (extent.switches > 0) keep_first_leaves(ordered, extent.switches);
    const auto taken = choose_preferred(extent, alternative_, ordered);
    Offers chosen(taken.begin(), taken.end());
    if (!fabric_.has_blocks() || level == 0) return chosen;
    // A job waits for blocks of its size, and does not take the leftovers of more.
    const auto size = fabric_.largest(part_level);
    const bool tight =
        chosen.size() > size && split(chosen, part_level).size() <= divide_up<std::size_t>(chosen.size(), size);
    return tight ? chosen : Offers();
  }

  // Whole segments, each within a block. Those with required nodes come first, and then those of the fullest blocks.
  Offers in_segments(std::span<const Offer> offers) const {
    const std::size_t size = extent_.segment;
    auto groups = split(offers, fabric_.level_for(size));
    std::ranges::stable_sort(groups, {}, [](const Group& group) { return group.tally.nodes; });
    std::vector<std::span<const Offer>> segments;
    for (auto& group : groups) {
      std::ranges::stable_partition(group.offers, &Offer::required);
      const auto count = std::min<std::size_t>(group.offers.size() / size, extent_.spread_segments ? 1 : kUnlimited);
      for (std::size_t index = 0; index < count; ++index) segments.emplace_back(&group.offers[index * size], size);
    }
    std::ranges::stable_partition(segments, [](const auto& segment) { return segment.front().required; });
    Offers ordered;
    for (const auto segment : segments) ordered.insert(ordered.end(), segment.begin(), segment.end());
    const auto chosen = choose_prefix(extent_, alternative_, ordered);
    return {chosen.begin(), chosen.end()};
  }

 private:
  bool completes(Tally tally, const Tally& more) const {
    tally.nodes += more.nodes;
    tally.required = extent_.required.size();
    tally.tasks += more.tasks;
    std::ranges::transform(tally.pooled, more.pooled, tally.pooled.begin(), std::plus{});
    return tally.suffices(extent_) && (!extent_.widest || tally.nodes >= extent_.max_nodes);
  }

  // Parts with required nodes come first. Then come the largest, until one can complete the job: the smallest such.
  void arrange(std::span<const Offer> offers, std::uint32_t level, Offers& ordered, Tally& tally) const {
    auto parts = split(offers, level);
    std::ranges::stable_sort(parts, std::greater{},
                             [](const Group& part) { return std::pair(part.tally.required > 0, part.tally.nodes); });
    for (auto next = parts.begin(); next != parts.end(); ++next) {
      if (next->tally.required == 0 && !completes(tally, {}) && completes(tally, next->tally)) {
        auto smallest = next;
        for (auto other = next; other != parts.end(); ++other) {
          if (other->tally.nodes < smallest->tally.nodes && completes(tally, other->tally)) smallest = other;
        }
        std::rotate(next, smallest, smallest + 1);
      }
      if (level > 0) {
        arrange(next->offers, level - 1, ordered, tally);
        continue;
      }
      for (const auto& offer : next->offers) tally.add(ordered.emplace_back(offer));
    }
  }

  void keep_first_leaves(Offers& ordered, std::uint32_t leaves) const {
    for (std::size_t index = 1; index < ordered.size(); ++index) {
      const bool is_new = fabric_.leaf(ordered[index].position) != fabric_.leaf(ordered[index - 1].position);
      if (is_new && --leaves == 0) ordered.resize(index);
    }
  }

  const Extent& extent_;
  const Alternative& alternative_;
  const Fabric& fabric_;
};

}  // namespace

std::vector<Offer> choose_in_fabric(const Extent& extent, const Alternative& alternative, std::span<const Offer> offers,
                                    bool ideal_only) {
  const auto& fabric = *extent.fabric;
  const Chooser chooser(extent, alternative);
  const auto top = fabric.levels() - 1;
  if (extent.segment > 0) {
    if (!extent.consolidate_segments) return chooser.in_segments(offers);
    return chooser.in_tightest(offers, fabric.level_for(extent.max_nodes),
                               [&](const Offers& domain, std::uint32_t) { return chooser.in_segments(domain); });
  }
  auto chosen = chooser.in_tightest(
      offers, top, [&](const Offers& domain, std::uint32_t level) { return chooser.compactly(domain, level); });
  if (!ideal_only || chosen.empty()) return chosen;
  const auto level = fabric.level_for(chosen.size());
  const auto holds_all = [&](const Group& group) { return group.offers.size() == chosen.size(); };
  return std::ranges::any_of(chooser.split(chosen, level), holds_all) ? chosen : Offers();
}

Togetherness::Togetherness(const Extent& extent) : extent_(extent) {
  if (extent.fabric == nullptr || (!extent.fabric->has_blocks() && extent.switches != 1)) return;
  group_ = extent.segment > 0 ? extent.segment : extent.min_nodes;
  level_ = extent.fabric->has_blocks() ? extent.fabric->level_for(group_) : 0;
}

void Togetherness::count(const Offer& offer, int change) {
  if (group_ <= 1 || extent_.fabric->leaf(offer.position) == kNoDomain) return;
  auto& count = counts_[extent_.fabric->above(extent_.fabric->leaf(offer.position))[level_]];
  groups_ -= count / group_;
  count += change;
  groups_ += count / group_;
}

}  // namespace sluice::scheduler
