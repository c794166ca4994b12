// NVIDIA's GPUs, through its management library.
#include <algorithm>
#include <array>
#include <map>

#include "base/shared_library.h"
#include "base/text.h"
#include "devices/gpu.h"
#include "devices/host_files.h"
#include "devices/nvml.h"

namespace sluice::devices {
namespace {

#define NVML_FUNCTIONS(each)                                                                                       \
  each(nvmlInit_v2) each(nvmlErrorString) each(nvmlDeviceGetCount_v2) each(nvmlDeviceGetHandleByIndex_v2)          \
      each(nvmlDeviceGetName) each(nvmlDeviceGetUUID) each(nvmlDeviceGetMinorNumber) each(nvmlDeviceGetPciInfo_v3) \
          each(nvmlDeviceGetNvLinkState) each(nvmlDeviceGetNvLinkRemotePciInfo_v2) each(nvmlDeviceGetMigMode)      \
              each(nvmlDeviceGetMaxMigDeviceCount) each(nvmlDeviceGetMigDeviceHandleByIndex)                       \
                  each(nvmlDeviceGetGpuInstanceId) each(nvmlDeviceGetComputeInstanceId)                            \
                      each(nvmlDeviceGetComputeRunningProcesses_v3) each(nvmlDeviceGetGraphicsRunningProcesses_v3) \
                          each(nvmlDeviceGetProcessUtilization) each(nvmlDeviceGetTotalEnergyConsumption)          \
                              each(nvmlDeviceGetSupportedMemoryClocks) each(nvmlDeviceGetSupportedGraphicsClocks)  \
                                  each(nvmlDeviceSetGpuLockedClocks) each(nvmlDeviceResetGpuLockedClocks)          \
                                      each(nvmlDeviceSetMemoryLockedClocks) each(nvmlDeviceResetMemoryLockedClocks)

struct Nvml {
  NVML_FUNCTIONS(SLUICE_FUNCTION_MEMBER)
};
SLUICE_LIBRARY_LOADER(load_nvml, Nvml, NVML_FUNCTIONS)
Nvml nvml;

// `fill(count, items)` says how many there are if they do not fit. More may have come by the next call.
template <class T, class Fill>
std::optional<std::vector<T>> list_of(Fill fill) {
  constexpr unsigned kSpare = 64;
  std::vector<T> items(kSpare);
  for (int attempt = 0; attempt < 4; ++attempt) {
    auto count = static_cast<unsigned>(items.size());
    const auto outcome = fill(&count, items.data());
    if (outcome == NVML_ERROR_NOT_FOUND) return std::vector<T>();
    if (outcome != NVML_SUCCESS && outcome != NVML_ERROR_INSUFFICIENT_SIZE) break;
    items.resize(outcome == NVML_SUCCESS ? std::min<std::size_t>(count, items.size()) : 2 * count + kSpare);
    if (outcome == NVML_SUCCESS) return items;
  }
  return std::nullopt;
}

std::string text_of(nvmlDevice_t device, decltype(&nvmlDeviceGetName) get) {
  std::array<char, std::max(NVML_DEVICE_NAME_V2_BUFFER_SIZE, NVML_DEVICE_UUID_V2_BUFFER_SIZE) + 1> text{};
  get(device, text.data(), text.size() - 1);
  return text.data();
}

std::string address_of(const nvmlPciInfo_t& pci) {
  return format("{:04x}:{:02x}:{:02x}.0", pci.domain, pci.bus, pci.device);
}

class NvidiaGpu final : public Gpu {
 public:
  NvidiaGpu(nvmlDevice_t device, unsigned minor, const nvmlPciInfo_t& pci) : device_(device), minor_(minor) {
    address = address_of(pci);
    file = host_path(format("/dev/nvidia{}", minor));
    unsigned mode = 0;
    unsigned pending = 0;
    is_split_ = nvml.nvmlDeviceGetMigMode(device, &mode, &pending) == NVML_SUCCESS && mode == NVML_DEVICE_MIG_ENABLE;
    if (is_split_) {
      find_instances();
    } else {
      parts = {{.type = type_of(text_of(device, nvml.nvmlDeviceGetName)), .files = {file}}};
    }
  }

