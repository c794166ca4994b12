#include "mpi/types.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace sluice::mpi {

Result<bool> offers_servers(std::string_view type) {
  constexpr std::array<std::string_view, 7> kOffering = {"pmi2",    "pmix",    "pmix_v2", "pmix_v3",
                                                         "pmix_v4", "pmix_v5", "pmix_v6"};
  if (type.starts_with("mpi/")) type.remove_prefix(4);
  if (type == "none") return false;
  if (type.empty() || std::ranges::find(kOffering, type) != kOffering.end()) return true;
  return fail(format("Invalid MPI type '{}', --mpi=list for acceptable types", printable(type)));
}

std::string_view type_listing() {
  return "MPI plugin types are...\n\tnone\n\tpmi2\n\tpmix\nspecific pmix plugin versions available: pmix_v4\n";
}

}  // namespace sluice::mpi
