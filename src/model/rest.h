// The values of the keys that set up REST and its tokens.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/cluster.h"

namespace sluice {

struct RestAddress {
  bool encrypted = false;
  std::string host;  // Numeric.
  std::uint16_t port = 0;
};

// "https://0.0.0.0:6820" or "http://[::1]:6820". localhost stands for 127.0.0.1.
std::optional<RestAddress> parse_rest_address(std::string_view url);

// AuthAltParameters, over `settings`. Nothing if a word is unknown, or lacks its value.
std::optional<RestSettings> parse_token_rules(std::string_view text, RestSettings settings = {});
// What is wrong between the keys.
Result<> check_rest_settings(const RestSettings& settings);

}  // namespace sluice
