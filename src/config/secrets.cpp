#include "config/secrets.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace sluice::config {
namespace {

constexpr std::string_view kMask = "(secret)";
// By its ending, so that a key of a later release, or a script's variable, is covered too.
constexpr auto kEndings = std::to_array<std::string_view>({"pass", "passwd", "password", "secret", "token", "api_key"});

}  // namespace

bool is_secret_key(std::string_view key) {
  const auto lower = to_lower(key);
  return std::ranges::any_of(kEndings, [&](std::string_view ending) { return lower.ends_with(ending); });
}

bool may_hold_secret(std::string_view line) { return std::ranges::any_of(split(line, " \t=:,\""), is_secret_key); }

std::string without_secret(std::string_view key, std::string_view value) {
  if (value.empty()) return {};
  if (is_secret_key(key) || (value.contains('=') && may_hold_secret(value))) return std::string(kMask);
  const auto scheme = value.find("://");
  const auto at = value.rfind('@');
  const auto colon = scheme == std::string_view::npos ? scheme : value.find(':', scheme + 1);
  if (at == std::string_view::npos || colon > at) return std::string(value);
  return format("{}{}{}", value.substr(0, colon + 1), kMask, value.substr(at));
}

}  // namespace sluice::config
