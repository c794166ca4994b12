#include "devices/gpu.h"

#include <algorithm>
#include <cctype>
#include <iterator>

#include "base/text.h"
#include "devices/host_files.h"
#include "node/hardware.h"

namespace sluice::devices {
namespace {

// What the driver tells without its library.
Gpus open_listed_gpus() {
  Gpus gpus;
  auto folders = entries_of(host_path("/proc/driver/nvidia/gpus"), "");
  std::ranges::sort(folders);
  for (const auto& folder : folders) {
    const auto text = read_text(folder + "/information");
    const auto minor = parse_number<std::uint32_t>(labelled(text, "Device Minor:"));
    if (!minor) continue;
    auto& gpu = *gpus.emplace_back(std::make_unique<Gpu>());
    gpu.address = file_name_of(folder);
    gpu.file = host_path(format("/dev/nvidia{}", *minor));
    gpu.parts = {{.detector = Detector::Nvidia, .type = type_of(labelled(text, "Model:")), .files = {gpu.file}}};
  }
  return gpus;
}

Gpus open_all() {
  Gpus gpus = open_nvml_gpus();
  const auto is_split = [](const auto& gpu) { return gpu->parts.size() != 1 || !gpu->parts.front().instance.empty(); };
  if (gpus.empty() || std::ranges::any_of(gpus, is_split))
    std::ranges::move(open_listed_gpus(), std::back_inserter(gpus));
  std::ranges::move(open_drm_gpus(), std::back_inserter(gpus));
  return gpus;
}

IndexSet threads_among(const std::vector<node::Processor>& cpus, const IndexSet& numbers) {
  IndexSet threads;
  for (std::uint32_t index = 0; index < cpus.size(); ++index) {
    if (numbers.contains(cpus[index].number)) threads.push_back(index);
  }
  return threads;
}

}  // namespace

std::string type_of(std::string_view product) {
  std::string type = to_lower(trim(product));
  // The others would break a list of Gres.
  const auto is_odd = [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-' && letter != '.'; };
  std::ranges::replace_if(type, is_odd, '_');
  return type;
}

const Gpus& host_gpus() {
  static const Gpus gpus = open_all();
  return gpus;
}

Gpu* find_gpu(std::string_view file) {
  const auto found = std::ranges::find_if(host_gpus(), [&](const auto& gpu) { return gpu->file == file; });
  return found != host_gpus().end() ? found->get() : nullptr;
}

Result<Hardware> survey_host() {
  const auto cpus = node::find_processors();
  if (!cpus) return fail(cpus.error());
  std::vector<FoundGpu> found;
  for (const auto& gpu : host_gpus()) {
    const auto list = read_text(host_path(format("/sys/bus/pci/devices/{}/local_cpulist", gpu->address)));
    const auto numbers = IndexSet::parse(list, node::kMaxCpus).value_or(IndexSet{});
    for (FoundGpu part : gpu->parts) {
      part.near = threads_among(node::seen_in({}, *cpus), numbers);
      part.near_of_all = threads_among(*cpus, numbers);
      found.push_back(std::move(part));
    }
  }
  std::ranges::stable_sort(found, {}, &FoundGpu::detector);
  return node::describe_hardware(*cpus, std::move(found));
}

}  // namespace sluice::devices
