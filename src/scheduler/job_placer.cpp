#include "scheduler/job_placer.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/time_units.h"
#include "scheduler/terms.h"

namespace sluice::scheduler {
namespace {

// So many times are tried in turn for a heterogeneous job. After those, each is twice as far off as the last.
constexpr int kExactRounds = 64;

std::uint32_t eligible_nodes(std::span<const Request> choices) {
  const auto& alternatives = choices.front().demand.shape->alternatives;
  return alternatives.empty() ? 0 : alternatives.back().nodes.size();
}

}  // namespace

View JobPlacer::present(const Entry& entry, Instant now) const {
  const auto& first = *std::ranges::min_element(entry.job->entries, {}, &Entry::rank);
  return {View::Basis::Present, now, entry.request.shortest, entry.job->user, entry.rank, entry.rank.job, &first.rank};
}

void JobPlacer::grant_reach(const Entry& entry, View& view) {
  const auto& prey = entry.shape().prey;
  view.prey = &prey;
  view.level = entry.shape().reach;
  for (const auto& companion : entry.job->companions()) {
    for (const auto& choice : companion.choices) {
      const auto& shape = *choice.demand.shape;
      const bool has_same_prey = shape.prey.qos == prey.qos && shape.prey.within == prey.within;
      view.level = has_same_prey ? std::min(view.level, shape.reach) : 0;
    }
  }
}

void JobPlacer::promise(const PlacedComponent& component, JobKey job, UserId user, const Rank& rank) {
  const auto begin = component.fit.begin;
  const auto end = component.time_limit >= kForever ? std::max(kForever, begin + 1) : begin + component.time_limit;
  if (const auto& terms = component.request->demand.shape->terms) {
    ledger_.licenses().add_promise(component.fit.licenses, terms->reservation, job, {begin, end}, rank);
  }
  if (!component.fit.promises_nodes) return;
  for (const auto& piece : component.fit.pieces) {
    ledger_.add_promise(piece.node,
                        {job, user, component.request->demand.shape->manners, piece.portion, begin, end, &rank});
  }
  for (const auto node : component.fit.fenced)
    ledger_.add_promise(node, {job, kFenceUser, kFenceManners, {}, begin, end, &rank});
}

void JobPlacer::withdraw(const PlacedComponent& component, const Rank& rank) {
  for (const auto& piece : component.fit.pieces) ledger_.remove_promises(piece.node, &rank);
  for (const auto node : component.fit.fenced) ledger_.remove_promises(node, &rank);
  ledger_.licenses().remove_promises(&rank);
}

std::optional<PlacedComponent> JobPlacer::place_component(const Wanted& wanted, View view,
                                                          std::span<const Position> changed) {
  std::optional<PlacedComponent> best;
  for (std::size_t choice = 0; choice < wanted.choices.size(); ++choice) {
    const auto& request = wanted.choices[choice];
    view.duration = request.shortest;
    auto fit = view.basis == View::Basis::Future ? placer_.find_earliest(request.demand, view)
                                                 : placer_.find(request.demand, view, changed);
    if (fit && (!best || fit->begin < best->fit.begin)) {
      best = {wanted.key, choice, &request, request.shortest, std::move(*fit)};
    }
    if (best && best->fit.begin == view.begin) break;
  }
  return best;
}

// If a component could begin only later than the view, this fails and moves the view's begin there.
std::optional<PlacedJob> JobPlacer::place_together(const Entry& entry, View& view, std::span<const Position> changed) {
  const auto companions = entry.job->companions();
  const auto wanted = [&](std::size_t index) {
    return index == 0 ? Wanted{entry.rank.job, {&entry.request, 1}}
                      : Wanted{companions[index - 1].key, companions[index - 1].choices};
  };
  if (companions.empty()) {
    auto only = place_component(wanted(0), view, changed);
    if (!only) return std::nullopt;
    only->choice = entry.rank.choice;
    PlacedJob placed;
    placed.push_back(std::move(*only));
    return placed;
  }
  // The choosiest go first, lest another take the only nodes that they could use.
  std::vector<std::size_t> order(companions.size() + 1);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return eligible_nodes(wanted(index).choices); });
  PlacedJob placed(order.size());
  const bool complete = std::ranges::all_of(order, [&](std::size_t index) {
    auto component = place_component(wanted(index), view, {});
    if (!component || std::exchange(view.begin, component->fit.begin) != component->fit.begin) return false;
    promise(*component, JobKey::None, view.user, view.rank);
    placed[index] = std::move(*component);
    return true;
  });
  for (const auto& component : placed) withdraw(component, view.rank);
  placed.front().choice = entry.rank.choice;
  return complete ? std::optional(std::move(placed)) : std::nullopt;
}

std::optional<PlacedJob> JobPlacer::place_now(const Entry& entry, Instant now, std::span<const Position> changed) {
  auto view = present(entry, now);
  return place_together(entry, view, changed);
}

std::optional<PlacedJob> JobPlacer::place_earliest(const Entry& entry, Instant from) {
  View view{View::Basis::Future, from, 0, entry.job->user, entry.rank};
  view.behind = &entry.rank;
  grant_reach(entry, view);
  for (int rounds = 1;; ++rounds) {
    const auto tried = view.begin;
    auto placed = place_together(entry, view, {});
    if (placed || view.begin == tried) return placed;
    // Components that fit only one after the other would put each other off for ever.
    if (rounds < kExactRounds) continue;
    if (tried - from > kYear) return std::nullopt;
    view.begin = std::max(view.begin, tried + (tried - from));
  }
}

void JobPlacer::lengthen_component(PlacedComponent& component, View view) {
  const auto fits = [&](Seconds limit) {
    view.duration = limit;
    auto fit = placer_.find(component.request->demand, view);
    if (!fit) return false;
    component.fit = std::move(*fit);
    component.time_limit = limit;
    return true;
  };
  const auto asked = component.request->time_limit;
  if (fits(asked)) return;
  auto minutes = component.time_limit / kMinute;
  for (auto too_many = std::min(asked, kYear) / kMinute + 1; too_many - minutes > 1;) {
    const auto middle = std::midpoint(minutes, too_many);
    (fits(middle * kMinute) ? minutes : too_many) = middle;
  }
}

void JobPlacer::lengthen(const Entry& entry, PlacedJob& placed) {
  for (auto& component : placed) {
    if (component.time_limit == component.request->time_limit) continue;
    const auto view = present(entry, component.fit.begin);
    for (const auto& other : placed) {
      if (&other != &component) promise(other, JobKey::None, view.user, view.rank);
    }
    lengthen_component(component, view);
    for (const auto& other : placed) withdraw(other, view.rank);
  }
}

}  // namespace sluice::scheduler
