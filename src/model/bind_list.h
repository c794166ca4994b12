// The lists of map_* and mask_* bindings: "0,4*2" or "0x0f,0xf0*2".
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/index_set.h"

namespace sluice {

struct BindEntry {
  IndexSet ids;
  std::uint32_t repeats = 1;
};

// One entry, in lower case.
std::optional<BindEntry> parse_bind_entry(std::string_view word, bool is_mask);
// Entries are reused from the start when they run out. There is at least one.
const IndexSet& entry_for(std::span<const BindEntry> entries, std::uint32_t local_rank);

}  // namespace sluice
