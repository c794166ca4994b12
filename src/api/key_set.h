#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/error.h"

namespace sluice::api {

// The RSA signing keys of a JWKS document (RFC 7517), in PEM and by key id. Other kinds of key are passed over.
Result<std::map<std::string, std::string>> read_key_set(std::string_view text);

}  // namespace sluice::api
