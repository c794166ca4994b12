#include "model/retention_settings.h"

#include <array>
#include <string_view>

#include "base/text.h"
#include "model/purge_age.h"

namespace sluice {
namespace {

struct Keys {
  RecordKind kind;
  std::string_view age;
  std::string_view archived;
};

constexpr std::string_view kFolderKey = "ArchiveDir";
constexpr Keys kKeys[] = {
    {RecordKind::Event, "PurgeEventAfter", "ArchiveEvents"},     {RecordKind::Job, "PurgeJobAfter", "ArchiveJobs"},
    {RecordKind::Reservation, "PurgeResvAfter", "ArchiveResvs"}, {RecordKind::Step, "PurgeStepAfter", "ArchiveSteps"},
    {RecordKind::Transaction, "PurgeTXNAfter", "ArchiveTXN"},    {RecordKind::Usage, "PurgeUsageAfter", "ArchiveUsage"},
};

}  // namespace

std::vector<Setting> settings_of(const RetentionPolicy& policy) {
  constexpr std::array kUnits{"months", "days", "hours"};
  std::vector<Setting> settings;
  if (!policy.folder.empty()) settings.push_back({std::string(kFolderKey), policy.folder});
  for (const auto& keys : kKeys) {
    if (archives(policy, keys.kind)) settings.push_back({std::string(keys.archived), "yes"});
    for (const auto& [kind, age] : policy.rules) {
      if (kind != keys.kind) continue;
      settings.push_back(
          {std::string(keys.age), format("{}{}", age.count, kUnits.at(static_cast<std::size_t>(age.unit)))});
    }
  }
  return settings;
}

RetentionPolicy retention_in(const std::vector<Setting>& settings) {
  RetentionPolicy policy;
  for (const auto& [key, value] : settings) {
    if (key == kFolderKey) policy.folder = value;
    for (const auto& keys : kKeys) {
      if (key == keys.archived) policy.archived.push_back(keys.kind);
      if (const auto age = key == keys.age ? parse_purge_age(value) : std::nullopt) set_rule(policy, {keys.kind, *age});
    }
  }
  return policy;
}

}  // namespace sluice
