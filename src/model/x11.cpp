#include "model/x11.h"

namespace sluice::x11 {
namespace {

std::string two_bytes(std::size_t number, bool highest_first = true) {
  const auto high = static_cast<char>(number >> 8);
  const auto low = static_cast<char>(number);
  return highest_first ? std::string{high, low} : std::string{low, high};
}

std::string padded(std::string_view bytes) { return std::string(bytes).append((4 - bytes.size() % 4) % 4, '\0'); }

}  // namespace

std::vector<Authority> parse_authorities(std::string_view bytes) {
  bool whole = true;
  const auto take = [&](std::size_t count) {
    whole = whole && count <= bytes.size();
    const auto taken = bytes.substr(0, count);
    bytes.remove_prefix(taken.size());
    return std::string(taken);
  };
  const auto number = [&]() -> std::uint16_t {
    const auto two = take(2);
    return whole ? static_cast<unsigned char>(two[0]) << 8 | static_cast<unsigned char>(two[1]) : 0;
  };
  std::vector<Authority> entries;
  while (!bytes.empty()) {
    Authority entry{Family{number()}, take(number()), take(number()), take(number()), take(number())};
    if (whole) entries.push_back(std::move(entry));
  }
  return entries;
}

std::string to_bytes(const Authority& entry) {
  std::string bytes = two_bytes(static_cast<std::size_t>(entry.family));
  for (const auto& field : {entry.address, entry.display, entry.name, entry.cookie})
    bytes += two_bytes(field.size()) + field;
  return bytes;
}

std::string setup_request(std::string_view preface, std::string_view cookie) {
  const bool highest_first = preface.starts_with('B');
  const std::string_view name = cookie.empty() ? "" : kCookieName;
  return std::string(preface) + two_bytes(name.size(), highest_first) + two_bytes(cookie.size(), highest_first) +
         two_bytes(0) + padded(name) + padded(cookie);
}

}  // namespace sluice::x11
