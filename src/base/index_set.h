#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sluice {

struct IndexRun {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  std::uint32_t step = 0;  // At least 1.
  bool operator==(const IndexRun&) const = default;
};

// Array indices, CPU numbers or ranks. Ten million evenly spaced ones are a single run.
struct IndexSet {
  std::vector<IndexRun> runs;  // Ascending; their spans do not overlap.

  // "1,3-9:2". Nothing if malformed or if an index exceeds `highest`.
  static std::optional<IndexSet> parse(std::string_view text, std::uint32_t highest);
  static IndexSet of(std::uint32_t index) { return range(index, index); }
  static IndexSet range(std::uint32_t first, std::uint32_t last) { return {{{first, last, 1}}}; }

  bool empty() const { return runs.empty(); }
  bool single() const { return runs.size() == 1 && runs[0].first == runs[0].last; }
  std::uint32_t size() const;
  std::uint32_t front() const { return runs.front().first; }
  std::uint32_t back() const { return runs.back().last; }
  bool contains(std::uint32_t index) const;
  std::string to_string() const;

  // `index` must be above all that the set has.
  void push_back(std::uint32_t index);
  void erase(std::uint32_t index);
  IndexSet intersection(const IndexSet& other) const;
  IndexSet difference(const IndexSet& other) const;

  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& run : runs) {
      for (std::uint64_t index = run.first; index <= run.last; index += run.step) {
        visit(static_cast<std::uint32_t>(index));
      }
    }
  }

  bool operator==(const IndexSet&) const = default;
};

}  // namespace sluice
