// Packets that carry a descriptor, on a Unix socket of type SOCK_SEQPACKET or SOCK_DGRAM. On failure errno has the
// cause.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"

namespace sluice::wire {

struct Parcel {
  std::string bytes;
  UniqueFd descriptor;  // Unset if none came, or this process may open no more.
};

// `bytes` must not be empty. `flags` are those of send() and recv().
bool send_parcel(int socket, std::string_view bytes, int descriptor, int flags = 0);
std::optional<Parcel> receive_parcel(int socket, int flags = 0);

}  // namespace sluice::wire
