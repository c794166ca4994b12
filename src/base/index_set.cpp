#include "base/index_set.h"

#include <algorithm>

#include "base/text.h"

namespace sluice {
namespace {

// Overlapping strides can only be merged index by index; this bounds that work.
constexpr std::uint64_t kMaxOverlappingIndices = 20'000'000;

std::uint32_t size_of(const IndexRun& run) { return (run.last - run.first) / run.step + 1; }

// The members of `run` from `low` to `high`.
std::optional<IndexRun> clip(const IndexRun& run, std::uint64_t low, std::uint64_t high) {
  low = std::max<std::uint64_t>(low, run.first);
  high = std::min<std::uint64_t>(high, run.last);
  if (low > high) return std::nullopt;
  const auto first = run.first + (low - run.first + run.step - 1) / run.step * run.step;
  if (first > high) return std::nullopt;
  const auto last = first + (high - first) / run.step * run.step;
  return IndexRun{static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(last), first == last ? 1 : run.step};
}

void append(IndexSet& set, const std::optional<IndexRun>& run) {
  if (!run) return;
  if (!set.empty() && set.runs.back().step == 1 && run->step == 1 && set.back() + 1 == run->first) {
    set.runs.back().last = run->last;
  } else {
    set.runs.push_back(*run);
  }
}

std::optional<IndexRun> parse_run(std::string_view text, std::uint32_t highest) {
  const auto [span, step_text] = split_once(text, ':');
  const auto [first_text, last_text] = split_once(span, '-');
  const auto first = parse_number<std::uint32_t>(first_text);
  const auto last = last_text ? parse_number<std::uint32_t>(*last_text) : first;
  const auto step = parse_number<std::uint32_t>(step_text.value_or("1"));
  if (!first || !last || !step || *step == 0 || *first > *last || (step_text && !last_text)) return std::nullopt;
  const auto run = clip({*first, *last, *step}, *first, *last);
  return run->last <= highest ? run : std::nullopt;
}

std::optional<IndexSet> merge_by_index(const std::vector<IndexRun>& runs) {
  std::uint64_t total = 0;
  std::uint32_t highest = 0;
  for (const auto& run : runs) {
    total += size_of(run);
    highest = std::max(highest, run.last);
  }
  const auto lowest = runs.front().first;
  if (total > kMaxOverlappingIndices || highest - lowest > kMaxOverlappingIndices) return std::nullopt;
  std::vector<bool> present(highest - lowest + 1);
  IndexSet{runs}.for_each([&](std::uint32_t index) { present[index - lowest] = true; });
  IndexSet set;
  for (std::uint32_t offset = 0; offset < present.size(); ++offset) {
    if (present[offset]) set.push_back(lowest + offset);
  }
  return set;
}

auto first_run_reaching(const std::vector<IndexRun>& runs, std::uint32_t index) {
  return std::ranges::lower_bound(runs, index, {}, &IndexRun::last);
}

// The members of `set` that are (or are not) in `other`.
IndexSet select(const IndexSet& set, const IndexSet& other, bool shared) {
  IndexSet result;
  for (const auto& run : set.runs) {
    std::uint64_t next = run.first;
    for (auto it = first_run_reaching(other.runs, run.first); it != other.runs.end() && it->first <= run.last; ++it) {
      if (!shared && it->first > next) append(result, clip(run, next, it->first - 1));
      next = std::uint64_t{it->last} + 1;
      const auto overlap = clip(run, it->first, it->last);
      if (!overlap) continue;
      if (overlap->step % it->step == 0) {
        if (((overlap->first - it->first) % it->step == 0) == shared) append(result, overlap);
        continue;
      }
      IndexSet{{*overlap}}.for_each([&](std::uint32_t index) {
        if (((index - it->first) % it->step == 0) == shared) result.push_back(index);
      });
    }
    if (!shared) append(result, clip(run, next, run.last));
  }
  return result;
}

}  // namespace

std::optional<IndexSet> IndexSet::parse(std::string_view text, std::uint32_t highest) {
  std::vector<IndexRun> runs;
  for (const auto piece : split(text)) {
    const auto run = parse_run(piece, highest);
    if (!run) return std::nullopt;
    runs.push_back(*run);
  }
  if (runs.empty()) return std::nullopt;
  std::ranges::sort(runs, {}, &IndexRun::first);
  IndexSet set;
  for (const auto& run : runs) {
    if (set.empty() || run.first > set.back()) {
      append(set, run);
    } else if (set.runs.back().step == 1 && (run.step == 1 || run.last <= set.back())) {
      set.runs.back().last = std::max(set.back(), run.last);
    } else {
      return merge_by_index(runs);
    }
  }
  return set;
}

std::uint32_t IndexSet::size() const {
  std::uint32_t total = 0;
  for (const auto& run : runs) total += size_of(run);
  return total;
}

bool IndexSet::contains(std::uint32_t index) const {
  const auto run = first_run_reaching(runs, index);
  return run != runs.end() && run->first <= index && (index - run->first) % run->step == 0;
}

std::string IndexSet::to_string() const {
  std::string text;
  for (const auto& run : runs) {
    if (!text.empty()) text += ',';
    text += std::to_string(run.first);
    if (run.first == run.last) continue;
    const bool is_short = size_of(run) <= 5 || run.last - run.first <= 10;
    if (run.step > 1 && (is_short || runs.size() > 1) && size_of(run) <= 16) {
      // Slurm writes a stride only for a whole set that is not short, and tools that expand such lists know no other.
      for (auto index = run.first; index != run.last;) text += format(",{}", index += run.step);
    } else {
      text += run.step == 1 ? format("-{}", run.last) : format("-{}:{}", run.last, run.step);
    }
  }
  return text;
}

void IndexSet::push_back(std::uint32_t index) {
  if (!empty()) {
    auto& run = runs.back();
    if (run.first == run.last) run.step = index - run.last;
    if (index - run.last == run.step) {
      run.last = index;
      return;
    }
    if (index - run.last == 1 && size_of(run) == 2) {
      run = {run.first, run.first, 1};
      runs.push_back({index - 1, index, 1});
      return;
    }
  }
  runs.push_back({index, index, 1});
}

void IndexSet::erase(std::uint32_t index) {
  if (!contains(index)) return;
  auto at = runs.begin() + (first_run_reaching(runs, index) - runs.cbegin());
  const auto run = *at;
  at = runs.erase(at);
  if (const auto above = clip(run, std::uint64_t{index} + 1, run.last)) at = runs.insert(at, *above);
  if (index > run.first) runs.insert(at, *clip(run, run.first, index - 1));
}

IndexSet IndexSet::intersection(const IndexSet& other) const { return select(*this, other, true); }
IndexSet IndexSet::difference(const IndexSet& other) const { return select(*this, other, false); }

}  // namespace sluice
