#include "steps/bind_options.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace sluice::steps {
namespace {

constexpr std::uint32_t kHighestId = (1 << 16) - 1;

struct TypeName {
  std::string_view names;  // The first is the one to show. One that takes a list ends in a colon.
  BindType type;
};

constexpr auto kCpuTypes = std::to_array<TypeName>({
    {"none no", BindType::None},
    {"rank", BindType::Rank},
    {"map_cpu: mapcpu:", BindType::Map},
    {"mask_cpu: maskcpu:", BindType::Mask},
    {"threads thread", BindType::Threads},
    {"cores core", BindType::Cores},
    {"sockets socket", BindType::Sockets},
    {"ldoms ldom", BindType::Domains},
    {"rank_ldom", BindType::RankDomain},
    {"map_ldom:", BindType::MapDomain},
    {"mask_ldom:", BindType::MaskDomain},
});

constexpr auto kMemoryTypes = std::to_array<TypeName>({
    {"none no", BindType::None},
    {"rank", BindType::Rank},
    {"local", BindType::Local},
    {"map_mem: mapmem:", BindType::Map},
    {"mask_mem: maskmem:", BindType::Mask},
});

bool is_one_of(std::string_view word, std::string_view names) {
  return std::ranges::count(split(names, " "), word) != 0;
}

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

std::optional<BindEntry> parse_entry(std::string_view word, BindType type) {
  const auto [value, count] = split_once(word, '*');
  const auto repeats = parse_number<std::uint32_t>(count.value_or("1"));
  std::optional<IndexSet> ids;
  if (type == BindType::Mask || type == BindType::MaskDomain) {
    ids = parse_mask(value);
  } else if (const auto id =
                 value.starts_with("0x") ? hexadecimal(value.substr(2)) : parse_number<std::uint32_t>(value);
             id && *id <= kHighestId) {
    ids = IndexSet::of(*id);
  }
  if (!ids || repeats.value_or(0) == 0) return std::nullopt;
  return BindEntry{std::move(*ids), *repeats};
}

Result<BindOption> parse_bind(std::string_view text, std::span<const TypeName> types, std::string_view flag) {
  BindOption option;
  const bool memory = types.data() == kMemoryTypes.data();
  const auto lower = to_lower(text);
  for (const auto word : split(lower)) {
    const auto colon = word.find_first_of(":=");
    const auto name = colon == std::string_view::npos ? std::string(word) : format("{}:", word.substr(0, colon));
    const auto type = std::ranges::find_if(types, [&](const auto& row) { return is_one_of(name, row.names); });
    if (type != types.end()) {
      option.type = type->type;
      option.type_name = split_once(type->names, ' ').before;
      option.entries.clear();
      if (colon == std::string_view::npos) continue;
    }
    if (is_one_of(word, "q quiet v verbose")) {
      option.verbose = word.starts_with('v');
    } else if (memory && is_one_of(word, "p prefer sort nosort")) {
      option.preferred |= word.starts_with('p');
    } else if (auto entry = parse_entry(type == types.end() ? word : word.substr(colon + 1), option.type);
               entry && option.type_name.ends_with(':')) {
      option.entries.push_back(std::move(*entry));
    } else {
      return fail(format("unrecognized --{} argument \"{}\"", flag, printable(word)));
    }
  }
  return option;
}

}  // namespace

const IndexSet& BindOption::entry_for(std::uint32_t local_rank) const {
  std::uint64_t total = 0;
  for (const auto& entry : entries) total += entry.repeats;
  auto left = local_rank % total;
  auto entry = entries.begin();
  for (; left >= entry->repeats; ++entry) left -= entry->repeats;
  return entry->ids;
}

Result<BindOption> parse_cpu_bind(std::string_view text) { return parse_bind(text, kCpuTypes, "cpu-bind"); }
Result<BindOption> parse_memory_bind(std::string_view text) { return parse_bind(text, kMemoryTypes, "mem-bind"); }

std::string format_mask(const IndexSet& ids) {
  std::vector<unsigned> nibbles(ids.empty() ? 1 : ids.back() / 4 + 1);
  ids.for_each([&](std::uint32_t id) { nibbles[nibbles.size() - 1 - id / 4] |= 1U << id % 4; });
  std::string text = "0x";
  for (const auto nibble : nibbles) text += "0123456789ABCDEF"[nibble];
  return text;
}

}  // namespace sluice::steps
