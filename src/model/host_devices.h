// What a node daemon finds of its host's processors and GPUs, before it knows what the site makes of them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/index_set.h"

namespace sluice {

struct Hardware;

enum class SocketKind : std::uint8_t { Package, L3Cache, NumaNode };

// What SlurmdParameters and a node's Parameters say of its processors.
struct CpuView {
  SocketKind socket = SocketKind::Package;
  bool efficiency_cores = false;
  bool operator==(const CpuView&) const = default;
};

struct CpuShape {
  CpuView view;
  std::uint32_t sockets = 0;
  std::uint32_t cores_per_socket = 0;
  std::uint32_t threads_per_core = 0;
  bool operator==(const CpuShape&) const = default;
};

// The words of AutoDetect.
enum class Detector : std::uint8_t { Nvml, Nvidia, Rsmi, OneApi };

// A whole GPU, or a MIG instance.
struct FoundGpu {
  Detector detector = Detector::Nvml;
  std::string type;                // "nvidia_a100_3g.20gb"
  std::vector<std::string> files;  // The first is the GPU's own.
  std::string instance;            // Its UUID, on a host that has MIG instances.
  // The threads near it, numbered as in NodeShare::cpu_ids, without and with the efficiency cores. Empty: all.
  IndexSet near;
  IndexSet near_of_all;
  std::vector<std::uint32_t> links;  // To each GPU that its detector found.
  bool operator==(const FoundGpu&) const = default;
};

struct HostDevices {
  std::vector<CpuShape> shapes;  // The first is the default view's. Views that make no difference are left out.
  std::vector<FoundGpu> gpus;    // By detector, and then by PCI address.
  bool operator==(const HostDevices&) const = default;
};

std::string_view detector_name(Detector detector);
// `view` with what a list such as "allow_ecores,l3cache_as_socket" adds. Its kind of socket stays, once it has one.
CpuView with_parameters(CpuView view, std::string_view parameters);
// Gives it the shape that it has in that view.
void apply_view(Hardware& hardware, CpuView view);
// What AutoDetect=`word` takes of them. For "full", those of the first detector that found any.
std::vector<FoundGpu> detected_gpus(const Hardware& hardware, std::string_view word);
// "gpu:nvidia_a100:2,gpu:tesla_t4:1"
std::string describe_found_gpus(std::span<const FoundGpu> gpus);

}  // namespace sluice
