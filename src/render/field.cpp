#include "render/field.h"

#include <endian.h>

#include <algorithm>

#include "base/text.h"

namespace sluice::render {
namespace {

// "n[10-12],m1" starts with n10.
std::string first_host(std::string_view list) {
  const auto [prefix, rest] = split_once(list.substr(0, list.find(',')), '[');
  return std::string(prefix).append(rest ? rest->substr(0, rest->find_first_of("-]")) : "");
}

// In the order of host_name_less(): each number follows its length.
void append_host_key(std::string_view name, std::string& key) {
  constexpr std::string_view kDigits = "0123456789";
  while (!name.empty()) {
    const auto digits = std::min(name.find_first_not_of(kDigits), name.size());
    if (digits != 0) key.append({'0', static_cast<char>(std::min<std::size_t>(digits, 255))});
    const auto taken = std::max<std::size_t>(digits, 1);
    key += name.substr(0, taken);
    name.remove_prefix(taken);
  }
}

}  // namespace

Cell::Cell() = default;
Cell::Cell(std::string text) : text_(std::move(text)) {}
Cell::Cell(std::string_view text) : text_(text) {}
Cell::Cell(const char* text) : text_(text) {}
Cell::Cell(std::int64_t number, Speller speller) : number_(number), speller_(speller) {}
Cell::Cell(std::int64_t rank, std::string text) : number_(rank), text_(std::move(text)) {}

Cell Cell::hosts(std::string list) {
  Cell cell(std::move(list));
  cell.is_hosts_ = true;
  return cell;
}

Cell Cell::then_by(std::uint32_t number) && {
  second_number_ = number;
  return std::move(*this);
}

std::string Cell::decimal(std::int64_t number) { return std::to_string(number); }

std::string Cell::text() && { return speller_ != nullptr ? speller_(number_) : std::move(text_); }

void Cell::append_sort_key(std::string& key) const {
  const std::uint64_t first = htobe64(static_cast<std::uint64_t>(number_) ^ 1ULL << 63);
  const std::uint32_t second = htobe32(second_number_);
  key.append(reinterpret_cast<const char*>(&first), sizeof first);
  key.append(reinterpret_cast<const char*>(&second), sizeof second);
  if (is_hosts_) {
    append_host_key(first_host(text_), key);
  } else {
    key += text_;
  }
  key += '\0';
}

Cell text_or(std::string_view text, std::string_view if_empty) { return text.empty() ? if_empty : text; }

Cell count_or(std::uint64_t count, std::string_view if_zero) { return count == 0 ? Cell(if_zero) : Cell(count); }

bool FieldInfo::is_called(std::string_view word) const {
  for (std::optional<std::string_view> rest = name; rest;) {
    const auto [spelling, others] = split_once(*rest, ' ');
    if (iequals(spelling, word)) return true;
    rest = others;
  }
  return false;
}

const FieldInfo* find_field(const Catalogue& catalogue, char letter) {
  const auto found = std::ranges::find(catalogue, letter, &FieldInfo::letter);
  return letter == 0 || found == catalogue.end() ? nullptr : *found;
}

const FieldInfo* find_field(const Catalogue& catalogue, std::string_view name) {
  const auto found = std::ranges::find_if(catalogue, [&](const auto* field) { return field->is_called(name); });
  return found == catalogue.end() ? nullptr : *found;
}

std::string list_fields(const Catalogue& catalogue) {
  constexpr std::size_t kColumns = 4;
  const bool has_letters = std::ranges::any_of(catalogue, [](const auto* field) { return field->letter != 0; });
  std::string text;
  for (std::size_t at = 0; at < catalogue.size(); ++at) {
    const auto& field = *catalogue[at];
    if (has_letters) text += field.letter != 0 ? format("  %{} ", field.letter) : "     ";
    const bool ends_line = at % kColumns == kColumns - 1 || at + 1 == catalogue.size();
    text += ends_line ? format("{}\n", field.first_name()) : format("{:19} ", field.first_name());
  }
  return text;
}

}  // namespace sluice::render
