// AMD's and Intel's GPUs, through the files of their kernel drivers.
#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "devices/gpu.h"
#include "devices/host_files.h"

namespace sluice::devices {
namespace {

constexpr std::string_view kAmd = "0x1002";
constexpr std::string_view kIntel = "0x8086";
constexpr std::string_view kRenderPrefix = "renderD";

class DrmGpu : public Gpu {
 public:
  // `node` is its folder in /sys/class/drm.
  DrmGpu(const std::string& node, Detector detector, std::string_view vendor) : folder_(node + "/device") {
    address = labelled(read_text(folder_ + "/uevent"), "PCI_SLOT_NAME=");
    file = host_path(format("/dev/dri/{}", file_name_of(node)));
    auto type = type_of(read_text(folder_ + "/product_name"));
    if (type.empty())
      type = format("{}_{}", vendor, split_once(read_text(folder_ + "/device"), 'x').after.value_or(""));
    parts = {{.detector = detector, .type = std::move(type), .files = {file}}};
    for (const auto& card : entries_of(folder_ + "/drm", "card")) {
      parts.front().files.push_back(host_path(format("/dev/dri/{}", file_name_of(card))));
    }
  }

  std::optional<Meter> meter() override {
    for (const auto& sensors : entries_of(folder_ + "/hwmon", "hwmon")) {
      if (const auto energy = read_number(sensors + "/energy1_input")) return Meter{address, *energy};
      for (const char* name : {"/power1_average", "/power1_input"}) {
        if (const auto power = read_number(sensors + name)) return Meter{.name = address, .microwatts = power};
      }
    }
    return std::nullopt;
  }

 protected:
  std::string setting(std::string_view name) const { return resolve_path(folder_, name); }

 private:
  std::string folder_;
};

class AmdGpu final : public DrmGpu {
 public:
  explicit AmdGpu(const std::string& node) : DrmGpu(node, Detector::Rsmi, "amd") {
    const auto minor = file_name_of(node).substr(kRenderPrefix.size());
    for (const auto& agent : entries_of(host_path("/sys/class/kfd/kfd/topology/nodes"), "")) {
      if (labelled(read_text(agent + "/properties"), "drm_render_minor ") == minor) id_ = read_text(agent + "/gpu_id");
    }
  }

  // The driver tells only how busy the whole GPU is, so the processes with memory on it share that evenly.
  std::optional<std::vector<GpuProcess>> processes() override {
    if (id_.empty()) return std::nullopt;
    std::vector<GpuProcess> all;
    for (const auto& folder : entries_of(host_path("/sys/class/kfd/kfd/proc"), "")) {
      const auto bytes = read_number(format("{}/vram_{}", folder, id_)).value_or(0);
      if (bytes != 0) all.push_back({parse_number<pid_t>(file_name_of(folder)).value_or(0), bytes});
    }
    const auto busy = read_number(setting("gpu_busy_percent")).value_or(0);
    for (auto& process : all) process.percent = busy / all.size();
    return all;
  }

  std::vector<std::uint32_t> frequencies(Clock clock) override {
    std::vector<std::uint32_t> all;
    for (const auto& [megahertz, level] : levels(clock)) all.push_back(megahertz);
    return all;
  }

  Result<> set_frequency(Clock clock, std::uint32_t megahertz) override {
    const auto all = levels(clock);
    const auto chosen = std::ranges::find(all, megahertz, &Level::first);
    if (chosen == all.end()) return fail(ErrorCode::NotSupported);
    SLUICE_TRY(write_setting(setting(kMode), "manual"));
    return write_setting(table_of(clock), std::to_string(chosen->second));
  }

  void reset_frequencies() override { std::ignore = write_setting(setting(kMode), "auto"); }

 private:
  using Level = std::pair<std::uint32_t, std::uint32_t>;  // Megahertz, and the driver's number.
  static constexpr std::string_view kMode = "power_dpm_force_performance_level";

  std::string table_of(Clock clock) const { return setting(clock == Clock::Memory ? "pp_dpm_mclk" : "pp_dpm_sclk"); }

  // From lines such as "1: 800Mhz *".
  std::vector<Level> levels(Clock clock) const {
    std::vector<Level> all;
    const auto text = read_text(table_of(clock));
    for (const auto line : split(text, "\n")) {
      const auto words = split(line, ": Mm");
      const auto level = words.size() < 2 ? std::nullopt : parse_number<std::uint32_t>(words[0]);
      if (level) all.emplace_back(parse_number<std::uint32_t>(words[1]).value_or(0), *level);
    }
    std::ranges::sort(all);
    return all;
  }

  std::string id_;  // As the compute driver knows it.
};

}  // namespace

Gpus open_drm_gpus() {
  Gpus gpus;
  for (const auto& node : entries_of(host_path("/sys/class/drm"), kRenderPrefix)) {
    const auto vendor = read_text(node + "/device/vendor");
    if (vendor == kAmd) gpus.push_back(std::make_unique<AmdGpu>(node));
    if (vendor == kIntel) gpus.push_back(std::make_unique<DrmGpu>(node, Detector::OneApi, "intel"));
  }
  return gpus;
}

}  // namespace sluice::devices
