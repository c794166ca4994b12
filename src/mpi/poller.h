// Many descriptors behind one, so that a supervisor's loop need know only that one.
#pragma once

#include <sys/socket.h>

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/file.h"

namespace sluice::mpi {

class Poller {
 public:
  static Result<Poller> create();

  int descriptor() const { return epoll_.get(); }
  // The handler runs while the descriptor has input, and must bear being run when it has none.
  Result<> watch(int fd, std::function<void()> handler);
  void wake_for_output(int fd, bool wanted);
  // Before closing the descriptor. Handlers may call it.
  void forget(int fd);
  // Never blocks.
  void run_ready();

 private:
  UniqueFd epoll_;
  std::unordered_map<int, std::function<void()>> handlers_;
};

// Our end of a socket pair, which never blocks. It must outlive its callbacks.
class Stream {
 public:
  Stream(Poller& poller, std::size_t max_unsent) : poller_(poller), max_unsent_(max_unsent) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { close(); }

  // Returns the other end. `on_input` gets an empty view, once, when that end has closed.
  Result<UniqueFd> open(std::function<void(std::string_view)> on_input);
  int descriptor() const { return socket_.get(); }
  // False if the other end is too far behind in reading. What it will never read, having closed, is dropped.
  [[nodiscard]] bool send(std::string_view bytes);
  // Takes in what has already arrived.
  void drain();
  void close();

 private:
  bool read_some();
  void write_some();

  Poller& poller_;
  std::size_t max_unsent_;
  UniqueFd socket_;
  std::function<void(std::string_view)> on_input_;
  std::string outbox_;
  std::size_t sent_ = 0;
  bool blocked_ = false;
};

struct SocketPair {
  UniqueFd ours;
  UniqueFd theirs;
};
Result<SocketPair> make_socket_pair(int type = SOCK_STREAM);

}  // namespace sluice::mpi