  bool is_split() const { return is_split_; }

  // Beside MIG instances, CUDA's numbers are not the host's, and links are not counted.
  void name_by_uuid() {
    if (!is_split_) parts.front().instance = text_of(device_, nvml.nvmlDeviceGetUUID);
  }

  void count_links(const Gpus& all) {
    std::vector<std::uint32_t> links(all.size());
    for (unsigned link = 0; link < NVML_NVLINK_MAX_LINKS; ++link) {
      nvmlEnableState_t state = NVML_FEATURE_DISABLED;
      nvmlPciInfo_t remote{};
      if (nvml.nvmlDeviceGetNvLinkState(device_, link, &state) != NVML_SUCCESS || state != NVML_FEATURE_ENABLED ||
          nvml.nvmlDeviceGetNvLinkRemotePciInfo_v2(device_, link, &remote) != NVML_SUCCESS) {
        continue;
      }
      const auto other = std::ranges::find_if(all, [&](const auto& gpu) { return gpu->address == address_of(remote); });
      if (other != all.end()) ++links[other - all.begin()];
    }
    if (std::ranges::max(links) > 0) parts.front().links = std::move(links);
  }

  std::optional<std::vector<GpuProcess>> processes() override {
    if (is_split_) return std::nullopt;
    std::map<unsigned, GpuProcess> by_pid;
    for (auto* get : {nvml.nvmlDeviceGetComputeRunningProcesses_v3, nvml.nvmlDeviceGetGraphicsRunningProcesses_v3}) {
      const auto running = list_of<nvmlProcessInfo_t>([&](auto* count, auto* all) { return get(device_, count, all); });
      for (const auto& one : running.value_or(std::vector<nvmlProcessInfo_t>())) {
        const bool known = one.usedGpuMemory != static_cast<unsigned long long>(NVML_VALUE_NOT_AVAILABLE);
        if (known) by_pid[one.pid].memory_bytes = one.usedGpuMemory;
      }
    }
    using Sample = nvmlProcessUtilizationSample_t;
    auto samples = list_of<Sample>([&](auto* count, auto* all) {
                     return nvml.nvmlDeviceGetProcessUtilization(device_, all, count, last_sample_);
                   }).value_or(std::vector<Sample>());
    std::ranges::sort(samples, {}, &Sample::timeStamp);
    for (const auto& sample : samples) {
      by_pid[sample.pid].percent = std::min(sample.smUtil, 100U);
      last_sample_ = sample.timeStamp;
    }
    std::vector<GpuProcess> all;
    all.reserve(by_pid.size());
    for (const auto& [pid, use] : by_pid) all.push_back({static_cast<pid_t>(pid), use.memory_bytes, use.percent});
    return all;
  }

  std::optional<Meter> meter() override {
    unsigned long long millijoules = 0;
    if (nvml.nvmlDeviceGetTotalEnergyConsumption(device_, &millijoules) != NVML_SUCCESS) return std::nullopt;
    return Meter{address, millijoules * 1000};
  }

  // Which graphics clocks there are depends on the memory's.
  std::vector<std::uint32_t> frequencies(Clock clock) override {
    const auto sorted = [](auto fill) {
      auto all = list_of<unsigned>(fill).value_or(std::vector<unsigned>());
      std::ranges::sort(all);
      return all;
    };
    auto memory =
        sorted([&](auto* count, auto* all) { return nvml.nvmlDeviceGetSupportedMemoryClocks(device_, count, all); });
    if (clock == Clock::Memory || memory.empty()) return memory;
    return sorted([&](auto* count, auto* all) {
      return nvml.nvmlDeviceGetSupportedGraphicsClocks(device_, memory_clock_.value_or(memory.back()), count, all);
    });
  }

  Result<> set_frequency(Clock clock, std::uint32_t megahertz) override {
    auto* lock = clock == Clock::Memory ? nvml.nvmlDeviceSetMemoryLockedClocks : nvml.nvmlDeviceSetGpuLockedClocks;
    if (const auto outcome = lock(device_, megahertz, megahertz); outcome != NVML_SUCCESS) {
      return fail(nvml.nvmlErrorString(outcome));
    }
    if (clock == Clock::Memory) memory_clock_ = megahertz;
    return {};
  }

