// A stand-in for libnvidia-ml.so.1. GPU N is the folder $SLUICE_HOST_ROOT/nvml/N, with these files:
//   name, minor, bus, millijoules
//   links       the bus of the far end of each link
//   mig         "PROFILE GPU_INSTANCE" for each instance; absent unless MIG is on
//   processes   "PID MEGABYTES PERCENT" for each
//   graphics, memory   the clocks that are locked, or empty
// Each call of nvmlInit_v2 adds a line to nvml/opened. With -DREAL_HEADER it is built against NVIDIA's own nvml.h.
#ifdef REAL_HEADER
#include <nvml.h>
#else
#include "devices/nvml.h"
#endif

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

struct nvmlDevice_st {  // NOLINT(readability-identifier-naming)
  unsigned gpu = 0;
  int instance = -1;
};

namespace {

constexpr unsigned kMaxInstances = 7;

std::string root() {
  const char* folder = std::getenv("SLUICE_HOST_ROOT");
  return std::string(folder != nullptr ? folder : "/nonexistent") + "/nvml/";
}

std::string path(unsigned gpu, const std::string& file) { return root() + std::to_string(gpu) + "/" + file; }
bool has(unsigned gpu, const std::string& file) { return ::access(path(gpu, file).c_str(), F_OK) == 0; }

template <class T>
std::vector<T> words(nvmlDevice_t device, const std::string& file) {
  std::ifstream in(path(device->gpu, file));
  return {std::istream_iterator<T>(in), {}};
}

template <class T>
nvmlReturn_t word(nvmlDevice_t device, const std::string& file, std::size_t index, T* out) {
  const auto all = words<T>(device, file);
  if (index >= all.size()) return NVML_ERROR_NOT_SUPPORTED;
  *out = all[index];
  return NVML_SUCCESS;
}

nvmlReturn_t handle(unsigned gpu, int instance, nvmlDevice_t* out) {
  static std::deque<nvmlDevice_st> handles;
  *out = &handles.emplace_back(gpu, instance);
  return NVML_SUCCESS;
}

nvmlReturn_t text(const std::string& value, char* out, unsigned length) {
  if (value.size() >= length) return NVML_ERROR_INSUFFICIENT_SIZE;
  std::snprintf(out, length, "%s", value.c_str());
  return NVML_SUCCESS;
}

template <class T>
nvmlReturn_t list(const std::vector<T>& all, unsigned* count, T* out) {
  const bool fits = all.size() <= *count;
  *count = all.size();
  if (fits) std::ranges::copy(all, out);
  return fits ? NVML_SUCCESS : NVML_ERROR_INSUFFICIENT_SIZE;
}

nvmlReturn_t lock(nvmlDevice_t device, const std::string& clock, const std::string& value) {
  std::ofstream(path(device->gpu, clock)) << value;
  return NVML_SUCCESS;
}

std::string range(unsigned least, unsigned most) { return std::to_string(least) + "-" + std::to_string(most) + "\n"; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
nvmlReturn_t nvmlInit_v2() {
  std::ofstream(root() + "opened", std::ios::app) << "opened\n";
  return NVML_SUCCESS;
}

const char* nvmlErrorString(nvmlReturn_t /*result*/) { return "Not Supported"; }

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) {
  for (*count = 0; has(*count, "name");) ++*count;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) { return handle(index, -1, device); }

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char* name, unsigned length) {
  std::string value;
  std::getline(std::ifstream(path(device->gpu, "name")), value);
  if (device->instance >= 0) value += " MIG " + words<std::string>(device, "mig").at(2UL * device->instance);
  return text(value, name, length);
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned length) {
  const auto gpu = std::to_string(device->gpu);
  return text(device->instance < 0 ? "GPU-" + gpu : "MIG-" + gpu + "-" + std::to_string(device->instance), uuid,
              length);
}

