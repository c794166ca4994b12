#include "cli/srun/task_roster.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "base/text.h"

namespace sluice::cli {
namespace {

std::string name_tasks(const IndexSet& ranks) {
  return format("task{} {}", ranks.single() ? "" : "s", ranks.to_string());
}

std::string describe_end(const wire::TaskEnd& end) {
  if (end.out_of_memory) return "Out Of Memory";
  if (end.exit.signal == 0) return format("Exited with exit code {}", end.exit.code);
  return format("{}{}", ::strsignal(static_cast<int>(end.exit.signal)), end.core_dumped ? " (core dumped)" : "");
}

}  // namespace

void TaskRoster::start(std::uint32_t rank) {
  if (rank < states_.size() && states_[rank] == State::Unknown) states_[rank] = State::Running;
}

bool TaskRoster::end(const wire::TaskEnd& end) {
  if (end.rank >= states_.size() || states_[end.rank] >= State::Exited) return false;
  states_[end.rank] = end.exit == ExitStatus{} ? State::Exited : State::Failed;
  ++ended_;
  worst_ = worse_of(worst_, end.exit);
  out_of_memory_ |= end.out_of_memory;
  return true;
}

std::vector<std::string> TaskRoster::status_lines() const {
  constexpr std::array kNames = {"unknown", "running", "exited", "exited abnormally"};
  std::array<IndexSet, kNames.size()> ranks;
  for (std::uint32_t rank = 0; rank < states_.size(); ++rank) ranks[std::to_underlying(states_[rank])].push_back(rank);
  std::vector<std::string> lines;
  for (std::size_t state = 0; state < ranks.size(); ++state) {
    if (!ranks[state].empty()) lines.push_back(format("{}: {}", name_tasks(ranks[state]), kNames[state]));
  }
  return lines;
}

std::vector<std::string> describe_failures(std::vector<wire::TaskEnd> ends) {
  std::ranges::sort(ends, {}, &wire::TaskEnd::rank);
  std::map<std::string, IndexSet> ranks;
  for (const auto& end : ends) {
    if (end.exit != ExitStatus{} || end.out_of_memory) ranks[describe_end(end)].push_back(end.rank);
  }
  std::vector<std::string> lines;
  lines.reserve(ranks.size());
  for (const auto& [how, tasks] : ranks) lines.push_back(format("{}: {}", name_tasks(tasks), how));
  return lines;
}

}  // namespace sluice::cli
