#include "model/gres_binding.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "model/gres.h"

namespace sluice {
namespace {

using Type = GresBinding::Type;

constexpr auto kTypes = std::to_array<std::pair<std::string_view, Type>>({
    {"none", Type::None},
    {"closest", Type::Closest},
    {"map", Type::Map},
    {"map_gpu", Type::Map},
    {"mask", Type::Mask},
    {"mask_gpu", Type::Mask},
    {"per_task", Type::PerTask},
    {"single", Type::Single},
});

std::optional<GresBinding> parse_binding(std::string_view text) {
  const auto [resource, rest] = split_once(text, ':');
  if (!resource.starts_with("gres/") || !rest) return std::nullopt;
  GresBinding binding{std::string(resource.substr(resource.find('/') + 1))};
  const auto lower = to_lower(*rest);
  binding.verbose = lower.starts_with("verbose,");
  const auto [word, value] = split_once(std::string_view(lower).substr(binding.verbose ? lower.find(',') + 1 : 0), ':');
  const auto type = std::ranges::find(kTypes, word, [](const auto& row) { return row.first; });
  if (type == kTypes.end() || value.has_value() != (type->second > Type::Closest)) return std::nullopt;
  binding.type = type->second;
  if (is_gpu_share(binding.name) && binding.type != Type::None && binding.type != Type::PerTask) return std::nullopt;
  if (!value) return binding;
  if (binding.type >= Type::PerTask) {
    binding.count = parse_gres_count(*value).value_or(0);
    return binding.count > 0 ? std::optional(binding) : std::nullopt;
  }
  for (const auto piece : split(*value)) {
    auto entry = parse_bind_entry(piece, binding.type == Type::Mask);
    if (!entry) return std::nullopt;
    binding.entries.push_back(std::move(*entry));
  }
  return binding.entries.empty() ? std::nullopt : std::optional(binding);
}

}  // namespace

std::optional<std::vector<GresBinding>> parse_gres_bindings(std::string_view text) {
  std::vector<GresBinding> bindings;
  for (const auto piece : split(text, "+")) {
    auto binding = parse_binding(piece);
    if (!binding) return std::nullopt;
    bindings.push_back(std::move(*binding));
  }
  return bindings;
}

std::string merge_gres_bindings(std::string_view earlier, std::string_view added) {
  auto pieces = split_copy(earlier, "+");
  for (const auto piece : split(added, "+")) {
    std::erase_if(pieces,
                  [&](const std::string& old) { return old.starts_with(piece.substr(0, piece.find(':') + 1)); });
    pieces.emplace_back(piece);
  }
  return join(pieces, "+");
}

}  // namespace sluice
