#pragma once

#include <optional>
#include <string_view>

#include "model/job_spec.h"
#include "model/privacy.h"

namespace sluice {

// "enforced,select,privatedata:physics|biology"
std::optional<McsSettings> parse_label_rules(std::string_view text);

// Whether the job shares nodes only with jobs of its own label.
inline bool keeps_to_label(const McsSettings& settings, const Resources& resources) {
  using enum McsSettings::Selection;
  if (resources.mcs_label.empty() || settings.source == McsSettings::Source::None) return false;
  return settings.selection == Always || (settings.selection == OnDemand && resources.sharing == Sharing::ExclusiveMcs);
}

}  // namespace sluice
