#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"

namespace sluice {

// Of a controller.
constexpr std::uint16_t kUsualPort = 6817;

struct Endpoint {
  std::string host;
  std::uint16_t port = 0;
};
// HOST, HOST:PORT, or for IPv6 also [ADDRESS]:PORT.
Result<Endpoint> parse_endpoint(std::string_view text);

}  // namespace sluice
