// Generic resources: GPUs and other devices, shares of GPUs, and things that are only counted.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/index_set.h"

namespace sluice {

constexpr std::string_view kGpu = "gpu";

// Which vendors' variables name a GPU to its job.
using GpuVariables = std::uint8_t;
constexpr GpuVariables kCudaVariable = 1;
constexpr GpuVariables kRocmVariable = 2;
constexpr GpuVariables kOneApiVariable = 4;
constexpr GpuVariables kOpenClVariable = 8;

// One device, the shares of one GPU, or one counted pool: all that a node has of it, or what a job or step holds.
struct Gres {
  std::string name;
  std::string type;
  std::uint64_t count = 0;
  std::uint64_t whole = 0;              // The node's count.
  std::optional<std::uint32_t> device;  // For shares, that of their GPU.
  IndexSet near;                        // The CPUs of its sockets, as in NodeShare::cpu_ids. Empty: all.
  GpuVariables variables = 0;
  bool never_used_up = false;         // no_consume
  bool only_if_asked = false;         // Not even a job with the whole node gets it otherwise.
  bool one_device_at_a_time = false;  // Only one of the node's GPUs may be shared so.
  std::vector<std::uint32_t> links;   // A GPU's connections to each of the node's GPUs, in their order.
  std::vector<std::string> files;     // The device files that its holder may open.
  std::string instance;  // The UUID of a MIG instance, which stands for its number in CUDA_VISIBLE_DEVICES.

  // Whether both are of the same device or pool of a node.
  bool is_same_as(const Gres& other) const {
    return name == other.name && device == other.device && (device || type == other.type);
  }
  bool operator==(const Gres&) const = default;
};

// Whether the name is that of a part of a GPU: a shard, or a share under MPS.
inline bool is_gpu_share(std::string_view name) { return name == "shard" || name == "mps"; }

// "4", "20G"
std::optional<std::uint64_t> parse_gres_count(std::string_view text);

std::uint64_t count_gres(std::span<const Gres> held, std::string_view name);
// "gpu:a100:2(S:0),scratch:10G": what a node has.
std::string describe_node_gres(std::span<const Gres> all, std::uint32_t threads_per_socket);
// "gpu:a100:2(IDX:0-1),gpu:t4:0(IDX:N/A),scratch:5": what a job holds, or what is in use of a node.
std::string describe_held_gres(std::span<const Gres> held);
// "gpu:a100:6,scratch:5"
std::string describe_gres_totals(std::span<const Gres> held);

// CUDA_VISIBLE_DEVICES and its like, and SLURM_`scope`_GPUS, for a process that may use `visible` of `on_node`.
std::vector<std::string> gres_variables(std::span<const Gres> on_node, std::span<const Gres> visible,
                                        std::string_view scope);
// Whether it is one of the vendors' variables that gres_variables() may set.
bool is_gpu_variable(std::string_view name);

}  // namespace sluice
