#include "net/stream.h"

#include <endian.h>

#include <cstring>
#include <utility>

#include "base/text.h"
#include "net/socket.h"
#include "wire/socket.h"

namespace sluice::net {
namespace {

using wire::kFrameHeaderBytes;

// 0 while the header is incomplete.
std::size_t claimed_length(std::string_view bytes) {
  std::uint32_t length = 0;
  if (bytes.size() >= kFrameHeaderBytes) std::memcpy(&length, bytes.data(), kFrameHeaderBytes);
  return le32toh(length);
}

bool starts_with_frame(std::string_view bytes) { return bytes.size() >= kFrameHeaderBytes + claimed_length(bytes); }

}  // namespace

void Stream::receive(OnFrame on_frame, OnClose on_close) {
  if (closed_) return;
  if (has_frame() || end_) deliver_later();
  const auto replaced = std::exchange(handlers_, std::make_shared<Handlers>(std::move(on_frame), std::move(on_close)));
}

void Stream::send(std::string_view frame) {
  if (closed_ || end_) return;
  const std::uint32_t length = htole32(frame.size());
  transmit({reinterpret_cast<const char*>(&length), kFrameHeaderBytes}, frame);
}

void Stream::close(CloseCause cause) {
  if (std::exchange(closed_, true)) return;
  const auto self = shared_from_this();
  const auto handlers = std::move(handlers_);
  const auto callbacks = std::move(on_drained_);
  if (!end_) finish(cause);
}

void Stream::pause(bool paused) {
  if (std::exchange(paused_, paused) && !paused && has_frame()) deliver_later();
}

void Stream::when_drained(Callback callback) {
  if (closed_) return;
  on_drained_.push_back(std::move(callback));
  if (backlog() == 0) drained();
}

void Stream::arrived(std::string_view bytes) {
  const auto self = shared_from_this();
  if (inbox_.empty()) bytes.remove_prefix(deliver_frames(bytes));
  inbox_.append(bytes);
  deliver();
}

void Stream::ended(CloseCause cause) {
  if (end_) return;
  end_ = cause;
  if (!closed_) deliver_later();
}

bool Stream::has_frame() const { return !closed_ && starts_with_frame(inbox_.view()); }

void Stream::drained() {
  if (!on_drained_.empty()) deliver_later();
}

void Stream::refuse(std::string_view why) {
  warn_sparingly(format("closed a connection of user {}: {}", caller_.uid, why));
  inbox_.clear();
  if (!closed_ && !end_) finish(CloseCause::Closed);
  ended(CloseCause::Closed);
}

std::size_t Stream::deliver_frames(std::string_view bytes) {
  auto rest = bytes;
  while (handlers_ && !paused_ && starts_with_frame(rest)) {
    const auto frame = rest.substr(kFrameHeaderBytes, claimed_length(rest));
    rest.remove_prefix(kFrameHeaderBytes + frame.size());
    if (const auto handlers = handlers_; handlers->on_frame) handlers->on_frame(frame);
  }
  return bytes.size() - rest.size();
}

void Stream::deliver() {
  inbox_.drop(deliver_frames(inbox_.view()));
  if (closed_ || (end_ && !has_frame())) inbox_.clear();
  if (const auto length = claimed_length(inbox_.view()); length > wire::kMaxFrameBytes) {
    refuse(format("a message of {} bytes exceeds the limit of {}", length, wire::kMaxFrameBytes));
  }
  inbox_changed();
  if (!end_ || !handlers_ || has_frame()) return;
  const auto handlers = handlers_;
  close();
  if (handlers->on_close) handlers->on_close(*end_);
}

// This also happens on an ended stream whose close waits behind paused frames. Otherwise two that are paused for each
// other would wait for ever.
void Stream::report_drained() {
  if (backlog() != 0) return;
  for (const auto& callback : std::exchange(on_drained_, {})) {
    if (!closed_) callback();
  }
}

void Stream::deliver_later() {
  if (std::exchange(delivery_posted_, true)) return;
  loop_.post([self = shared_from_this()] {
    self->delivery_posted_ = false;
    self->deliver();
    self->report_drained();
  });
}

}  // namespace sluice::net
