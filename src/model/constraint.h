// The language of --constraint, --prefer and --batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sluice {

constexpr std::size_t kMaxConstraintBytes = 4096;
constexpr std::size_t kMaxConstraintDepth = 16;

// A question about one node: a feature's name, or terms that are joined from left to right. With neither, it holds.
struct FeatureTest {
  std::string name;
  std::vector<FeatureTest> terms;
  bool joined_by_or = false;  // To the terms before it.

  bool holds(std::span<const std::string> features) const;
};

struct FeatureQuota {
  FeatureTest test;
  std::uint32_t nodes = 0;
};

struct Constraint {
  FeatureTest every_node;
  std::vector<FeatureTest> one_of;   // "[a|b]": all nodes pass the same one.
  std::vector<FeatureQuota> quotas;  // "a*2", "[a*2&b*1]": no node counts twice.
  std::vector<std::string> names;    // Every feature mentioned.
};

// The empty text asks for nothing. Fails with InvalidFeature.
Result<Constraint> parse_constraint(std::string_view text);

}  // namespace sluice
