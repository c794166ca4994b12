#include "base/footprint.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <span>

namespace sluice {

void unmap_start_up_pages() {
  ::dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* /*context*/) {
        const std::uintptr_t page = ::getpagesize();
        for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
          // Whole pages only, since a neighbour may have been written to.
          const auto start = object->dlpi_addr + segment.p_vaddr;
          const auto first = (start + page - 1) / page * page;
          const auto end = (start + segment.p_filesz) / page * page;
          // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
          if (first < end) ::madvise(reinterpret_cast<void*>(first), end - first, MADV_DONTNEED);
        }
        return 0;
      },
      nullptr);
}

}  // namespace sluice
