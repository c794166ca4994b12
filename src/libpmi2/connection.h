#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "mpi/pmi_wire.h"

namespace sluice::libpmi2 {

// A task's end of PMI_FD, shared by its threads. Whichever is waiting reads, and hands each response to its owner.
class Connection {
 public:
  explicit Connection(int fd) : fd_(fd) {}

  // Agrees on version 2. Call it first, from one thread.
  bool greet();
  bool send(const mpi::PmiCommand& request);
  // Unset if the connection is broken, or the server says that the request failed.
  std::optional<mpi::PmiCommand> call(mpi::PmiCommand request);

 private:
  bool write_all(std::string_view bytes);
  std::optional<std::string> read_exactly(std::size_t count) const;
  std::optional<mpi::PmiCommand> read_response() const;

  int fd_;
  std::mutex writing_;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable changed_;
  std::uint64_t last_id_ = 0;
  std::map<std::string, mpi::PmiCommand> responses_;
  bool someone_reads_ = false;
  bool broken_ = false;
};

}  // namespace sluice::libpmi2
