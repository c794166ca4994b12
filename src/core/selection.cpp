#include "core/selection.h"

#include <algorithm>
#include <unordered_set>

#include "model/limits.h"

namespace sluice::core {
namespace {

// docs/limits.md states these to users.
constexpr std::size_t kMaxFilterValues = 10'000;
constexpr std::uint64_t kMaxRepeatedVisits = 4'000'000;
// A range with a stride is compared index by index, and this many cost about as much as one record.
constexpr std::uint64_t kIndicesPerVisit = 16;

// A list stays a list: `squeue -j 9,9` passes over an unknown job where `squeue -j 9` fails, and clients rely on it.
void drop_repeats(std::vector<JobRef>& refs) {
  if (refs.size() <= 2) return;
  std::unordered_set<std::string> seen;
  std::vector<JobRef> kept;
  for (auto& ref : refs) {
    if (seen.insert(to_string(ref)).second || kept.size() < 2) kept.push_back(std::move(ref));
  }
  refs = std::move(kept);
}

std::uint64_t most_visits(const Array& array, const IndexSet& tasks) {
  if (tasks.empty()) return array.by_task.size() + array.groups.size();
  const std::uint64_t span = std::min(tasks.back() - tasks.front(), kMaxArrayIndex) + 1;
  const bool strided = std::ranges::any_of(tasks.runs, [](const auto& run) { return run.step > 1; });
  return std::min<std::uint64_t>(span, array.by_task.size()) + array.groups.size() +
         (strided ? span / kIndicesPerVisit : 0);
}

}  // namespace

Result<> bound_selection(State& state, std::vector<JobRef>& refs) {
  drop_repeats(refs);
  std::uint64_t visits = 0;
  for (const auto& ref : refs) {
    if (const Array* array = state.jobs.find_array(ref.id)) visits += most_visits(*array, ref.tasks);
  }
  if (visits <= state.jobs.all().size() + kMaxRepeatedVisits) return {};
  return fail("the request names the same array tasks too many times");
}

Result<> bound_selection(State& state, JobFilter& filter) {
  for (const auto size : {filter.users.size(), filter.groups.size(), filter.names.size(), filter.partitions.size(),
                          filter.accounts.size(), filter.qos.size(), filter.wckeys.size(), filter.reservations.size(),
                          filter.licenses.size(), filter.states.size()}) {
    if (size > kMaxFilterValues) return fail(format("a filter has more than {} values", kMaxFilterValues));
  }
  return bound_selection(state, filter.jobs);
}

}  // namespace sluice::core
