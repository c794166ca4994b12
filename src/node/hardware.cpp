#include "node/hardware.h"

#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "base/file.h"
#include "base/text.h"

namespace sluice::node {
namespace {

constexpr int kBytesToMegabytes = 20;

CpuShape shape_in(CpuView view, const std::vector<Processor>& all) {
  const auto cpus = seen_in(view, all);
  std::map<std::uint32_t, std::uint32_t> threads_of_socket;
  std::map<std::uint32_t, std::uint32_t> threads_of_core;
  for (const Processor& cpu : cpus) {
    ++threads_of_socket[cpu.socket];
    ++threads_of_core[cpu.core];
  }
  const auto alike = [&](const auto& groups) {
    return std::ranges::all_of(groups, [&](const auto& group) { return group.second * groups.size() == cpus.size(); });
  };
  // A cpuset can leave sockets or cores unequal; then a flatter shape still counts each CPU once.
  CpuShape shape{view};
  shape.sockets = alike(threads_of_socket) ? threads_of_socket.size() : 1;
  shape.threads_per_core = alike(threads_of_core) ? cpus.size() / threads_of_core.size() : 1;
  shape.cores_per_socket = cpus.size() / shape.sockets / shape.threads_per_core;
  return shape;
}

std::vector<CpuShape> shapes_of(const std::vector<Processor>& cpus) {
  std::vector shapes{shape_in({}, cpus)};
  for (const auto socket : {SocketKind::Package, SocketKind::L3Cache, SocketKind::NumaNode}) {
    for (const bool efficiency_cores : {false, true}) {
      const CpuShape shape = shape_in({socket, efficiency_cores}, cpus);
      CpuShape usual = shapes.front();
      usual.view = shape.view;
      if (shape != usual) shapes.push_back(shape);
    }
  }
  return shapes;
}

struct sysinfo system_figures() {
  struct sysinfo figures{};
  ::sysinfo(&figures);
  return figures;
}

}  // namespace

Hardware describe_hardware(const std::vector<Processor>& processors, std::vector<FoundGpu> gpus) {
  const auto devices = std::make_shared<const HostDevices>(shapes_of(processors), std::move(gpus));
  Hardware hardware{.devices = devices};
  apply_view(hardware, {});
  if (devices->shapes.size() == 1 && devices->gpus.empty()) hardware.devices.reset();
  const auto figures = system_figures();
  hardware.memory = (std::uint64_t{figures.totalram} * figures.mem_unit) >> kBytesToMegabytes;
  hardware.boot_time = std::time(nullptr) - figures.uptime;
  if (struct statvfs disk{}; ::statvfs("/tmp", &disk) == 0) {
    hardware.tmp_disk = (std::uint64_t{disk.f_blocks} * disk.f_frsize) >> kBytesToMegabytes;
  }
  if (utsname system{}; ::uname(&system) == 0) {
    hardware.architecture = system.machine;
    hardware.operating_system = format("{} {} {}", +system.sysname, +system.release, +system.version);
  }
  return hardware;
}

NodeHealth measure_health() {
  const auto figures = system_figures();
  return {.load_hundredths = static_cast<std::uint32_t>((figures.loads[0] * 100) >> SI_LOAD_SHIFT),
          .free_memory = (std::uint64_t{figures.freeram} * figures.mem_unit) >> kBytesToMegabytes};
}

std::string boot_id() { return std::string(trim(read_file("/proc/sys/kernel/random/boot_id").value_or(""))); }

}  // namespace sluice::node
