#include "node/hardware.h"

#include <sched.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "base/file.h"
#include "base/index_set.h"
#include "base/text.h"

namespace sluice::node {
namespace {

constexpr std::uint32_t kMaxCpus = 8192;
constexpr int kBytesToMegabytes = 20;

void set_shape(Hardware& hardware, const std::vector<Processor>& cpus) {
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

Result<std::vector<Processor>> usable_processors() {
  auto cpus = find_processors();
  if (!cpus) return cpus;
  std::vector<cpu_set_t> allowed(kMaxCpus / CPU_SETSIZE);
  const std::size_t bytes = allowed.size() * sizeof(cpu_set_t);
  if (::sched_getaffinity(0, bytes, allowed.data()) != 0) return fail_errno("sched_getaffinity");
  std::erase_if(*cpus, [&](const Processor& cpu) { return !CPU_ISSET_S(cpu.number, bytes, allowed.data()); });
  if (cpus->empty()) return fail("hwloc found none of the CPUs that this process may use");
  // Only a hybrid processor has this file. Its efficiency cores are left out, as long as any other is left.
  const auto efficient = IndexSet::parse(trim(read_file("/sys/devices/cpu_atom/cpus").value_or("")), kMaxCpus);
  const auto is_efficient = [&](const Processor& cpu) { return efficient && efficient->contains(cpu.number); };
  if (!std::ranges::all_of(*cpus, is_efficient)) std::erase_if(*cpus, is_efficient);
  return cpus;
}

Hardware describe_hardware(const std::vector<Processor>& processors) {
  Hardware hardware;
  set_shape(hardware, processors);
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
