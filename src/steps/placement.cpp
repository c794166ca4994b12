#include <algorithm>
#include <unordered_map>
#include <utility>

#include "steps/demand.h"
#include "steps/task_layout.h"

namespace sluice::steps {
namespace {

using Places = std::vector<wire::StepPlace>;

struct Choice {
  std::uint32_t node;
  NodeRoom room;
};

std::uint64_t room_of(std::span<const Choice> choices) {
  std::uint64_t tasks = 0;
  for (const auto& choice : choices) tasks += choice.room.most_tasks();
  return tasks;
}

// By choice and then by ask: how much each node gives of what the step asks only a total of. Each gives at least one.
std::optional<std::vector<std::vector<std::uint64_t>>> share_out_pools(const Needs& needs,
                                                                       std::span<const Choice> choices) {
  std::vector<std::vector<std::uint64_t>> shares(choices.size());
  if (!needs.gres) return shares;
  for (const auto& ask : needs.gres->asks) {
    if (ask.is_pooled() && ask.per_job < choices.size()) return std::nullopt;
    auto spare = ask.is_pooled() ? ask.per_job - choices.size() : 0;
    for (std::size_t at = 0; at < choices.size(); ++at) {
      const auto more = spare == 0 ? 0 : std::min(spare, choices[at].room.most_of(ask) - 1);
      shares[at].push_back(1 + more);
      spare -= more;
    }
    if (spare > 0) return std::nullopt;
  }
  return shares;
}

// The first nodes that will do, or else the roomiest. Empty if none will.
std::vector<Choice> choose_nodes(const Demand& demand, std::span<const JobNode> nodes) {
  std::vector<Choice> choices;
  std::uint64_t room_so_far = 0;
  for (std::size_t at = 0; at < demand.candidates.size(); ++at) {
    NodeRoom room(nodes[demand.candidates[at]], demand.needs);
    if (room.most_tasks() == 0 && at < demand.required) return {};
    if (room.most_tasks() == 0) continue;
    room_so_far += room.most_tasks();
    choices.push_back({demand.candidates[at], std::move(room)});
    if (choices.size() == demand.max_nodes && room_so_far >= demand.tasks && share_out_pools(demand.needs, choices)) {
      return choices;
    }
  }
  if (choices.size() > demand.max_nodes) {
    std::ranges::stable_sort(std::span(choices).subspan(demand.required), std::greater(), [&](const Choice& choice) {
      const auto& gres = demand.needs.gres;
      const bool pools = gres && !gres->asks.empty() && gres->asks.front().is_pooled();
      return std::pair(pools ? choice.room.most_of(gres->asks.front()) : 0, choice.room.most_tasks());
    });
    choices.erase(choices.begin() + demand.max_nodes, choices.end());
  }
  if (choices.size() < demand.min_nodes || room_of(choices) < demand.tasks) return {};
  return choices;
}

// A step that is the whole job runs as the scheduler planned, which is also what SLURM_TASKS_PER_NODE has told it.
std::optional<std::vector<std::uint32_t>> planned_counts(const Demand& demand, std::span<const JobNode> nodes,
                                                         std::span<const Choice> choices) {
  if (choices.size() != nodes.size() || demand.distribution.nodes > NodeSpread::Block) return std::nullopt;
  std::vector<std::uint32_t> counts;
  std::uint64_t total = 0;
  for (const auto& [node, room] : choices) {
    const auto planned = nodes[node].share->tasks;
    if (planned == 0 || planned > room.most_tasks()) return std::nullopt;
    total += counts.emplace_back(planned);
  }
  return total == demand.tasks ? std::optional(counts) : std::nullopt;
}

std::optional<Places> place_as_listed(const Demand& demand, std::span<const JobNode> nodes, std::uint32_t rank) {
  std::vector<std::uint32_t> order;
  std::unordered_map<std::uint32_t, IndexSet> ranks;
  for (const auto node : demand.node_of_task) {
    if (!ranks.contains(node)) order.push_back(node);
    ranks[node].push_back(rank++);
  }
  std::vector<Choice> choices;
  for (const auto node : order) {
    choices.push_back({node, NodeRoom(nodes[node], demand.needs)});
    if (choices.back().room.most_tasks() < ranks[node].size()) return std::nullopt;
  }
  const auto pooled = share_out_pools(demand.needs, choices);
  if (!pooled) return std::nullopt;
  Places places;
  for (const auto& [node, room] : choices) {
    places.push_back(room.take(ranks[node].size(), (*pooled)[places.size()]));
    places.back().ranks = std::move(ranks[node]);
  }
  return places;
}

}  // namespace

std::optional<Places> place_demand(const Demand& demand, std::span<const JobNode> nodes, std::uint32_t first_rank) {
  if (!demand.node_of_task.empty()) return place_as_listed(demand, nodes, first_rank);
  auto choices = choose_nodes(demand, nodes);
  if (choices.empty()) return std::nullopt;
  std::ranges::sort(choices, {}, &Choice::node);
  const auto pooled = share_out_pools(demand.needs, choices);
  if (!pooled) return std::nullopt;
  auto counts = planned_counts(demand, nodes, choices);
  if (!counts) {
    std::vector<TaskRoom> rooms;
    rooms.reserve(choices.size());
    for (const auto& choice : choices) rooms.push_back({choice.room.comfortable_tasks(), choice.room.most_tasks()});
    counts = count_tasks(rooms, demand.tasks, demand.distribution);
  }
  auto ranks = rank_tasks(*counts, demand.distribution, first_rank);
  Places places;
  for (std::size_t at = 0; at < choices.size(); ++at) {
    places.push_back(choices[at].room.take((*counts)[at], (*pooled)[at]));
    places.back().ranks = std::move(ranks[at]);
  }
  return places;
}

Error explain_misfit(Demand demand, std::span<const JobNode> idle) {
  demand.needs.memory_per_node = demand.needs.memory_per_cpu = 0;
  if (place_demand(demand, idle, 0)) return {ErrorCode::InvalidMemory};
  if (std::exchange(demand.needs.gres, nullptr) && place_demand(demand, idle, 0)) {
    return {ErrorCode::InvalidGres, "the job's generic resources do not suffice for the step's tasks and nodes"};
  }
  return {demand.needs.overcommit ? ErrorCode::BadTaskCount : ErrorCode::TooManyCpus};
}

}  // namespace sluice::steps
