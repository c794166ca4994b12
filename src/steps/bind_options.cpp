#include "steps/bind_options.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace sluice::steps {
namespace {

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
    } else if (auto entry = parse_bind_entry(type == types.end() ? word : word.substr(colon + 1),
                                             option.type == BindType::Mask || option.type == BindType::MaskDomain);
               entry && option.type_name.ends_with(':')) {
      option.entries.push_back(std::move(*entry));
    } else {
      return fail(format("unrecognized --{} argument \"{}\"", flag, printable(word)));
    }
  }
  return option;
}

}  // namespace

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