nvmlReturn_t nvmlDeviceGetMinorNumber(nvmlDevice_t device, unsigned* minor) { return word(device, "minor", 0, minor); }

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t* pci) {
  *pci = {};
  return word(device, "bus", 0, &pci->bus);
}

nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned link, nvmlEnableState_t* state) {
  *state = link < words<unsigned>(device, "links").size() ? NVML_FEATURE_ENABLED : NVML_FEATURE_DISABLED;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetNvLinkRemotePciInfo_v2(nvmlDevice_t device, unsigned link, nvmlPciInfo_t* pci) {
  *pci = {};
  return word(device, "links", link, &pci->bus);
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned* current, unsigned* pending) {
  *current = *pending = has(device->gpu, "mig") ? NVML_DEVICE_MIG_ENABLE : 0;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t /*device*/, unsigned* count) {
  *count = kMaxInstances;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned index, nvmlDevice_t* instance) {
  if (2UL * index >= words<std::string>(device, "mig").size()) return NVML_ERROR_NOT_FOUND;
  return handle(device->gpu, static_cast<int>(index), instance);
}

nvmlReturn_t nvmlDeviceGetGpuInstanceId(nvmlDevice_t device, unsigned* id) {
  *id = std::stoul(words<std::string>(device, "mig").at(2UL * device->instance + 1));
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeInstanceId(nvmlDevice_t /*device*/, unsigned* id) {
  *id = 0;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned* count, nvmlProcessInfo_t* out) {
  const auto numbers = words<unsigned>(device, "processes");
  std::vector<nvmlProcessInfo_t> all;
  for (std::size_t at = 0; at + 2 < numbers.size(); at += 3) all.push_back({numbers[at], 1048576ULL * numbers[at + 1]});
  return list(all, count, out);
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v3(nvmlDevice_t /*device*/, unsigned* count,
                                                      nvmlProcessInfo_t* out) {
  return list({}, count, out);
}

nvmlReturn_t nvmlDeviceGetProcessUtilization(nvmlDevice_t device, nvmlProcessUtilizationSample_t* out, unsigned* count,
                                             unsigned long long since) {
  const auto numbers = words<unsigned>(device, "processes");
  std::vector<nvmlProcessUtilizationSample_t> all;
  for (std::size_t at = 0; at + 2 < numbers.size(); at += 3)
    all.push_back({numbers[at], since + 1, numbers[at + 2], 1, 2, 3});
  return all.empty() ? NVML_ERROR_NOT_FOUND : list(all, count, out);
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long* millijoules) {
  return word(device, "millijoules", 0, millijoules);
}

nvmlReturn_t nvmlDeviceGetSupportedMemoryClocks(nvmlDevice_t /*device*/, unsigned* count, unsigned* megahertz) {
  return list({1593, 810}, count, megahertz);
}

// As many as a real GPU has, and highest first.
nvmlReturn_t nvmlDeviceGetSupportedGraphicsClocks(nvmlDevice_t /*device*/, unsigned memory, unsigned* count,
                                                  unsigned* megahertz) {
  std::vector<unsigned> all;
  for (unsigned clock = memory == 810 ? 705 : 1410; clock >= 210; clock -= 15) all.push_back(clock);
  return list(all, count, megahertz);
}

nvmlReturn_t nvmlDeviceSetGpuLockedClocks(nvmlDevice_t device, unsigned least, unsigned most) {
  return lock(device, "graphics", range(least, most));
}

nvmlReturn_t nvmlDeviceSetMemoryLockedClocks(nvmlDevice_t device, unsigned least, unsigned most) {
  return lock(device, "memory", range(least, most));
}

nvmlReturn_t nvmlDeviceResetGpuLockedClocks(nvmlDevice_t device) { return lock(device, "graphics", ""); }
nvmlReturn_t nvmlDeviceResetMemoryLockedClocks(nvmlDevice_t device) { return lock(device, "memory", ""); }
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
