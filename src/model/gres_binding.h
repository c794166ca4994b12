// The values of --tres-bind and --gpu-bind: which of a step's devices each task sees.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/bind_list.h"

namespace sluice {

struct GresBinding {
  enum class Type : std::uint8_t { None, Closest, Map, Mask, PerTask, Single };

  std::string name;
  Type type = Type::None;
  bool verbose = false;
  std::uint64_t count = 0;         // Devices for each task, or for Single, tasks for each device.
  std::vector<BindEntry> entries;  // For Map and Mask.
};

// "gres/gpu:verbose,map:0,1+gres/nic:closest"
std::optional<std::vector<GresBinding>> parse_gres_bindings(std::string_view text);
// Both are well formed. What `added` says of a resource replaces what `earlier` does.
std::string merge_gres_bindings(std::string_view earlier, std::string_view added);

}  // namespace sluice