  void reset_frequencies() override {
    nvml.nvmlDeviceResetGpuLockedClocks(device_);
    nvml.nvmlDeviceResetMemoryLockedClocks(device_);
  }

 private:
  // To use an instance takes its GPU's file, and the capability files of its GPU instance and compute instance.
  void find_instances() {
    const auto minors = read_text(host_path("/proc/driver/nvidia-caps/mig-minors"));
    unsigned slots = 0;
    nvml.nvmlDeviceGetMaxMigDeviceCount(device_, &slots);
    for (unsigned slot = 0; slot < slots; ++slot) {
      nvmlDevice_t instance = nullptr;
      unsigned outer = 0;
      unsigned inner = 0;
      if (nvml.nvmlDeviceGetMigDeviceHandleByIndex(device_, slot, &instance) != NVML_SUCCESS ||
          nvml.nvmlDeviceGetGpuInstanceId(instance, &outer) != NVML_SUCCESS ||
          nvml.nvmlDeviceGetComputeInstanceId(instance, &inner) != NVML_SUCCESS) {
        continue;
      }
      FoundGpu part{
          .type = profile_of(instance), .files = {file}, .instance = text_of(instance, nvml.nvmlDeviceGetUUID)};
      for (const auto& level : {std::string(), format("ci{}/", inner)}) {
        const auto minor = labelled(minors, format("gpu{}/gi{}/{}access ", minor_, outer, level));
        if (!minor.empty()) part.files.push_back(host_path(format("/dev/nvidia-caps/nvidia-cap{}", minor)));
      }
      parts.push_back(std::move(part));
    }
  }

  // "NVIDIA A100-SXM4-40GB MIG 3g.20gb" becomes "nvidia_a100_3g.20gb".
  static std::string profile_of(nvmlDevice_t instance) {
    constexpr std::string_view kMark = "_mig_";
    std::string type = type_of(text_of(instance, nvml.nvmlDeviceGetName));
    const auto mark = type.rfind(kMark);
    if (mark == std::string::npos) return type;
    return format("{}_{}", type.substr(0, std::min(mark, type.find('-'))), type.substr(mark + kMark.size()));
  }

  nvmlDevice_t device_;
  unsigned minor_;
  bool is_split_ = false;
  unsigned long long last_sample_ = 0;
  std::optional<unsigned> memory_clock_;
};

}  // namespace

Gpus open_nvml_gpus() {
  unsigned count = 0;
  if (!load_nvml(nvml, "libnvidia-ml.so.1") || nvml.nvmlInit_v2() != NVML_SUCCESS ||
      nvml.nvmlDeviceGetCount_v2(&count) != NVML_SUCCESS) {
    return {};
  }
  Gpus gpus;
  std::vector<NvidiaGpu*> own;
  for (unsigned index = 0; index < count; ++index) {
    nvmlDevice_t device = nullptr;
    unsigned minor = 0;
    nvmlPciInfo_t pci{};
    // One that has fallen off the bus is left out, which drains the node.
    if (nvml.nvmlDeviceGetHandleByIndex_v2(index, &device) != NVML_SUCCESS ||
        nvml.nvmlDeviceGetMinorNumber(device, &minor) != NVML_SUCCESS ||
        nvml.nvmlDeviceGetPciInfo_v3(device, &pci) != NVML_SUCCESS) {
      continue;
    }
    auto gpu = std::make_unique<NvidiaGpu>(device, minor, pci);
    own.push_back(gpu.get());
    gpus.push_back(std::move(gpu));
  }
  std::ranges::sort(gpus, {}, [](const auto& gpu) { return gpu->address; });
  const bool any_split = std::ranges::any_of(own, &NvidiaGpu::is_split);
  for (auto* gpu : own) any_split ? gpu->name_by_uuid() : gpu->count_links(gpus);
  return gpus;
}

}  // namespace sluice::devices
