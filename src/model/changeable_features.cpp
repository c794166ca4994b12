#include "model/changeable_features.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.h"

namespace sluice {
namespace {

constexpr std::size_t kMaxFeatureSets = 64;

bool has(const FeatureSet& features, const std::string& name) { return std::ranges::count(features, name) != 0; }

// Nothing if there are too many.
std::optional<std::vector<FeatureSet>> multiply_out(const FeatureTest& test) {
  if (!test.name.empty()) return std::vector<FeatureSet>{FeatureSet{test.name}};
  std::vector<FeatureSet> sets(1);
  for (const auto& term : test.terms) {
    const auto more = multiply_out(term);
    if (!more) return std::nullopt;
    if ((term.joined_by_or ? sets.size() + more->size() : sets.size() * more->size()) > kMaxFeatureSets) {
      return std::nullopt;
    }
    if (term.joined_by_or) {
      sets.insert(sets.end(), more->begin(), more->end());
      continue;
    }
    for (const auto& first : std::exchange(sets, {})) {
      for (const auto& second : *more) {
        auto& both = sets.emplace_back(first);
        both.insert(both.end(), second.begin(), second.end());
      }
    }
  }
  return sets;
}

}  // namespace

bool is_changeable(const FeatureSettings& settings, const std::string& feature) {
  return std::ranges::any_of(settings.helpers, [&](const auto& helper) { return has(helper.features, feature); });
}

Result<std::vector<FeatureSet>> feature_sets(const FeatureSettings& settings, const Constraint& constraint) {
  if (std::ranges::none_of(constraint.names, [&](const auto& name) { return is_changeable(settings, name); }))
    return {};
  if (!constraint.one_of.empty() || !constraint.quotas.empty()) {
    return fail(ErrorCode::InvalidFeature, "a changeable feature goes with neither brackets nor counts");
  }
  auto sets = multiply_out(constraint.every_node);
  if (!sets) {
    return fail(ErrorCode::InvalidFeature,
                format("changeable features may combine in at most {} ways", kMaxFeatureSets));
  }
  std::erase_if(*sets, [&](const FeatureSet& set) {
    return std::ranges::any_of(settings.rivals, [&](const FeatureSet& rivals) {
      return std::ranges::count_if(rivals, [&](const auto& name) { return has(set, name); }) > 1;
    });
  });
  if (sets->empty()) return fail(ErrorCode::InvalidFeature, "the features are mutually exclusive");
  return std::move(*sets);
}

void add_changeable_features(const FeatureSettings& settings, const FeatureSet& booted, NodeConfig& node) {
  for (const auto& helper : settings.helpers) {
    for (const auto& feature : helper.features) {
      if (helper.serves(node.name) && !has(node.features, feature)) node.features.push_back(feature);
    }
  }
  for (const auto& feature : node.features) {
    if (is_changeable(settings, feature) && !has(booted, feature)) node.inactive_features.push_back(feature);
  }
}

FeatureSet active_features(const NodeConfig& node) {
  auto active = node.features;
  std::erase_if(active, [&](const auto& feature) { return has(node.inactive_features, feature); });
  return active;
}

bool has_all(const FeatureSet& features, const FeatureSet& wanted) {
  return std::ranges::all_of(wanted, [&](const auto& name) { return has(features, name); });
}

}  // namespace sluice
