#include "wire/socket_places.h"

#include <cstdlib>

#include "base/file.h"

namespace sluice::wire {

std::string own_cluster_folder() {
  if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state == '/') {
    return resolve_path(state, "sluice");
  }
  const char* home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? resolve_path(home, ".local/state/sluice") : "";
}

}  // namespace sluice::wire
