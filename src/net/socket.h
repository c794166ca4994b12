// A connected stream socket that never blocks, and a listening one.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/file.h"
#include "net/byte_queue.h"
#include "net/watch.h"

namespace sluice::net {

class Pacer;

class Socket {
 public:
  // Called only from the loop.
  class Owner {
   public:
    virtual ~Owner() = default;
    virtual void socket_read(std::string_view bytes) = 0;
    virtual void socket_drained() = 0;
    // After the last byte that came. The socket is closed by then.
    virtual void socket_ended() = 0;
  };

  // Starts to read. The socket, a member of `owner`, keeps it alive until close().
  void open(Loop& loop, UniqueFd fd, const std::shared_ptr<Owner>& owner);
  void close();

  void want_read(bool wanted);
  // Each read then takes its turn there. Not for use with want_read().
  void pace_reads(std::shared_ptr<Pacer> pacer) { pacer_ = std::move(pacer); }
  // Sends at once what the kernel takes, and queues the rest.
  void write(std::string_view first, std::string_view second = {});
  std::size_t backlog() const { return unsent_.size(); }
  // Tells the other end that no more will come.
  void end_output();

 private:
  std::size_t try_send(std::string_view first, std::string_view second);
  void read_in_turn(const std::shared_ptr<Owner>& owner);
  void read_some(Owner& owner);
  void write_some(Owner& owner);

  UniqueFd fd_;
  std::shared_ptr<Watch> watch_;
  std::shared_ptr<Pacer> pacer_;
  ByteQueue unsent_;
  bool broken_ = false;
};

// Accepts one connection a turn. Out of descriptors it waits a moment, while callers wait in the kernel's queue.
Handle accept_connections(Loop& loop, UniqueFd listener, std::function<void(UniqueFd)> on_accept);

// How many files this process may open.
std::size_t descriptor_limit();

// For events that a stranger can cause at will: it logs at most one warning in ten seconds.
void warn_sparingly(std::string_view line);

}  // namespace sluice::net
