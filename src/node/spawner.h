// The daemon's handle on the small program that forks for it.
#pragma once

#include <sys/types.h>

#include <cstdint>

#include "base/file.h"
#include "net/loop.h"
#include "node/node_daemon.h"
#include "wire/supervisor.h"

namespace sluice::node {

class Spawner {
 public:
  Spawner(net::Loop& loop, const Options& options) : loop_(loop), options_(options) {}

  // Does nothing while it runs.
  Result<> start();
  Result<> spawn(const wire::Spawn& request, int descriptor);
  pid_t pid() const { return pid_; }
  // Rises each time that the program dies.
  std::uint64_t generation() const { return generation_; }

 private:
  void bury();

  net::Loop& loop_;
  const Options& options_;
  pid_t pid_ = 0;
  UniqueFd socket_;
  net::Handle watch_;
  std::uint64_t generation_ = 1;
};

}  // namespace sluice::node
