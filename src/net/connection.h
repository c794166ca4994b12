#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/ids.h"
#include "net/loop.h"

namespace sluice::net {

// Who is at the other end: the kernel's word on a Unix socket, or the word of the daemon that opened a channel.
struct Caller {
  UserId uid = 0;
  GroupId gid = 0;
};

enum class CloseCause {
  Closed,  // The program at the far end closed it, or died.
  Lost,    // A link or daemon on the way failed; that program may well be alive.
};

// An ordered stream of frames. Dropping the last pointer closes it, after what was sent has gone out. Callbacks come
// only from the loop, never from within a call on the connection, and may drop it or replace the handlers.
class Connection {
 public:
  using OnFrame = std::function<void(std::string_view frame)>;
  using OnClose = std::function<void(CloseCause cause)>;

  virtual ~Connection() = default;
  // Sets or replaces the handlers. Frames wait until there are some. After on_close, or close(), they are released.
  virtual void receive(OnFrame on_frame, OnClose on_close) = 0;
  // Never blocks; does nothing once closed.
  virtual void send(std::string_view frame) = 0;
  virtual void close(CloseCause cause = CloseCause::Closed) = 0;
  // While paused no frame is delivered, and the sender is held back once a bounded buffer is full.
  virtual void pause(bool paused) = 0;
  // Bytes that were sent and that the other end has not yet had room for.
  virtual std::size_t backlog() const = 0;
  // One call, once the backlog is empty; none if the connection closes first.
  virtual void when_drained(Callback callback) = 0;
  virtual Caller caller() const = 0;
};

using ConnectionPtr = std::shared_ptr<Connection>;
using OnConnection = std::function<void(ConnectionPtr)>;

// Frames as in wire/socket.h, on a connected Unix socket.
ConnectionPtr adopt_socket(Loop& loop, UniqueFd fd);
// The same for one end of a pair, whose other end this process holds for `caller`.
ConnectionPtr adopt_socket_of(Loop& loop, UniqueFd fd, Caller caller);
Caller caller_of(int unix_socket);
// Any user may connect; the daemon decides what each may do.
Result<Handle> serve_unix(Loop& loop, const std::string& path, OnConnection on_connection);
// Passes frames both ways, in bounded memory, and the close with its cause. The pair keeps itself alive until then.
void splice(const ConnectionPtr& a, const ConnectionPtr& b);

}  // namespace sluice::net
