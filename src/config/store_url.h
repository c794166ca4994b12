#pragma once

#include <string_view>

#include "base/error.h"

namespace sluice::config {

// Its errors never quote the URL, which may hold a password.
Result<> check_store_url(std::string_view url);

}  // namespace sluice::config
