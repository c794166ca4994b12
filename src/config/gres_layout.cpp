#include "config/gres_layout.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/hostlist.h"

namespace sluice::config {
namespace {

constexpr std::string_view kNvidiaFile = "/dev/nvidia";
constexpr GpuVariables kAllVariables = kCudaVariable | kRocmVariable | kOneApiVariable | kOpenClVariable;

constexpr auto kVariableWords = std::to_array<std::pair<std::string_view, GpuVariables>>({
    {"nvidia_gpu_env", kCudaVariable},
    {"amd_gpu_env", kRocmVariable},
    {"intel_gpu_env", kOneApiVariable},
    {"opencl_env", kOpenClVariable},
    {"no_gpu_env", 0},
    {"nvml", kCudaVariable},
    {"nvidia", kCudaVariable},
    {"rsmi", kRocmVariable},
    {"oneapi", kOneApiVariable},
});

std::optional<GpuVariables> variables_named(const Value& value) {
  std::optional<GpuVariables> variables;
  for (const auto& [word, bit] : kVariableWords) {
    if (value.has(word)) variables = variables.value_or(0) | bit;
  }
  return variables;
}

class Layout {
 public:
  Layout(const NodeConfig& node, std::span<const GresLine* const> lines, Report& report)
      : node_(node), lines_(lines), report_(report) {}

  // GPUs must come first, since shares refer to them.
  void add_all_of(std::string_view name, std::vector<Gres> declared) {
    auto described = describe(name);
    const auto first = slots_.size();
    // Typed entries choose first, so that an untyped one does not take their devices.
    std::ranges::stable_partition(declared, [](const Gres& gres) { return !gres.type.empty(); });
    for (const auto& entry : declared) {
      const auto missing = described.empty() ? assume(entry) : claim(entry, described);
      if (missing > 0) {
        warn(name, format("slurm.conf gives {} of {}{}{}, but there are only {}; the node gets those", entry.count,
                          name, entry.type.empty() ? "" : ":", entry.type, entry.count - missing));
      }
    }
    if (std::ranges::any_of(described, [](const Slot& slot) { return slot.gres.count > 0; })) {
      warn(name, format("gres.conf has more of {} than slurm.conf gives it; the rest is not used", name));
    }
    std::ranges::stable_sort(std::span(slots_).subspan(first), {}, [](const Slot& slot) { return slot.gres.device; });
    if (name == kGpu) gpus_ = slots_;
  }

  std::vector<Gres> take() && {
    std::vector<Gres> all;
    for (auto& slot : slots_) {
      slot.gres.whole = slot.gres.count;
      all.push_back(std::move(slot.gres));
    }
    return all;
  }

 private:
  struct Slot {
    Gres gres;
    std::string file;
  };

  void warn(std::string_view name, std::string_view message) {
    const auto line = std::ranges::find_if(lines_, [&](const GresLine* each) { return each->name == name; });
    report_.warning(line == lines_.end() ? Place{} : (*line)->place, format("node {}: {}", node_.name, message));
  }

  GpuVariables default_variables() const {
    const Value* detection = detection_of(lines_);
    return detection != nullptr ? variables_named(*detection).value_or(kAllVariables) : kAllVariables;
  }

  // Devices are matched with CPUs by the socket.
  IndexSet threads_near(const GresLine& line) {
    if (!line.cores.empty() && line.cores.back() >= node_.sockets * node_.cores_per_socket) {
      report_.warning(line.place, format("node {} has no core {}; Cores is not used", node_.name, line.cores.back()));
      return {};
    }
    return sockets_of(node_, line.cores);
  }

  // `total` evenly over the GPUs of the entry's type: those with these files, or else all.
  void add_shares(std::vector<Slot>& slots, const Gres& model, std::uint64_t total,
                  std::span<const std::string> files) {
    auto gpus = gpus_;
    std::erase_if(gpus, [&](const Slot& gpu) {
      return (!files.empty() && std::ranges::find_first_of(files, gpu.gres.files) == files.end()) ||
             (!model.type.empty() && !iequals(model.type, gpu.gres.type));
    });
    for (std::size_t index = 0; index < gpus.size(); ++index) {
      auto& share = slots.emplace_back(gpus[index]).gres;
      share.name = model.name;
      share.count = total / gpus.size() + (index < total % gpus.size() ? 1 : 0);
      share.links = {};
      share.one_device_at_a_time = model.one_device_at_a_time;
      if (model.name == "mps") share.variables = kCudaVariable;
    }
  }

  // As they were found; else as the driver numbers them where the files say so, and else in the order given.
  static void number_devices(std::span<Slot> slots) {
    if (std::ranges::all_of(slots, [](const Slot& slot) { return slot.gres.device.has_value(); })) return;
    std::set<std::uint32_t> numbers;
    for (auto& slot : slots) {
      if (!slot.file.starts_with(kNvidiaFile)) break;
      slot.gres.device = parse_number<std::uint32_t>(std::string_view(slot.file).substr(kNvidiaFile.size()));
      if (slot.gres.device) numbers.insert(*slot.gres.device);
    }
    for (std::uint32_t index = 0; index < slots.size() && numbers.size() < slots.size(); ++index) {
      slots[index].gres.device = index;
    }
  }

