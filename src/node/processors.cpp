#include "node/processors.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <hwloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/file.h"
#include "base/text.h"

namespace sluice::node {
namespace {

constexpr const char* kLibrary = "libhwloc.so.15";

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define HWLOC(function) reinterpret_cast<decltype(&hwloc_##function)>(::dlsym(library, "hwloc_" #function))

std::uint32_t index_of_ancestor(const hwloc_obj* object, hwloc_obj_type_t type, std::uint32_t otherwise) {
  while (object != nullptr && object->type != type) object = object->parent;
  return object != nullptr ? object->logical_index : otherwise;
}

bool write_processors(int fd) {
  // Its plug-ins are slow to load, and probe GPUs and X displays.
  ::setenv("HWLOC_PLUGINS_PATH", "", 1);
  void* library = ::dlopen(kLibrary, RTLD_LAZY);
  hwloc_topology_t topology = nullptr;
  if (library == nullptr || HWLOC(topology_init)(&topology) != 0) return false;
  HWLOC(topology_set_cache_types_filter)(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
  if (HWLOC(topology_load)(topology) != 0) return false;
  const int depth = HWLOC(get_type_depth)(topology, HWLOC_OBJ_PU);
  std::vector<Processor> found;
  for (auto* thread = HWLOC(get_obj_by_depth)(topology, depth, 0); thread != nullptr; thread = thread->next_cousin) {
    found.push_back({index_of_ancestor(thread, HWLOC_OBJ_PACKAGE, 0),
                     index_of_ancestor(thread, HWLOC_OBJ_CORE, thread->logical_index), thread->os_index,
                     static_cast<std::uint32_t>(std::max(HWLOC(bitmap_first)(thread->nodeset), 0))});
  }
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
  if (!bytes || bytes->empty()) return fail(format("{} is missing, or cannot describe this host", kLibrary));
  std::vector<Processor> found(bytes->size() / sizeof(Processor));
  std::memcpy(found.data(), bytes->data(), found.size() * sizeof(Processor));
  return found;
}

}  // namespace sluice::node
