#include "base/endpoint.h"

#include "base/address.h"
#include "base/text.h"

namespace sluice {

Result<Endpoint> parse_endpoint(std::string_view text) {
  if (is_numeric_address(text)) return Endpoint{std::string(text), kUsualPort};
  const auto colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
  const auto port = colon == std::string_view::npos ? kUsualPort : parse_number<std::uint16_t>(text.substr(colon + 1));
  auto host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || port.value_or(0) == 0) return fail(format("'{}' is not HOST or HOST:PORT", printable(text)));
  return Endpoint{std::string(host), *port};
}

}  // namespace sluice
