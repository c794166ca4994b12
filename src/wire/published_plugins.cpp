#include "wire/published_plugins.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>

#include "base/file.h"
#include "wire/codec.h"

namespace sluice::wire {
namespace {

constexpr const char* kSuffix = ".plugins";

}  // namespace

Result<> publish_plugins(const std::string& socket_path, const HostPlugins* plugins) {
  const auto path = socket_path + kSuffix;
  if (plugins != nullptr) return replace_file(path, encode(*plugins), 0644, Durability::ProcessCrash);
  return ::unlink(path.c_str()) == 0 || errno == ENOENT ? Result<>() : fail_errno(path);
}

Result<std::optional<HostPlugins>> published_plugins(const std::string& socket_path) {
  // The one beside slurm.conf is a link.
  std::array<char, PATH_MAX> target;
  const auto length = ::readlink(socket_path.c_str(), target.data(), target.size());
  auto path = socket_path;
  if (length > 0) path = resolve_path(folder_of(socket_path), {target.data(), static_cast<std::size_t>(length)});
  path += kSuffix;
  if (::access(path.c_str(), F_OK) != 0) return std::nullopt;
  const auto bytes = read_file(path);
  auto plugins = bytes ? decode<HostPlugins>(*bytes) : fail(bytes.error());
  SLUICE_TRY(plugins);
  return std::move(*plugins);
}

}  // namespace sluice::wire
