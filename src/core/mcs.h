// MCS labels: which a user may have, and which a job gets. The scheduler keeps unlike labels apart.
#pragma once

#include <string>
#include <vector>

#include "core/state.h"

namespace sluice::core {

// The preferred first. None under mcs/label, where anybody may ask for any label, so that one proves nothing.
std::vector<std::string> labels_open_to(const State& state, const Actor& user);
// Checks the label that a job asks for, or gives it the default one where it needs one. Its account is settled.
Result<> settle_label(const State& state, const Actor& user, JobSpec& spec);
// The same after an update. `user` is the job's owner, with the rights and groups of whoever asks.
Result<> revise_label(const State& state, const Actor& user, const JobSpec& old, JobSpec& spec);
// The label that has the node to itself, if one has.
std::string label_of(State& state, const Node& node);

}  // namespace sluice::core
