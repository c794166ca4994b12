#include "config/store_url.h"

#include <algorithm>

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

}  // namespace sluice::config
