#include "devices/energy.h"

#include <sys/file.h>

#include <algorithm>
#include <map>
#include <vector>

#include "base/poller.h"
#include "base/text.h"
#include "devices/gpu.h"
#include "devices/host_files.h"

namespace sluice::devices {
namespace {

struct Count {
  std::uint64_t total = 0;
  std::uint64_t last = 0;  // The meter's counter, or for one of power, the time.
};

// Packages and their memory. The other zones are parts of a package, or contain them.
std::vector<Meter> rapl_meters() {
  std::vector<Meter> meters;
  for (const auto& zone : entries_of(host_path("/sys/class/powercap"), "intel-rapl:")) {
    const auto name = read_text(zone + "/name");
    const auto energy = read_number(zone + "/energy_uj");
    if (!energy || (!name.starts_with("package") && name != "dram")) continue;
    meters.push_back(
        {std::string(file_name_of(zone)), *energy, read_number(zone + "/max_energy_range_uj").value_or(0)});
  }
  return meters;
}

std::uint64_t advance(std::map<std::string, Count>& counts, const Meter& meter) {
  const std::uint64_t now = meter.microwatts ? now_ms() : meter.microjoules;
  auto& [total, last] = counts.try_emplace(meter.name, Count{0, now}).first->second;
  if (meter.microwatts) {
    if (now > last) total += (now - last) * *meter.microwatts / 1000;
  } else {
    total += now >= last ? now - last : now + (meter.range > last ? meter.range - last : 0);
  }
  last = now;
  return total;
}

}  // namespace

Result<std::uint64_t> read_energy(EnergySource source, const std::string& spool_folder,
                                  std::span<const std::string> gpus) {
  std::vector<Gpu*> chosen;
  if (source == EnergySource::Gpu) {
    for (const auto& gpu : host_gpus()) {
      if (gpus.empty() || std::ranges::count(gpus, gpu->file) != 0) chosen.push_back(gpu.get());
    }
  }
  const auto path = resolve_path(spool_folder, "energy");
  // Meters are read under it too, or an older reading could follow a newer, and look like a wrap.
  const auto lock = open_locked(path + ".lock", LOCK_EX);
  if (!lock) return fail(lock.error());
  auto meters = source == EnergySource::Rapl ? rapl_meters() : std::vector<Meter>();
  for (Gpu* gpu : chosen) {
    if (auto meter = gpu->meter()) meters.push_back(std::move(*meter));
  }
  if (meters.empty()) {
    return fail(source == EnergySource::Rapl ? "no RAPL counter in /sys/class/powercap can be read"
                                             : "no GPU tells its energy");
  }

  std::map<std::string, Count> counts;
  std::string text = read_text(path);
  for (const auto line : split(text, "\n")) {
    const auto words = split(line, " ");
    const auto number = [&](std::size_t word) { return parse_number<std::uint64_t>(words[word]).value_or(0); };
    if (words.size() == 3) counts[std::string(words[0])] = {number(1), number(2)};
  }
  std::uint64_t sum = 0;
  for (const auto& meter : meters) sum += advance(counts, meter);
  text.clear();
  for (const auto& [name, count] : counts) text += format("{} {} {}\n", name, count.total, count.last);
  SLUICE_TRY(replace_file(path, text, 0600, Durability::ProcessCrash));
  return sum;
}

}  // namespace sluice::devices
