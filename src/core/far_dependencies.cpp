#include "core/far_dependencies.h"

#include <algorithm>

#include "core/dependencies.h"
#include "core/federation.h"
#include "core/review.h"

namespace sluice::core {
namespace {

std::vector<JobKey> dependents_of(State& state, const wire::Fate& fate) {
  const auto task = fate.task.value_or(kWholeJob);
  return state.jobs.dependents(fate.id, task, task);
}

bool is_singleton(const JobRecord& job) {
  return job.state == JobState::Pending &&
         std::ranges::count(job.dependencies.terms, DependencyKind::Singleton, &Dependency::kind) != 0;
}

// Of two that wait for each other, the earlier goes first.
bool stands_in_the_way(State& state, const wire::Singleton& asked) {
  auto spec = std::make_shared<JobSpec>();
  spec->name = asked.name;
  const Job* first = state.jobs.find(state.jobs.first_namesake({.spec = std::move(spec), .owner = {asked.owner}}));
  if (first == nullptr) return false;
  return !is_singleton(**first) ||
         std::pair((*first)->submit_time, (*first)->id) < std::pair(asked.submit_time, asked.id);
}

}  // namespace

std::optional<wire::Fate> far_fate(State& state, const Dependency& term) {
  if (origin_of(state, term.job) == nullptr) return std::nullopt;
  const wire::Fate unheard{.id = term.job, .task = term.task, .known = true};
  return state.clusters->fates.try_emplace({term.job, term.task.value_or(kWholeJob)}, unheard).first->second;
}

bool is_clear_everywhere(State& state, const JobRecord& job) {
  auto& clusters = *state.clusters;
  if (clusters.own_index == 0 || state.config->several_clusters.local_singletons) return true;
  const auto& cleared = clusters.singletons[job.id];
  return std::ranges::all_of(clusters.federation, [&](const ClusterRecord& member) {
    return member.id == kOwnCluster || cleared.contains(member.name);
  });
}

std::map<std::string, wire::AskFates> fates_to_ask(State& state) {
  auto& clusters = *state.clusters;
  std::map<std::string, wire::AskFates> questions;
  std::erase_if(clusters.fates, [&](const auto& entry) {
    const wire::Fate& fate = entry.second;
    const auto dependents = dependents_of(state, fate);
    const auto* origin = origin_of(state, fate.id);
    if (origin == nullptr) {
      for (const auto key : dependents) request_review(state, state.jobs.at(key));
    } else if (!dependents.empty() && fate.known && !fate.finished) {
      questions[origin->name].jobs.push_back(fate);
    }
    return origin == nullptr || dependents.empty();
  });
  std::erase_if(clusters.singletons, [&](const auto& entry) {
    Job* job = state.jobs.find(entry.first);
    if (job == nullptr || !is_singleton(**job)) return true;
    for (const auto& member : clusters.federation) {
      if (member.id == kOwnCluster || entry.second.contains(member.name)) continue;
      questions[member.name].singletons.push_back(
          {(*job)->id, (*job)->owner.uid, (*job)->spec->name, (*job)->submit_time});
    }
    // The sibling that it waited for may have left.
    if (is_clear_everywhere(state, **job)) request_review(state, *job);
    return false;
  });
  return questions;
}

wire::Fates answer_fates(State& state, const wire::AskFates& asked, const Recalled& recalled) {
  wire::Fates fates;
  fates.jobs.reserve(asked.jobs.size());
  for (const auto& job : asked.jobs) fates.jobs.push_back(fate_of(state, job.id, job.task, recalled));
  for (const auto& singleton : asked.singletons) {
    if (!stands_in_the_way(state, singleton)) fates.clear_singletons.push_back(singleton.id);
  }
  return fates;
}

void learn_fates(State& state, const std::string& from, const wire::Fates& fates) {
  auto& clusters = *state.clusters;
  for (const auto& fate : fates.jobs) {
    const auto known = clusters.fates.find({fate.id, fate.task.value_or(kWholeJob)});
    const auto* origin = origin_of(state, fate.id);
    if (known == clusters.fates.end() || origin == nullptr || origin->name != from || known->second == fate) continue;
    known->second = fate;
    for (const auto key : dependents_of(state, fate)) request_review(state, state.jobs.at(key));
  }
  for (const auto id : fates.clear_singletons) {
    const auto waiting = clusters.singletons.find(id);
    Job* job = waiting != clusters.singletons.end() ? state.jobs.find(id) : nullptr;
    if (job != nullptr && waiting->second.insert(from).second) request_review(state, *job);
  }
}

}  // namespace sluice::core
