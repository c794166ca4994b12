// What Unix sockets and channels have in common: cutting bytes into frames, and Connection's rules for callbacks.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "net/byte_queue.h"
#include "net/connection.h"

namespace sluice::net {

class Stream : public Connection, public std::enable_shared_from_this<Stream> {
 public:
  Stream(Loop& loop, Caller caller) : loop_(loop), caller_(caller) {}

  void receive(OnFrame on_frame, OnClose on_close) final;
  void send(std::string_view frame) final;
  void close(CloseCause cause = CloseCause::Closed) final;
  void pause(bool paused) final;
  void when_drained(Callback callback) final;
  Caller caller() const final { return caller_; }

  // Calls the handlers, so only the loop may call it.
  void arrived(std::string_view bytes);
  // Nothing more will arrive or go out. The user hears of it after the frames that wait.
  void ended(CloseCause cause);
  // Whether a whole frame waits for the user.
  bool has_frame() const;

 protected:
  virtual void transmit(std::string_view header, std::string_view frame) = 0;
  // Sends what is queued, and then the close. Called at most once, and not after ended().
  virtual void finish(CloseCause cause) = 0;
  // Frames were delivered, or more wait.
  virtual void inbox_changed() = 0;

  // The backlog has become empty.
  void drained();
  // Gives up on a sender who broke a rule.
  void refuse(std::string_view why);
  std::size_t inbox_bytes() const { return inbox_.size(); }

 private:
  struct Handlers {
    OnFrame on_frame;
    OnClose on_close;
  };

  std::size_t deliver_frames(std::string_view bytes);
  void deliver();
  void deliver_later();
  void report_drained();

  Loop& loop_;
  Caller caller_;
  std::shared_ptr<Handlers> handlers_;  // Shared, so that they outlive a call that replaces them.
  std::vector<Callback> on_drained_;
  ByteQueue inbox_;
  std::optional<CloseCause> end_;
  bool closed_ = false;  // The user is done with it.
  bool paused_ = false;
  bool delivery_posted_ = false;
};

}  // namespace sluice::net
