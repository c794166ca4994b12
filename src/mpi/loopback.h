// PMIx clients connect only by TCP, and libpmix believes what they say about their user. So we ask the kernel.
#pragma once

#include <cstdint>

#include "base/file.h"
#include "base/ids.h"

namespace sluice::mpi {

struct LoopbackListener {
  UniqueFd socket;  // Never blocks.
  std::uint16_t port = 0;
};

// On a free port of 127.0.0.1.
Result<LoopbackListener> listen_on_loopback();

// Who opened the other end of an accepted connection. Fails with Unreachable if it has been closed.
Result<UserId> peer_user(int connection);

}  // namespace sluice::mpi
