#include "documents/record_form.h"

#include <algorithm>
#include <string>

#include "base/text.h"

namespace sluice::documents {

Result<> unless_empty(Term given, std::vector<Term>& terms) {
  if (!given.value.empty()) terms.push_back(std::move(given));
  return {};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is a Translate.
Result<> plain_flags(Term given, std::vector<Term>& terms) {
  constexpr std::string_view kDescriptive[] = {"NONE", "WithAssociations", "Exact", "REGISTERING", "MULTIPLE_SLURMD"};
  for (const auto flag : split(given.value)) {
    if (iequals(flag, record_key::kDeleted)) {
      terms.push_back({std::string(record_key::kDeleted)});
    } else if (std::ranges::none_of(kDescriptive, [&](auto name) { return iequals(name, flag); })) {
      return fail(format("the flag {} cannot be set here", printable(flag)));
    }
  }
  return {};
}

}  // namespace sluice::documents
