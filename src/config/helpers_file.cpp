// helpers.conf
#include <algorithm>
#include <array>
#include <utility>

#include "base/hostlist.h"
#include "config/health_file.h"
#include "config/siblings.h"

namespace sluice::config {
namespace {

struct Line : FeatureSettings {
  FeatureHelper helper;
};

constexpr Use kUsed = does("");
constexpr Syntax kPeriod = number(1, kUnlimited, "sec");

constexpr auto kKeys = std::to_array<Key<Line>>({
    {"AllowUserBoot", kText, "", kUsed, set<&Line::allowed_users>},
    {"BootTime", kPeriod, "", kUsed, set<&Line::boot_time>},
    {"ExecTime", kPeriod, "", kUsed, set<&Line::exec_time>},
    {"Feature", kText, "", kUsed, set<&Line::helper, &FeatureHelper::features>},
    {"Flags", flags("rebootless"), "", kUsed,
     [](Line& line, const Value& value) { line.helper.rebootless = value.has("rebootless"); }},
    {"Helper", kProgram, "", kUsed, set<&Line::helper, &FeatureHelper::program>},
    {"MutuallyExclusive", kText, "", kUsed,
     [](Line& line, const Value& value) { line.rivals.push_back(split_copy(value.text)); }},
    {"NodeName", kHosts, "", kUsed,
     [](Line& line, const Value& value) {
       line.helper.nodes = expand_hostlist(value.text).value_or(std::vector<std::string>());
       std::ranges::sort(line.helper.nodes);
     }},
});

void add(Statement statement, Line& line, Report& report) {
  const Place place = statement.front().place;
  apply_entries<Line>(kKeys, "helpers.conf", statement, line, report);
  auto helper = std::exchange(line.helper, {});
  if (helper.features.empty() && helper.program.empty() && helper.nodes.empty()) return;
  if (helper.features.empty() || !helper.program.starts_with('/')) {
    return report.error(place, "the line needs Feature, and Helper with a full path");
  }
  if (join(helper.features, "").find_first_of("&|*()[]") != std::string::npos) {
    return report.error(place, "a feature's name cannot have any of &|*()[]");
  }
  if (report.reserve(place, helper.nodes.size() * sizeof(std::string))) line.helpers.push_back(std::move(helper));
}

}  // namespace

void read_helpers_file(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report) {
  Line line{health_of(config).features};
  const auto path = find_sibling(folder, "helpers.conf", report);
  if (!path) {
    if (line.enabled) report.warning({}, "node_features/helpers has no effect without helpers.conf");
    return;
  }
  std::optional<Place> first;
  reader.read(*path, [&](Statement statement) {
    first = first.value_or(statement.front().place);
    add(statement, line, report);
  });
  if (!line.enabled) {
    if (first) report.warning(*first, "helpers.conf has no effect without NodeFeaturesPlugins=node_features/helpers");
    return;
  }
  if (std::ranges::any_of(line.allowed_users, [](const auto& user) { return iequals(user, "ALL"); })) {
    line.allowed_users.clear();
  }
  edit_health(config).features = line;
}

}  // namespace sluice::config
