#include "config/store_url.h"

#include <algorithm>

#include "base/address.h"
#include "base/text.h"

namespace sluice::config {
namespace {

// It errs on the side of yes, since a password may have any character, and a parameter's name may be escaped.
bool may_hold_password(std::string_view rest) {
  const auto user_end = rest.rfind('@');
  if (user_end != std::string_view::npos && rest.substr(0, user_end).contains(':')) return true;
  return std::ranges::any_of(split(split_once(rest, '?').after.value_or(""), "&"), [](std::string_view parameter) {
    const auto name = split_once(parameter, '=').before;
    return to_lower(name).contains("password") || name.contains('%');
  });
}

}  // namespace

Result<> check_store_url(std::string_view url) {
  if (!url.starts_with("postgresql://") && !url.starts_with("postgres://")) {
    return fail("StoreUrl must have the form postgresql://USER@HOST/DATABASE");
  }
  if (!may_hold_password(url.substr(url.find("//") + 2))) return {};
  return fail(
      "StoreUrl may hold no password, since every user can read it. Put it in a password file, and add ?passfile=PATH");
}

bool may_cross_network_in_clear(std::string_view url) {
  const auto [place, parameters] = split_once(url.substr(url.find("//") + 2), '?');
  const auto has = [&](std::string_view start) {
    return std::ranges::any_of(split(parameters.value_or(""), "&"), [&](auto one) { return one.starts_with(start); });
  };
  if (has("sslmode=") || has("channel_binding=require") || has("gssencmode=require")) return false;
  auto hosts = split_once(place, '/').before;
  hosts.remove_prefix(hosts.rfind('@') + 1);
  return std::ranges::any_of(split(hosts, ","), [](std::string_view host) {
    const auto name = host.starts_with('[') ? split_once(host.substr(1), ']').before : split_once(host, ':').before;
    return !name.empty() && !name.starts_with('%') && !is_loopback(name);
  });
}

}  // namespace sluice::config