  // What gres.conf says that the node has.
  std::vector<Slot> describe(std::string_view name) {
    std::vector<Slot> slots;
    auto variables = default_variables();
    bool are_devices = false;
    for (const auto* line : lines_) {
      if (line->name != name) continue;
      variables = variables_named(line->flags).value_or(variables);
      Gres model{
          .name = line->name,
          .type = line->type,
          .count = 1,
          .device = line->device,
          .near = threads_near(*line),
          .variables = name == kGpu ? variables : GpuVariables{0},
          .only_if_asked = line->flags.has("explicit"),
          .one_device_at_a_time = line->flags.has("one_sharing") || (name == "mps" && !line->flags.has("all_sharing")),
          .links = name == kGpu ? line->links : std::vector<std::uint32_t>()};
      if (is_gpu_share(name)) {
        add_shares(slots, model, line->count.value_or(1), line->files);
      } else if (name == kGpu || !line->files.empty()) {
        are_devices = true;
        const auto count = line->files.empty() ? line->count.value_or(1) : line->files.size();
        for (std::size_t index = 0; index < count && slots.size() < kMaxDevicesPerNode; ++index) {
          const auto file = line->files.empty() ? "" : line->files[index];
          if (!file.empty() && std::ranges::count(slots, file, &Slot::file) != 0) {
            warn(name, format("{} is named twice, and counts once", excerpt(file)));
            continue;
          }
          model.files = expand_hostlist(file).value_or(std::vector<std::string>());
          model.instance = line->instance;
          slots.push_back({model, file});
        }
      } else {
        model.count = line->count.value_or(1);
        slots.push_back({std::move(model)});
      }
    }
    if (are_devices) number_devices(slots);
    return slots;
  }

  void keep(Slot slot) {
    const auto same = std::ranges::find_if(slots_, [&](const Slot& other) {
      return other.gres.name == slot.gres.name && other.gres.type == slot.gres.type &&
             other.gres.device == slot.gres.device;
    });
    if (same != slots_.end()) {
      same->gres.count += slot.gres.count;
    } else if (slot.gres.count > 0) {
      slots_.push_back(std::move(slot));
    }
  }

  // Returns how much of the entry is missing.
  std::uint64_t claim(const Gres& entry, std::vector<Slot>& described) {
    auto missing = entry.count;
    for (auto& slot : described) {
      if (!entry.type.empty() && !slot.gres.type.empty() && !iequals(entry.type, slot.gres.type)) continue;
      auto taken = slot;
      taken.gres.count = std::min(missing, slot.gres.count);
      taken.gres.never_used_up = entry.never_used_up;
      if (!entry.type.empty()) taken.gres.type = entry.type;
      missing -= taken.gres.count;
      slot.gres.count -= taken.gres.count;
      keep(std::move(taken));
    }
    return missing;
  }

  // Where gres.conf is silent, slurm.conf is believed.
  std::uint64_t assume(Gres entry) {
    std::vector<Slot> slots;
    if (is_gpu_share(entry.name)) {
      entry.one_device_at_a_time = entry.name == "mps";
      add_shares(slots, entry, entry.count, {});
    } else if (entry.name == kGpu) {
      for (auto device = slots_.size(); slots.size() < entry.count && device < kMaxDevicesPerNode; ++device) {
        slots.push_back({{.name = entry.name, .count = 1, .device = device, .variables = default_variables()}});
      }
    } else {
      slots.push_back({entry});
    }
    return claim(entry, slots);
  }

  const NodeConfig& node_;
  std::span<const GresLine* const> lines_;
  Report& report_;
  std::vector<Slot> slots_;
  std::vector<Slot> gpus_;
};

}  // namespace

Gres read_declared(std::string_view text) {
  auto words = split(text, ":");
  Gres declared{.name = std::string(words.empty() ? "" : words.front())};
  const auto count = words.size() > 1 ? parse_gres_count(words.back()) : std::nullopt;
  declared.count = count.value_or(1);
  if (count) words.pop_back();
  declared.never_used_up = std::erase(words, "no_consume") > 0;
  if (words.size() > 1) declared.type = words[1];
  return declared;
}

const Value* detection_of(std::span<const GresLine* const> lines) {
  const GresLine* chosen = nullptr;
  for (const auto* line : lines) {
    const bool yields = chosen != nullptr && !chosen->nodes.empty() && line->nodes.empty();
    if (!line->detection.flags.empty() && !yields) chosen = line;
  }
  return chosen != nullptr ? &chosen->detection : nullptr;
}

IndexSet sockets_of(const NodeConfig& node, const IndexSet& cores) {
  std::set<std::uint32_t> sockets;
  cores.for_each([&](std::uint32_t core) { sockets.insert(core / node.cores_per_socket); });
  const auto width = node.cores_per_socket * node.threads_per_core;
  IndexSet threads;
  threads.runs.reserve(sockets.size());
  for (const auto socket : sockets) threads.runs.push_back({socket * width, (socket + 1) * width - 1, 1});
  return threads;
}

std::vector<Gres> lay_out_gres(const ClusterConfig& config, const NodeConfig& node,
                               std::span<const GresLine* const> lines, Report& report) {
  std::vector<std::pair<std::string, std::vector<Gres>>> by_name{{std::string(kGpu), {}}};
  for (const auto text : split(node.gres)) {
    auto entry = read_declared(text);
    if (std::ranges::count(config.gres_types, entry.name) == 0) {
      report.warning({}, format("node {}: {} is not among GresTypes, and is left out", node.name, excerpt(entry.name)));
      continue;
    }
    auto group = std::ranges::find_if(by_name, [&](const auto& each) { return each.first == entry.name; });
    if (group == by_name.end()) group = by_name.insert(group, {entry.name, {}});
    group->second.push_back(std::move(entry));
  }
  Layout layout(node, lines, report);
  for (auto& [name, declared] : by_name) {
    if (!declared.empty()) layout.add_all_of(name, std::move(declared));
  }
  return std::move(layout).take();
}

}  // namespace sluice::config
