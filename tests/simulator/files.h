// Simulated files and descriptors. While a simulated process runs, libc's calls reach these and no real file.
#pragma once

#include <memory>
#include <string>

#include "base/file.h"
#include "network.h"

namespace sluice::proof {

struct File {
  std::string bytes;
  bool is_synced = false;
  std::shared_ptr<File> replaced;    // What had the name before, until this is synced.
  std::weak_ptr<Listener> listener;  // Of a socket.
};

// One of the three is set.
struct Descriptor {
  std::shared_ptr<File> file;
  std::shared_ptr<Listener> listener;
  EndPtr end;
  std::size_t position = 0;
};

UniqueFd add_descriptor(Descriptor descriptor);
Descriptor& descriptor_of(int fd);

// Each file that was not synced may go, be as it was before its last replacement, lose its end, or have zeros there.
void lose_unsynced_writes(Machine& machine);

}  // namespace sluice::proof
