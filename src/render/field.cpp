#include "render/field.h"

#include <algorithm>

#include "base/hostlist.h"
#include "base/text.h"

namespace sluice::render {
namespace {

// "n[10-12],m1" starts with n10.
std::string first_host(std::string_view list) {
  const auto [prefix, rest] = split_once(list.substr(0, list.find(',')), '[');
  return std::string(prefix).append(rest ? rest->substr(0, rest->find_first_of("-]")) : "");
}

int compare_hosts(std::string_view a, std::string_view b) {
  const auto first_of_a = first_host(a);
  const auto first_of_b = first_host(b);
  if (host_name_less(first_of_a, first_of_b)) return -1;
  return host_name_less(first_of_b, first_of_a) ? 1 : 0;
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

int Cell::compare(const Cell& other) const {
  if (number_ != other.number_) return number_ < other.number_ ? -1 : 1;
  if (second_number_ != other.second_number_) return second_number_ < other.second_number_ ? -1 : 1;
  return is_hosts_ && other.is_hosts_ ? compare_hosts(text_, other.text_) : text_.compare(other.text_);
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
