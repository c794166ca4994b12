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

std::string full_host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string short_host_name() {
  const auto name = full_host_name();
  return name.substr(0, name.find('.'));
}

std::optional<std::string_view> environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? std::nullopt : std::optional<std::string_view>(value);
}

}  // namespace sluice
