#include "render/json_text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "base/text.h"

namespace sluice::render {
namespace {

struct Character {
  std::size_t size = 0;  // In bytes; 0 if they are not UTF-8.
  std::uint32_t code = 0;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size == 0) return {1, lead};
  if (size == 1 || size > 4 || size > text.size()) return {};
  std::uint32_t code = lead & (0x7fU >> size);
  for (const char c : text.substr(1, size - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xc0U) != 0x80U) return {};
    code = code << 6U | (byte & 0x3fU);
  }
  constexpr std::array<std::uint32_t, 5> kLeastOfSize{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code < kLeastOfSize[size] || code > 0x10ffff || surrogate ? Character{} : Character{size, code};
}

// YAML forbids these, or takes them for the end of a line.
bool needs_escape(std::uint32_t code) {
  return code < ' ' || (code >= 0x7f && code <= 0x9f) || code == 0x2028 || code == 0x2029 || code == 0xfeff ||
         code == 0xfffe || code == 0xffff;
}

bool is_ordinary(char c) { return c >= ' ' && c < 0x7f && c != '"' && c != '\\'; }

}  // namespace

void append_json_string(std::string& json, std::string_view text) {
  json += '"';
  while (!text.empty()) {
    const auto ordinary = static_cast<std::size_t>(std::ranges::find_if_not(text, is_ordinary) - text.begin());
    json += text.substr(0, ordinary);
    text.remove_prefix(ordinary);
    if (text.empty()) break;
    const auto [size, code] = first_character(text);
    if (size == 0) {
      json += "\\ufffd";
    } else if (needs_escape(code)) {
      json += format("\\u{:04x}", code);
    } else {
      if (code == '"' || code == '\\') json += '\\';
      json += text.substr(0, size);
    }
    text.remove_prefix(size == 0 ? 1 : size);
  }
  json += '"';
}

std::string as_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const auto size = first_character(text).size;
    valid += size == 0 ? "\ufffd" : text.substr(0, size);
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return valid;
}

std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

}  // namespace sluice::render
