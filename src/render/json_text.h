#pragma once

#include <string>
#include <string_view>

namespace sluice::render {

// `text` as a JSON string, with its quotes; YAML reads it alike. Each byte that is not part of valid UTF-8 becomes
// U+FFFD.
std::string json_string(std::string_view text);
void append_json_string(std::string& json, std::string_view text);
// `text` with U+FFFD for each byte that is not part of valid UTF-8.
std::string as_utf8(std::string_view text);

}  // namespace sluice::render
