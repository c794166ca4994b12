#include "lua/value.h"

#include <cmath>

#include "base/text.h"

namespace sluice::lua {

Result<> Object::set(std::string_view key, const Value& /*value*/) { return fail(format("{} can only be read", key)); }

std::optional<std::string> text_of(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* number = std::get_if<std::int64_t>(&value)) return std::to_string(*number);
  if (const auto* number = std::get_if<double>(&value)) return format("{}", *number);
  return std::nullopt;
}

std::optional<double> number_of(const Value& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) return static_cast<double>(*number);
  if (const auto* number = std::get_if<double>(&value))
    return std::isfinite(*number) ? std::optional(*number) : std::nullopt;
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? 1 : 0;
  const auto* text = std::get_if<std::string>(&value);
  const auto number = text != nullptr ? parse_number<std::int64_t>(trim(*text)) : std::nullopt;
  return number ? std::optional(static_cast<double>(*number)) : std::nullopt;
}

const Value& argument(std::span<const Value> values, std::size_t index) {
  static const Value kNil;
  return index < values.size() ? values[index] : kNil;
}

Value text_or_nil(std::string text) { return text.empty() ? Value() : Value(std::move(text)); }
Value table_of(Table table) { return std::make_shared<const Table>(std::move(table)); }

Value list_of(std::span<const std::string> words, std::int64_t first_index) {
  Table list;
  list.entries.reserve(words.size());
  for (const auto& word : words) list.entries.emplace_back(first_index++, word);
  return table_of(std::move(list));
}

}  // namespace sluice::lua
