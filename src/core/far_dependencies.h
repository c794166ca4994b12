// Dependencies on the jobs of other clusters of the federation. Those clusters are asked again and again, so none of
// this is stored.
#pragma once

#include <optional>

#include "core/clusters.h"
#include "core/recalled.h"

namespace sluice::core {

// As far as it is known, if the term names another cluster's job.
std::optional<wire::Fate> far_fate(State& state, const Dependency& term);
// For a job that has no earlier namesake here: whether the siblings have none either.
bool is_clear_everywhere(State& state, const JobRecord& job);

// What is still to be asked, by cluster. It forgets what no job waits for.
std::map<std::string, wire::AskFates> fates_to_ask(State& state);
// In dependencies.cpp, for a job of this cluster.
wire::Fate fate_of(State& state, JobId id, std::optional<std::uint32_t> task, const Recalled& recalled);
wire::Fates answer_fates(State& state, const wire::AskFates& asked, const Recalled& recalled);
void learn_fates(State& state, const std::string& from, const wire::Fates& fates);

}  // namespace sluice::core
