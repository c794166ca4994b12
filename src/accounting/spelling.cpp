#include "accounting/spelling.h"

#include <optional>

#include "base/text.h"

namespace sluice::accounting {

bool spells(std::string_view spellings, std::string_view word) {
  for (std::optional<std::string_view> left = spellings; left;) {
    const auto [spelling, others] = split_once(*left, ' ');
    const auto [stem, ending] = split_once(spelling, '/');
    if (istarts_with(word, stem) && istarts_with(ending.value_or(""), word.substr(stem.size()))) return true;
    left = others;
  }
  return false;
}

std::string full_name(std::string_view spellings) {
  std::string name(split_once(spellings, ' ').before);
  std::erase(name, '/');
  return name;
}

}  // namespace sluice::accounting
