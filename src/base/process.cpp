#include "base/process.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

namespace sluice {

Result<std::string> current_folder() {
  std::array<char, PATH_MAX> path{};
  if (::getcwd(path.data(), path.size()) == nullptr) return fail_errno("getcwd failed");
  return path.data();
}

std::optional<std::string_view> environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? std::nullopt : std::optional<std::string_view>(value);
}

}  // namespace sluice
