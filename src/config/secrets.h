// Which values of a configuration no output may show.
#pragma once

#include <string>
#include <string_view>

namespace sluice::config {

bool is_secret_key(std::string_view key);
// Whether a line, however malformed, may set such a key.
bool may_hold_secret(std::string_view line);
// The value, or "(secret)" in place of it or of a URL's password.
std::string without_secret(std::string_view key, std::string_view value);

}  // namespace sluice::config
