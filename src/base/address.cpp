#include "base/address.h"

#include <arpa/inet.h>

#include <optional>
#include <string>

#include "base/text.h"

namespace sluice {
namespace {

// An IPv4 address comes out mapped.
std::optional<in6_addr> parse_address(std::string_view text) {
  in6_addr address{};
  const auto as_v6 = std::string(text.contains(':') ? "" : "::ffff:").append(text);
  const bool has_form = text.contains(':') || text.contains('.');
  return has_form && ::inet_pton(AF_INET6, as_v6.c_str(), &address) == 1 ? std::optional(address) : std::nullopt;
}

}  // namespace

bool is_numeric_address(std::string_view text) { return parse_address(text).has_value(); }

bool is_loopback(std::string_view text) {
  const auto address = parse_address(text);
  if (!address) return iequals(text, "localhost") || iequals(text, "localhost.localdomain");
  return IN6_IS_ADDR_LOOPBACK(&*address) || (IN6_IS_ADDR_V4MAPPED(&*address) && address->s6_addr[12] == IN_LOOPBACKNET);
}

}  // namespace sluice
