#include "model/host_devices.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "base/text.h"
#include "model/gres.h"
#include "model/node.h"

namespace sluice {

std::string_view detector_name(Detector detector) {
  constexpr std::array<std::string_view, 4> kNames{"nvml", "nvidia", "rsmi", "oneapi"};
  const auto index = static_cast<std::size_t>(detector);
  return index < kNames.size() ? kNames[index] : "";
}

CpuView with_parameters(CpuView view, std::string_view parameters) {
  for (const auto word : split(parameters, ", ")) {
    if (iequals(word, "allow_ecores")) view.efficiency_cores = true;
    if (view.socket != SocketKind::Package) continue;
    if (iequals(word, "l3cache_as_socket")) view.socket = SocketKind::L3Cache;
    if (iequals(word, "numa_node_as_socket")) view.socket = SocketKind::NumaNode;
  }
  return view;
}

void apply_view(Hardware& hardware, CpuView view) {
  if (!hardware.devices || (*hardware.devices)->shapes.empty()) return;
  const auto& shapes = (*hardware.devices)->shapes;
  const auto own = std::ranges::find(shapes, view, &CpuShape::view);
  const CpuShape& shape = own != shapes.end() ? *own : shapes.front();
  hardware.sockets = shape.sockets;
  hardware.cores_per_socket = shape.cores_per_socket;
  hardware.threads_per_core = shape.threads_per_core;
}

std::vector<FoundGpu> detected_gpus(const Hardware& hardware, std::string_view word) {
  if (!hardware.devices || (*hardware.devices)->gpus.empty()) return {};
  const auto& all = (*hardware.devices)->gpus;
  if (word == "full") word = detector_name(all.front().detector);
  // A host lists NVIDIA's GPUs twice only if MIG makes the lists differ.
  if (word == "nvidia" && std::ranges::count(all, Detector::Nvidia, &FoundGpu::detector) == 0) word = "nvml";
  std::vector<FoundGpu> gpus;
  std::ranges::copy_if(all, std::back_inserter(gpus),
                       [&](const FoundGpu& gpu) { return detector_name(gpu.detector) == word && !gpu.files.empty(); });
  return gpus;
}

std::string describe_found_gpus(std::span<const FoundGpu> gpus) {
  std::vector<Gres> all;
  all.reserve(gpus.size());
  for (const auto& gpu : gpus) all.push_back({.name = std::string(kGpu), .type = gpu.type, .count = 1});
  return describe_gres_totals(all);
}

}  // namespace sluice
