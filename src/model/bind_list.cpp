#include "model/bind_list.h"

#include <charconv>
#include <utility>

#include "base/text.h"

namespace sluice {
namespace {

constexpr std::uint32_t kHighestId = (1 << 16) - 1;

std::optional<std::uint32_t> hexadecimal(std::string_view text) {
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::optional<IndexSet> parse_mask(std::string_view digits) {
  if (digits.starts_with("0x")) digits.remove_prefix(2);
  if (digits.size() > (kHighestId + 1) / 4) return std::nullopt;
  IndexSet ids;
  for (std::uint32_t at = 0; at < digits.size(); ++at) {
    const auto nibble = hexadecimal(digits.substr(digits.size() - 1 - at, 1));
    if (!nibble) return std::nullopt;
    for (std::uint32_t bit = 0; bit < 4; ++bit) {
      if ((*nibble >> bit & 1) != 0) ids.push_back(at * 4 + bit);
    }
  }
  return ids.empty() ? std::nullopt : std::optional(ids);
}

}  // namespace

std::optional<BindEntry> parse_bind_entry(std::string_view word, bool is_mask) {
  const auto [value, count] = split_once(word, '*');
  const auto repeats = parse_number<std::uint32_t>(count.value_or("1"));
  std::optional<IndexSet> ids;
  if (is_mask) {
    ids = parse_mask(value);
  } else if (const auto id =
                 value.starts_with("0x") ? hexadecimal(value.substr(2)) : parse_number<std::uint32_t>(value);
             id && *id <= kHighestId) {
    ids = IndexSet::of(*id);
  }
  if (!ids || repeats.value_or(0) == 0) return std::nullopt;
  return BindEntry{std::move(*ids), *repeats};
}

const IndexSet& entry_for(std::span<const BindEntry> entries, std::uint32_t local_rank) {
  std::uint64_t total = 0;
  for (const auto& entry : entries) total += entry.repeats;
  auto left = local_rank % total;
  auto entry = entries.begin();
  for (; left >= entry->repeats; ++entry) left -= entry->repeats;
  return entry->ids;
}

}  // namespace sluice
