#pragma once

#include <string_view>

#include "base/error.h"

namespace sluice::config {

// Its errors never quote the URL, which may hold a password.
Result<> check_store_url(std::string_view url);
// Whether it names another host and says nothing of TLS, which libpq then drops if the other end asks it to.
bool may_cross_network_in_clear(std::string_view url);

}  // namespace sluice::config
