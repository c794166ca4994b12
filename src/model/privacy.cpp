#include "model/privacy.h"

#include <array>
#include <utility>

#include "base/text.h"

namespace sluice {

void add_private_data(PrivateData& hidden, std::string_view list) {
  constexpr auto kWords = std::to_array<std::pair<std::string_view, bool PrivateData::*>>({
      {"account", &PrivateData::accounts},
      {"event", &PrivateData::events},
      {"job", &PrivateData::jobs},
      {"node", &PrivateData::nodes},
      {"partition", &PrivateData::partitions},
      {"reservation", &PrivateData::reservations},
      {"usage", &PrivateData::usage},
      {"user", &PrivateData::users},
  });
  for (const auto word : split(list, ", ")) {
    for (const auto& [stem, member] : kWords) {
      if (istarts_with(word, stem) || iequals(word, "all")) hidden.*member = true;
    }
  }
}

}  // namespace sluice
