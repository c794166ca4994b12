#pragma once

#include <fmt/core.h>

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sluice {

// std::format would link the locales into every command and daemon. This is an object, so that a call with a
// std::string does not find that one too.
struct Formatter {
  template <typename... Args>
  [[nodiscard]] static std::string operator()(fmt::format_string<Args...> pattern, Args&&... args) {
    return fmt::vformat(pattern, fmt::make_format_args(args...));
  }
};
inline constexpr Formatter format;

std::string_view trim(std::string_view text);
// Leaves out empty pieces. The views point into `text`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = ",");
std::vector<std::string> split_copy(std::string_view text, std::string_view separators = ",");
std::string join(std::span<const std::string> pieces, std::string_view separator = ",");

struct Halves {
  std::string_view before;
  std::optional<std::string_view> after;  // Unset if there was no separator.
};
Halves split_once(std::string_view text, char separator);

bool iequals(std::string_view a, std::string_view b);
bool istarts_with(std::string_view text, std::string_view prefix);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

// Users' text made safe for one line of a listing or log: control characters become escapes such as \n.
std::string printable(std::string_view text);

// The whole of `text` as a decimal number that fits T.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace sluice
