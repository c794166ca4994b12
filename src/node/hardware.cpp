#include "node/hardware.h"

#include <sched.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "base/file.h"
#include "base/folder.h"
#include "base/index_set.h"
#include "base/text.h"

namespace sluice::node {
namespace {

constexpr std::uint32_t kMaxCpus = 8192;
constexpr int kBytesToMegabytes = 20;

struct Cpu {
  std::uint32_t socket = 0;
  std::uint32_t core = 0;  // Its lowest thread: unlike core_id, that is unique in a socket of several dies.
  std::uint32_t number = 0;
  auto operator<=>(const Cpu&) const = default;
};

// The number that a sysfs file starts with.
std::uint32_t topology_number(std::uint32_t cpu, std::string_view file, std::uint32_t otherwise) {
  const auto text = read_file(format("/sys/devices/system/cpu/cpu{}/topology/{}", cpu, file)).value_or("");
  return parse_number<std::uint32_t>(text.substr(0, text.find_first_of(",-\n"))).value_or(otherwise);
}

std::vector<Cpu> usable_cpus() {
  std::vector<cpu_set_t> allowed(kMaxCpus / CPU_SETSIZE);
  const std::size_t bytes = allowed.size() * sizeof(cpu_set_t);
  if (::sched_getaffinity(0, bytes, allowed.data()) != 0) return {Cpu{}};
  // Only a hybrid processor has this file. Its efficiency cores are left out, as long as any other is left.
  const auto efficient = IndexSet::parse(trim(read_file("/sys/devices/cpu_atom/cpus").value_or("")), kMaxCpus);
  std::vector<Cpu> cpus;
  for (std::uint32_t cpu = 0; cpu < kMaxCpus; ++cpu) {
    if (!CPU_ISSET_S(cpu, bytes, allowed.data())) continue;
    cpus.push_back(
        {topology_number(cpu, "physical_package_id", 0), topology_number(cpu, "thread_siblings_list", cpu), cpu});
  }
  const auto is_efficient = [&](const Cpu& cpu) { return efficient && efficient->contains(cpu.number); };
  if (!std::ranges::all_of(cpus, is_efficient)) std::erase_if(cpus, is_efficient);
  std::ranges::sort(cpus);
  return cpus;
}

void set_shape(Hardware& hardware, const std::vector<Cpu>& cpus) {
  std::map<std::uint32_t, std::uint32_t> threads_of_socket;
  std::map<std::uint32_t, std::uint32_t> threads_of_core;
  for (const Cpu& cpu : cpus) {
    ++threads_of_socket[cpu.socket];
    ++threads_of_core[cpu.core];
  }
  const auto alike = [&](const auto& groups) {
    return std::ranges::all_of(groups, [&](const auto& group) { return group.second * groups.size() == cpus.size(); });
  };
  // A cpuset can leave sockets or cores unequal; then a flatter shape still counts each CPU once.
  hardware.sockets = alike(threads_of_socket) ? threads_of_socket.size() : 1;
  hardware.threads_per_core = alike(threads_of_core) ? cpus.size() / threads_of_core.size() : 1;
  hardware.cores_per_socket = cpus.size() / hardware.sockets / hardware.threads_per_core;
}

struct sysinfo system_figures() {
  struct sysinfo figures{};
  ::sysinfo(&figures);
  return figures;
}

}  // namespace

Hardware detect_hardware() {
  Hardware hardware;
  set_shape(hardware, usable_cpus());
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

std::vector<std::uint32_t> cpus_in_layout_order() {
  std::vector<std::uint32_t> numbers;
  for (const Cpu& cpu : usable_cpus()) numbers.push_back(cpu.number);
  return numbers;
}

std::uint32_t numa_node_of(std::uint32_t cpu) {
  constexpr std::string_view kPrefix = "node";
  for (const std::string& name : list_folder(format("/sys/devices/system/cpu/cpu{}", cpu))) {
    if (name.starts_with(kPrefix)) return parse_number<std::uint32_t>(name.substr(kPrefix.size())).value_or(0);
  }
  return 0;
}

}  // namespace sluice::node
