// Features that a node takes on by rebooting: node_features/helpers.
#pragma once

#include <string>
#include <vector>

#include "model/constraint.h"
#include "model/health.h"

namespace sluice {

using FeatureSet = std::vector<std::string>;

bool is_changeable(const FeatureSettings& settings, const std::string& feature);
// The ways to meet a constraint that names a changeable feature, in its order; all of a job's nodes meet the same one.
// Empty for any other constraint. Fails with InvalidFeature.
Result<std::vector<FeatureSet>> feature_sets(const FeatureSettings& settings, const Constraint& constraint);
// Adds its helpers' features to the node, and notes the changeable ones that are not among `booted`.
void add_changeable_features(const FeatureSettings& settings, const FeatureSet& booted, NodeConfig& node);
FeatureSet active_features(const NodeConfig& node);
bool has_all(const FeatureSet& features, const FeatureSet& wanted);

}  // namespace sluice
