// A host's GPUs, whoever made them.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/host_devices.h"
#include "model/node.h"

namespace sluice::devices {

struct GpuProcess {
  pid_t pid = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t percent = 0;
};

// A counter of energy, or else the present power.
struct Meter {
  std::string name;
  std::uint64_t microjoules = 0;
  std::uint64_t range = 0;  // At which the counter wraps; 0 if it only ever starts anew.
  std::optional<std::uint64_t> microwatts;
};

enum class Clock : std::uint8_t { Memory, Graphics };

// By itself, one that can only be named.
class Gpu {
 public:
  virtual ~Gpu() = default;

  // Unset if it cannot tell. A process may come more than once.
  virtual std::optional<std::vector<GpuProcess>> processes() { return std::nullopt; }
  virtual std::optional<Meter> meter() { return std::nullopt; }
  // In megahertz, ascending. None if it cannot be set.
  virtual std::vector<std::uint32_t> frequencies(Clock /*clock*/) { return {}; }
  virtual Result<> set_frequency(Clock /*clock*/, std::uint32_t /*megahertz*/) { return fail(ErrorCode::NotSupported); }
  virtual void reset_frequencies() {}

  std::string address;          // On the PCI bus: "0000:3b:00.0"
  std::string file;             // Its own device file.
  std::vector<FoundGpu> parts;  // Itself, or its MIG instances.
};

using Gpus = std::vector<std::unique_ptr<Gpu>>;

Gpus open_nvml_gpus();
Gpus open_drm_gpus();
// "NVIDIA A100-PCIE-40GB" becomes "nvidia_a100-pcie-40gb".
std::string type_of(std::string_view product);

// Those of all vendors, opened by the first call.
const Gpus& host_gpus();
// Null if there is none.
Gpu* find_gpu(std::string_view file);
// This host, with its GPUs.
Result<Hardware> survey_host();

}  // namespace sluice::devices
