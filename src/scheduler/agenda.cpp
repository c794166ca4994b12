#include "scheduler/agenda.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <tuple>

#include "scheduler/node_fit.h"
#include "scheduler/terms.h"

namespace sluice::scheduler {
namespace {

// Up to so many nodes are looked at one by one. For more, asking the index is cheaper.
constexpr std::size_t kFewNodes = 64;
// A shape with at most so many nodes watches each of them, and costs nothing when others gain room.
constexpr std::size_t kMaxWatchedNodes = 8;
constexpr std::size_t kMaxLinesCompared = 1024;
// About a millisecond.
constexpr std::size_t kSortedPerCall = 4096;
constexpr Position kAnyNode = kUnlimited;

// A license is watched as if it were a node.
Position watch_key(LicenseIndex license) { return kAnyNode - 1 - license; }

std::vector<Position> watched_nodes(const Shape& shape) {
  std::vector<Position> nodes;
  for (const auto& alternative : shape.alternatives) {
    if (nodes.size() + alternative.nodes.size() > kMaxWatchedNodes) return {kAnyNode};
    for (const auto& span : alternative.nodes.spans) {
      for (auto node = span.first; node < span.end; ++node) nodes.push_back(node);
    }
  }
  return nodes;
}

}  // namespace

Agenda::Agenda(const Ledger& ledger) : ledger_(ledger), is_gained_(ledger.inventory().size()) {}

Agenda::LineKey Agenda::line_key(const Entry& entry) {
  return {entry.job->companions().empty() ? &entry.shape() : nullptr, entry.rank.pace()};
}

std::vector<Position> Agenda::watched_by(const Line& line) {
  if (line.shape == nullptr) return {kAnyNode};
  auto watched = watched_nodes(*line.shape);
  if (!line.shape->terms) return watched;
  for (const auto& option : line.shape->terms->options) {
    for (const auto& need : option) watched.push_back(watch_key(need.license));
  }
  return watched;
}

void Agenda::set_due(Line& line, const std::optional<Rank>& from) {
  if (from == line.due_from) return;
  if (line.due_from) due_.erase({*line.due_from, &line});
  if (from) due_.emplace(*from, &line);
  line.due_from = from;
}

// If so, it cannot start before that one has been tried with success.
bool Agenda::is_behind_smaller(const Line& line, const Entry& entry) const {
  if (line.shape == nullptr || line.has_exceptions || unsorted_) return false;
  const auto size = entry.size();
  const std::array<Misfit, 2> larger{{{.memory = size.memory + 1}, {.duration = size.duration + 1}}};
  const auto* smaller = line.entries.first(line.entries.front().rank, larger);
  return smaller != nullptr && smaller->rank < entry.rank;
}

void Agenda::add(Entry& entry) {
  const auto [place, is_new] = lines_.try_emplace(line_key(entry));
  auto& line = place->second;
  if (is_new) {
    line.shape = place->first.first;
    for (const auto node : watched_by(line)) watchers_.emplace(node, &line);
  }
  const bool is_covered = !is_new && is_behind_smaller(line, entry);
  line.entries.insert(entry);
  fencing_entries_ += entry.shape().fence != nullptr ? 1 : 0;
  if (is_covered) return;
  line.misfits.clear();
  line.has_untried = true;
  line.asleep_until = 0;
  set_due(line, std::min(entry.rank, line.due_from.value_or(entry.rank)));
}

void Agenda::remove(const Entry& entry) {
  const auto place = lines_.find(line_key(entry));
  auto& line = place->second;
  line.entries.erase(entry);
  fencing_entries_ -= entry.shape().fence != nullptr ? 1 : 0;
  if (!line.entries.empty()) return;
  set_due(line, std::nullopt);
  for (const auto node : watched_by(line)) watchers_.erase({node, &line});
  lines_.erase(place);
}

void Agenda::room_gained(Position node) {
  note_gain(node);
  if (fencing_entries_ == 0) return;
  for (const auto& fabric : ledger_.inventory().fabrics()) {
    for (const auto other : fabric.neighbours(node)) note_gain(other);
  }
}

void Agenda::note_gain(Position node) {
  ++gains_;
  gained_lately_ = true;
  if (is_gained_[node]) return;
  is_gained_[node] = true;
  gained_.push_back(node);
}

void Agenda::wake(Line& line) {
  if (line.shape != nullptr && line.shape->terms && licenses_used_up(ledger_, *line.shape->terms)) return;
  line.misfits.clear();
  set_due(line, line.entries.front().rank);
}

void Agenda::reconsider(Line& line) {
  line.has_untried = true;
  line.asleep_until = 0;
  wake(line);
}

void Agenda::retry(const Entry& entry) { reconsider(lines_.at(line_key(entry))); }

void Agenda::licenses_gained(std::span<const LicenseIndex> licenses) {
  for (const auto license : licenses) {
    const auto key = watch_key(license);
    for (auto it = watchers_.lower_bound({key, nullptr}); it != watchers_.end() && it->first == key; ++it) {
      reconsider(*it->second);
    }
  }
}

bool Agenda::may_gain(const Line& line) const {
  if (line.shape == nullptr || gained_.size() > kFewNodes) return true;
  const Shape& shape = *line.shape;
  const bool needs_free_cpus = shape.manners.jobs_per_cpu == 1 && shape.reach == 0;
  return std::ranges::any_of(gained_, [&](Position node) {
    if (!needs_free_cpus) return shape.may_use(node);
    const Portion& free = ledger_.free_now(node);
    if (free.cpus.empty() || !shape.may_use(node)) return false;
    const NodeFit fit(shape.rule, ledger_.inventory().type(node), line.entries.floor().memory);
    return fit.least_cpus() <= free.cpus.count() && fit.least_memory() <= free.memory;
  });
}

void Agenda::wake_for_gains() {
  const auto wake_watchers = [&](Position node) {
    for (auto it = watchers_.lower_bound({node, nullptr}); it != watchers_.end() && it->first == node; ++it) {
      Line& line = *it->second;
      if (gains_ >= line.asleep_until && may_gain(line)) wake(line);
    }
  };
  wake_watchers(kAnyNode);
  for (const auto node : gained_) wake_watchers(node);
}

void Agenda::shares_changed() {
  reorder();
  unsorted_ = true;
  to_sort_.reset();
}

// An entry that has moved up may now pass the promise that stopped it, or the place from which its line is due.
bool Agenda::catch_up() {
  if (!to_sort_) {
    const auto keys = std::views::keys(lines_);
    to_sort_.emplace(keys.begin(), keys.end());
  }
  for (auto budget = kSortedPerCall; !to_sort_->empty(); to_sort_->pop_back()) {
    const auto found = lines_.find(to_sort_->back());
    if (found == lines_.end()) continue;
    if (!found->second.entries.catch_up(budget) || budget == 0) return false;
    --budget;
    reconsider(found->second);
  }
  unsorted_ = false;
  return true;
}

std::optional<Agenda::Trial> Agenda::next() {
  if (unsorted_ && !catch_up()) return std::nullopt;
  if (std::exchange(gained_lately_, false)) wake_for_gains();
  if (std::exchange(reconsider_all_, false)) {
    for (auto& [shape, line] : lines_) reconsider(line);
  }
  while (!due_.empty()) {
    const auto [from, line] = *due_.begin();
    // Those ahead may have taken what it was woken for.
    const auto* entry = line->has_untried || may_gain(*line) ? line->entries.first(from, line->misfits) : nullptr;
    if (entry == nullptr) {
      line->has_untried = false;
      set_due(*line, std::nullopt);
      continue;
    }
    set_due(*line, entry->rank);
    if (due_.begin()->second != line) continue;
    Trial trial{entry};
    if (line->shape == nullptr) return trial;
    if (!line->has_untried && gained_.size() <= kFewNodes) trial.changed = gained_;
    const auto& floor = line->entries.floor();
    if (line->misfits.empty() && !Misfit{entry->size().memory, entry->size().duration}.rules_out(floor)) {
      trial.floor = floor;
    }
    return trial;
  }
  for (const auto node : gained_) is_gained_[node] = false;
  gained_.clear();
  return std::nullopt;
}

void Agenda::skip(const Entry& entry) {
  auto& line = lines_.at(line_key(entry));
  line.has_exceptions = true;
  set_due(line, entry.rank.successor());
}

std::vector<const Entry*> Agenda::shorter_than(const Entry& entry) const {
  std::vector<const Entry*> shorter;
  for (const auto& [from, line] : due_ | std::views::take(kMaxLinesCompared)) {
    const auto* found = line->entries.shortest(from, line->misfits, entry.request.shortest);
    if (found != nullptr && found->rank.tier == entry.rank.tier) shorter.push_back(found);
  }
  std::ranges::sort(shorter, {}, [](const Entry* one) { return std::tie(one->request.shortest, one->rank); });
  return shorter;
}

void Agenda::failed(const Entry& entry, const Floor& size, const Shortfall& shortfall) {
  auto& line = lines_.at(line_key(entry));
  const Misfit misfit{size.memory, size.duration, shortfall.reserved_for};
  if (line.shape != nullptr) line.misfits.push_back(misfit);
  line.has_exceptions |= misfit.except_users != 0;
  if (line.shape == nullptr || !misfit.rules_out(line.entries.floor())) return set_due(line, entry.rank.successor());
  if (&entry == &line.entries.front() && shortfall.nodes != kUnlimited) line.asleep_until = gains_ + shortfall.nodes;
  line.has_untried = false;
  set_due(line, std::nullopt);
}

}  // namespace sluice::scheduler
