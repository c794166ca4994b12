// Frames on Unix sockets, for programs without an event loop. A frame is four bytes of length, lowest first, and then
// that many bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"

namespace sluice::wire {

constexpr std::size_t kFrameHeaderBytes = 4;
constexpr std::size_t kMaxFrameBytes = 32 << 20;

void append_frame(std::string& out, std::string_view body);

// Cuts a byte stream into frames. Its memory follows the bytes that came, not the length that was claimed.
class FrameBuffer {
 public:
  void append(std::string_view bytes);
  // The next whole frame, valid until the next call on this buffer. Fails with TooLarge past kMaxFrameBytes.
  Result<std::optional<std::string_view>> next();

 private:
  std::string bytes_;
  std::size_t consumed_ = 0;
};

// Both take paths of any length. On failure errno has the cause.
Result<UniqueFd> connect_unix(const std::string& path);
// Takes the place of any earlier socket in one step, so that the path never goes missing.
Result<UniqueFd> listen_unix(const std::string& path, mode_t mode);

// Blocks until all is sent. Never raises SIGPIPE.
Result<> send_frame(int fd, std::string_view body);
// Blocks for the next frame; a negative time-out is none. Fails with Unreachable when the stream ends.
Result<std::string_view> receive_frame(int fd, FrameBuffer& buffer, int timeout_ms = -1);

}  // namespace sluice::wire
