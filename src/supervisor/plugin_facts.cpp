#include "supervisor/plugin_facts.h"

#include <algorithm>

namespace sluice::supervisor {
namespace {

std::string cores_of(const wire::NodeContext& node, const IndexSet& cpu_ids) {
  IndexSet cores;
  cpu_ids.for_each([&](std::uint32_t id) {
    if (const auto core = id / std::max(node.threads_per_core, 1U); cores.empty() || cores.back() != core)
      cores.push_back(core);
  });
  return cores.to_string();
}

}  // namespace

spank::JobFacts facts_of_script(const wire::NodeContext& node, const JobRecord& job, const wire::Identity& user,
                                std::vector<std::string> command) {
  const auto& shares = job.allocation.shares;
  const auto found = std::ranges::find(shares, node.name, &NodeShare::node);
  const NodeShare share = found != shares.end() ? *found : NodeShare{};
  const auto cores = cores_of(node, share.cpu_ids);
  return {.id = job.id,
          .uid = user.uid,
          .gid = user.gid,
          .array_id = job.array ? job.array->id : 0,
          .array_task = job.array ? job.array->tasks.front() : kUnlimited - 1,
          .restarts = job.attempt,
          .step = kBatchStep,
          .nodes = static_cast<std::uint32_t>(shares.size()),
          .tasks = 1,
          .command = std::move(command),
          .place = spank::PlaceFacts{0, share.cpus, std::max(job.spec->resources.cpus_per_task, 1U), cores, cores,
                                     share.memory, share.memory, user.groups}};
}

spank::JobFacts facts_of_step(const wire::NodeContext& node, const JobRecord& job, const wire::Identity& user,
                              const wire::StepLaunch& launch, std::uint32_t place) {
  const auto& layout = launch.layout;
  const auto& here = layout.places[place];
  auto facts = facts_of_script(node, job, user, launch.spec.parts[here.part].command);
  facts.step = layout.id;
  facts.nodes = static_cast<std::uint32_t>(layout.places.size());
  facts.tasks = layout.tasks;
  auto own = facts.place.value_or(spank::PlaceFacts{});
  own.node_index = place;
  own.cpus = here.cpus;
  own.cpus_per_task = std::max(layout.parts[here.part].cpus_per_task, 1U);
  own.step_cores = cores_of(node, here.cpu_ids);
  own.step_memory = here.memory;
  facts.place = std::move(own);
  return facts;
}

}  // namespace sluice::supervisor
