// The values of --cpu-bind and --mem-bind.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/index_set.h"
#include "model/bind_list.h"

namespace sluice::steps {

enum class BindType : std::uint8_t {
  Default,
  None,
  Rank,
  Map,
  Mask,
  Threads,
  Cores,
  Sockets,
  Domains,
  RankDomain,
  MapDomain,
  MaskDomain,
  Local,
};

struct BindOption {
  BindType type = BindType::Default;
  std::string_view type_name;  // As in SLURM_CPU_BIND_TYPE: "map_cpu:"
  std::optional<bool> verbose;
  bool preferred = false;
  std::vector<BindEntry> entries;  // For maps and masks.

  const IndexSet& entry_for(std::uint32_t local_rank) const { return sluice::entry_for(entries, local_rank); }
};

Result<BindOption> parse_cpu_bind(std::string_view text);
Result<BindOption> parse_memory_bind(std::string_view text);
// "0x0F"
std::string format_mask(const IndexSet& ids);

}  // namespace sluice::steps
