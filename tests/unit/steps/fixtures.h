#pragma once

#include <gtest/gtest.h>

#include "base/hostlist.h"
#include "base/text.h"
#include "steps/allocator.h"

namespace sluice::steps {

// A running job on n1, n2, ..., with these CPUs and 100 MB for each.
inline JobPtr job_with(const std::vector<std::uint32_t>& cpus, JobId id = 1, std::uint32_t first_node = 1) {
  JobRecord job{.key = JobKey{id}, .id = id, .spec = std::make_shared<JobSpec>(), .state = JobState::Running};
  std::vector<std::string> names;
  for (const auto count : cpus) {
    names.push_back(format("n{}", first_node + names.size()));
    job.allocation.shares.push_back({names.back(), count, 0, Megabytes{count} * 100, IndexSet::range(0, count - 1)});
  }
  job.allocation.node_list = fold_hostlist(names);
  return std::make_shared<const JobRecord>(std::move(job));
}

inline Allocator allocator_for(const std::vector<std::uint32_t>& cpus, std::uint32_t threads = 1,
                               const NodeSettings& settings = {}) {
  const auto job = job_with(cpus);
  std::vector<NodeFacts> facts;
  for (const auto& share : job->allocation.shares) facts.push_back({share.node, threads, {"on_" + share.node}});
  return {{job}, facts, settings};
}

inline wire::StepSpec step_of(wire::PartSpec part) {
  if (part.command.empty() && part.programs.empty()) part.command = {"true"};
  return {.parts = {std::move(part)}};
}

inline wire::StepLaunch granted(Decision decision) {
  if (const auto* error = std::get_if<Error>(&decision)) ADD_FAILURE() << describe(*error);
  return std::get<Granted>(std::move(decision)).launch;
}

// The node of each rank, or "waits for 0 1", or the error.
inline std::string outcome(const Decision& decision) {
  if (const auto* error = std::get_if<Error>(&decision)) return describe(*error);
  std::vector<std::string> words;
  if (const auto* waiting = std::get_if<wire::StepWaiting>(&decision)) {
    for (const auto holder : waiting->holders) words.push_back(std::to_string(holder));
    return "waits for " + join(words, " ");
  }
  const auto& layout = std::get<Granted>(decision).launch.layout;
  words.resize(layout.tasks);
  for (const auto& place : layout.places)
    place.ranks.for_each([&](std::uint32_t rank) { words.at(rank) = place.node; });
  return join(words, " ");
}

}  // namespace sluice::steps
