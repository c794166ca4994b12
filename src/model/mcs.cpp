#include "model/mcs.h"

#include "base/text.h"

namespace sluice {

std::optional<McsSettings> parse_label_rules(std::string_view text) {
  using enum McsSettings::Selection;
  const auto [words, groups] = split_once(text, ':');
  McsSettings settings{.groups = split_copy(groups.value_or(""), "|")};
  for (const auto piece : split(words, ", ")) {
    const auto word = to_lower(piece);
    if (word == "enforced" || word == "ondemand") {
      settings.enforced = word == "enforced";
    } else if (word == "select" || word == "noselect" || word == "ondemandselect") {
      settings.selection = word == "select" ? Always : word == "noselect" ? Never : OnDemand;
    } else if (word == "privatedata") {
      settings.private_data = true;
    } else {
      return std::nullopt;
    }
  }
  return settings;
}

}  // namespace sluice
