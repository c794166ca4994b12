#include "node/processors.h"

#include <fcntl.h>
#include <hwloc.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <map>
#include <span>

#include "base/file.h"
#include "base/index_set.h"
#include "base/shared_library.h"
#include "base/text.h"

namespace sluice::node {
namespace {

constexpr const char* kLibrary = "libhwloc.so.15";

#define HWLOC_FUNCTIONS(each)                                                                                       \
  each(hwloc_topology_init) each(hwloc_topology_load) each(hwloc_topology_is_thissystem) each(hwloc_get_type_depth) \
      each(hwloc_get_obj_by_depth) each(hwloc_bitmap_first) each(hwloc_cpukinds_get_by_cpuset)                      \
          each(hwloc_cpukinds_get_info)

struct Hwloc {
  HWLOC_FUNCTIONS(SLUICE_FUNCTION_MEMBER)
};
SLUICE_LIBRARY_LOADER(load_hwloc, Hwloc, HWLOC_FUNCTIONS)

// Numbers the ancestors of one kind in the order in which they are met.
class Groups {
 public:
  template <class IsOfKind>
  std::uint32_t of(const hwloc_obj* object, IsOfKind is_of_kind) {
    // A processor without such a level has its package for it.
    const hwloc_obj* package = nullptr;
    for (; object != nullptr && !is_of_kind(*object); object = object->parent) {
      if (object->type == HWLOC_OBJ_PACKAGE) package = object;
    }
    return numbers_.try_emplace(object != nullptr ? object : package, numbers_.size()).first->second;
  }

 private:
  std::map<const hwloc_obj*, std::uint32_t> numbers_;
};

// Performance cores may be of several kinds, by their top frequencies, so only the type of core counts.
bool is_efficient(const Hwloc& hwloc, hwloc_topology_t topology, const hwloc_obj& thread) {
  const int kind = hwloc.hwloc_cpukinds_get_by_cpuset(topology, thread.cpuset, 0);
  unsigned count = 0;
  hwloc_info_s* infos = nullptr;
  if (kind < 0 || hwloc.hwloc_cpukinds_get_info(topology, kind, nullptr, nullptr, &count, &infos, 0) != 0) return false;
  return std::ranges::any_of(std::span(infos, count), [](const hwloc_info_s& info) {
    return std::string_view(info.name) == "CoreType" && std::string_view(info.value) != "IntelCore";
  });
}

// In a narrow cpuset hwloc cannot ask each core for its type, but the kernel still lists them.
void ask_the_kernel(std::vector<Processor>& found) {
  std::vector<cpu_set_t> allowed(kMaxCpus / CPU_SETSIZE);
  const std::size_t bytes = allowed.size() * sizeof(cpu_set_t);
  if (::sched_getaffinity(::getppid(), bytes, allowed.data()) == 0) {
    std::erase_if(found, [&](const Processor& cpu) { return !CPU_ISSET_S(cpu.number, bytes, allowed.data()); });
  }
  const auto atoms = IndexSet::parse(trim(read_file("/sys/devices/cpu_atom/cpus").value_or("")), kMaxCpus);
  for (auto& cpu : found) cpu.efficient = cpu.efficient || (atoms && atoms->contains(cpu.number));
}

bool write_processors(int fd) {
  // Its plug-ins are slow to load, and probe GPUs and X displays.
  ::setenv("HWLOC_PLUGINS_PATH", "", 1);
  Hwloc hwloc;
  hwloc_topology_t topology = nullptr;
  if (!load_hwloc(hwloc, kLibrary) || hwloc.hwloc_topology_init(&topology) != 0 ||
      hwloc.hwloc_topology_load(topology) != 0) {
    return false;
  }
  const auto of_type = [](hwloc_obj_type_t type) { return [type](const hwloc_obj& one) { return one.type == type; }; };
  Groups packages;
  Groups caches;
  Groups domains;
  std::vector<Processor> found;
  const int depth = hwloc.hwloc_get_type_depth(topology, HWLOC_OBJ_PU);
  for (auto* thread = hwloc.hwloc_get_obj_by_depth(topology, depth, 0); thread != nullptr;
       thread = thread->next_cousin) {
    const bool has_core = thread->parent->type == HWLOC_OBJ_CORE;
    found.push_back({.socket = packages.of(thread, of_type(HWLOC_OBJ_PACKAGE)),
                     .core = (has_core ? thread->parent : thread)->logical_index,
                     .number = thread->os_index,
                     .numa_node = static_cast<std::uint32_t>(std::max(hwloc.hwloc_bitmap_first(thread->nodeset), 0)),
                     .cache = caches.of(thread, of_type(HWLOC_OBJ_L3CACHE)),
                     .domain = domains.of(thread, [](const hwloc_obj& one) { return one.memory_arity > 0; }),
                     .efficient = is_efficient(hwloc, topology, *thread)});
  }
  if (hwloc.hwloc_topology_is_thissystem(topology) != 0) ask_the_kernel(found);
  return write_all(fd, {reinterpret_cast<const char*>(found.data()), found.size() * sizeof(Processor)}).has_value();
}

}  // namespace

Result<std::vector<Processor>> find_processors() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("pipe");
  const UniqueFd from_child(ends[0]);
  const pid_t child = ::fork();
  if (child == 0) ::_exit(write_processors(ends[1]) ? 0 : 1);
  ::close(ends[1]);
  if (child < 0) return fail_errno("fork");
  const auto bytes = read_all(from_child.get());
  TEMP_FAILURE_RETRY(::waitpid(child, nullptr, 0));
  if (!bytes || bytes->empty())
    return fail(format("{} is missing, or finds no CPU that this process may use", kLibrary));
  std::vector<Processor> found(bytes->size() / sizeof(Processor));
  std::memcpy(found.data(), bytes->data(), found.size() * sizeof(Processor));
  return found;
}

std::vector<Processor> seen_in(CpuView view, std::vector<Processor> all) {
  // With nothing but efficiency cores, they are all that the node has.
  if (!view.efficiency_cores && !std::ranges::all_of(all, &Processor::efficient)) {
    std::erase_if(all, [](const Processor& cpu) { return cpu.efficient; });
  }
  for (auto& cpu : all) {
    if (view.socket != SocketKind::Package) cpu.socket = view.socket == SocketKind::L3Cache ? cpu.cache : cpu.domain;
  }
  return all;
}

}  // namespace sluice::node
