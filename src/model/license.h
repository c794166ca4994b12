// Licenses, and hierarchical resources: licenses whose counts are tied to sets of nodes.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/ids.h"

namespace sluice {

struct Resources;

constexpr std::size_t kMaxLicensesAsked = 64;

// The values are the numbers of resources.yaml's modes.
enum class LicenseMode : std::uint8_t {
  Plain,       // One layer, which has no name and no nodes.
  OneLayer,    // A job draws on one layer that has some of its nodes.
  EveryLayer,  // On each of them.
  PerNode,     // On each of them, once for each node.
};

struct LicenseLayer {
  std::string name;
  std::vector<NodeIndex> nodes;  // Ascending.
  std::uint32_t count = 0;       // What is left for jobs, or kUnlimited.
};

struct NamedCount {
  std::string name;
  std::uint32_t count = 0;
};

struct LicenseConfig {
  std::string name;
  LicenseMode mode = LicenseMode::Plain;
  std::vector<LicenseLayer> layers;
  std::vector<NamedCount> variables;  // Words that may stand for a count.
  bool remote = false;                // From sacctmgr.
};

// What a job or reservation asks for or holds.
struct LicenseCount {
  std::string name;
  std::string layer;
  std::uint32_t count = 0;
};

struct LicenseRequest {
  std::vector<LicenseCount> items;
  bool any = false;  // The first that is free will do.
};

// One layer, as scontrol shows it.
struct LicenseView {
  std::string name;
  LicenseMode mode = LicenseMode::Plain;
  std::string layer;
  std::string nodes;
  std::uint32_t total = 0;
  std::uint64_t used = 0;
  std::uint64_t reserved = 0;
  bool remote = false;
};

// "matlab:2,ansys", "a|b" or "power(rack1):10". Repeats in a list add up. The licenses in `known` lend their variables.
Result<LicenseRequest> parse_licenses(std::string_view text, std::span<const LicenseConfig> known = {});
// From Licenses= in slurm.conf.
Result<std::vector<LicenseConfig>> define_licenses(std::string_view text);
// What -L and --tres-per-task ask for together.
Result<LicenseRequest> licenses_asked(const Resources& resources, std::span<const LicenseConfig> known);
std::string to_string(std::span<const LicenseCount> licenses);

const LicenseConfig* find_license(std::span<const LicenseConfig> licenses, std::string_view name);
const LicenseLayer* find_layer(const LicenseConfig& license, std::string_view name);

}  // namespace sluice
