#include "model/gres.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/text.h"

namespace sluice {
namespace {

constexpr std::string_view kCountSuffixes = "KMGTP";
constexpr std::string_view kMpsPercentage = "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE";

constexpr auto kVendorVariables = std::to_array<std::pair<GpuVariables, std::string_view>>({
    {kCudaVariable, "CUDA_VISIBLE_DEVICES"},
    {kRocmVariable, "ROCR_VISIBLE_DEVICES"},
    {kOneApiVariable, "ZE_AFFINITY_MASK"},
    {kOpenClVariable, "GPU_DEVICE_ORDINAL"},
});

std::string format_count(std::uint64_t count) {
  std::string_view suffix;
  for (std::size_t power = 0; power < kCountSuffixes.size() && count != 0 && count % 1024 == 0; ++power) {
    count /= 1024;
    suffix = kCountSuffixes.substr(power, 1);
  }
  return format("{}{}", count, suffix);
}

// "0-1,3", never with a stride.
std::string format_numbers(const std::set<std::uint32_t>& numbers) {
  IndexSet set;
  for (const auto number : numbers) {
    if (set.empty() || set.back() + 1 != number) set.runs.push_back({number, number, 1});
    set.runs.back().last = number;
  }
  return set.to_string();
}

// Those of one name and type.
struct Group {
  std::string label;
  std::uint64_t count = 0;
  std::vector<const Gres*> members;
};

template <class Describe>
std::string describe_groups(std::span<const Gres> all, Describe describe) {
  std::vector<Group> groups;
  for (const auto& gres : all) {
    const auto label = gres.type.empty() ? gres.name : format("{}:{}", gres.name, gres.type);
    auto group = std::ranges::find(groups, label, &Group::label);
    if (group == groups.end()) group = groups.insert(group, {label});
    group->count += gres.count;
    group->members.push_back(&gres);
  }
  std::vector<std::string> pieces;
  pieces.reserve(groups.size());
  for (const auto& group : groups) pieces.push_back(format("{}:{}", group.label, describe(group)));
  return join(pieces);
}

}  // namespace

std::optional<std::uint64_t> parse_gres_count(std::string_view text) {
  const auto power =
      text.empty() ? std::string_view::npos : kCountSuffixes.find(to_upper(text.substr(text.size() - 1)));
  const auto shift = power == std::string_view::npos ? 0 : 10 * (power + 1);
  const auto count = parse_number<std::uint64_t>(text.substr(0, text.size() - (shift > 0 ? 1 : 0)));
  // Small enough that sums over a node cannot overflow.
  if (!count || *count > (std::uint64_t{1} << 56) >> shift) return std::nullopt;
  return *count << shift;
}

std::uint64_t count_gres(std::span<const Gres> held, std::string_view name) {
  std::uint64_t total = 0;
  for (const auto& gres : held) total += gres.name == name ? gres.count : 0;
  return total;
}

std::string describe_node_gres(std::span<const Gres> all, std::uint32_t threads_per_socket) {
  return describe_groups(all, [&](const Group& group) {
    std::set<std::uint32_t> sockets;
    for (const auto* gres : group.members) {
      gres->near.for_each([&](std::uint32_t thread) { sockets.insert(thread / threads_per_socket); });
    }
    return format("{}{}{}", group.members.front()->never_used_up ? "no_consume:" : "", format_count(group.count),
                  sockets.empty() ? "" : format("(S:{})", format_numbers(sockets)));
  });
}

std::string describe_held_gres(std::span<const Gres> held) {
  return describe_groups(held, [](const Group& group) {
    if (!group.members.front()->device) return std::to_string(group.count);
    std::set<std::uint32_t> devices;
    for (const auto* gres : group.members) {
      if (gres->device && gres->count > 0) devices.insert(*gres->device);
    }
    return format("{}(IDX:{})", group.count, devices.empty() ? "N/A" : format_numbers(devices));
  });
}

std::string describe_gres_totals(std::span<const Gres> held) {
  return describe_groups(held, [](const Group& group) { return group.count; });
}

std::vector<std::string> gres_variables(std::span<const Gres> on_node, std::span<const Gres> visible,
                                        std::string_view scope) {
  std::vector<std::string> variables;
  const auto list = [&](std::string_view name, auto includes) {
    std::vector<std::string> devices;
    for (const auto& gres : visible) {
      if (gres.device && includes(gres)) {
        const bool by_uuid = !gres.instance.empty() && name == kVendorVariables.front().second;
        devices.push_back(by_uuid ? gres.instance : std::to_string(*gres.device));
      }
    }
    if (!devices.empty()) variables.push_back(format("{}={}", name, join(devices)));
  };
  for (const auto& vendor : kVendorVariables) {
    list(vendor.second, [&](const Gres& gres) { return (gres.variables & vendor.first) != 0; });
  }
  // By default CUDA numbers the fastest GPU first, so on a node with several models a number would mean another's GPU.
  if (!variables.empty() && variables.front().starts_with(kVendorVariables.front().second))
    variables.emplace_back("CUDA_DEVICE_ORDER=PCI_BUS_ID");
  list(format("SLURM_{}_GPUS", scope), [](const Gres& gres) { return gres.name == kGpu; });
  if (const auto gpus = count_gres(on_node, kGpu)) variables.push_back(format("SLURM_GPUS_ON_NODE={}", gpus));
  if (const auto shards = count_gres(on_node, "shard")) variables.push_back(format("SLURM_SHARDS_ON_NODE={}", shards));
  if (const auto mps = std::ranges::find(visible, "mps", &Gres::name); mps != visible.end()) {
    variables.push_back(format("{}={}", kMpsPercentage, std::max<std::uint64_t>(mps->count * 100 / mps->whole, 1)));
  }
  return variables;
}

bool is_gpu_variable(std::string_view name) {
  return name == kMpsPercentage ||
         std::ranges::any_of(kVendorVariables, [&](const auto& vendor) { return vendor.second == name; });
}

}  // namespace sluice
