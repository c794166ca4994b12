#include "wire/socket.h"

#include <endian.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/text.h"

namespace sluice::wire {
namespace {

// sockaddr_un holds 107 bytes, so a longer path goes through a descriptor of its folder.
int call_with_address(int (*call)(int, const sockaddr*, socklen_t), int fd, const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::string name = path;
  UniqueFd folder;
  if (name.size() >= sizeof address.sun_path) {
    folder.reset(::open(std::string(folder_of(path)).c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!folder) return -1;
    name = format("/proc/self/fd/{}/{}", folder.get(), file_name_of(path));
  }
  if (name.size() >= sizeof address.sun_path) {
    errno = ENAMETOOLONG;
    return -1;
  }
  name.copy(address.sun_path, name.size());
  return TEMP_FAILURE_RETRY(call(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address));
}

std::unexpected<Error> fail_keeping_errno(const std::string& path) {
  const int cause = errno;
  auto failure = fail_errno(path);
  errno = cause;
  return failure;
}

}  // namespace

void append_frame(std::string& out, std::string_view body) {
  const std::uint32_t length = htole32(body.size());
  out.append(reinterpret_cast<const char*>(&length), kFrameHeaderBytes).append(body);
}

void FrameBuffer::append(std::string_view bytes) {
  bytes_.erase(0, std::exchange(consumed_, 0));
  bytes_ += bytes;
}

Result<std::optional<std::string_view>> FrameBuffer::next() {
  const auto rest = std::string_view(bytes_).substr(consumed_);
  if (rest.empty() && bytes_.capacity() > (256 << 10)) {
    std::string().swap(bytes_);
    consumed_ = 0;
  }
  if (rest.size() < kFrameHeaderBytes) return std::nullopt;
  std::uint32_t length = 0;
  std::memcpy(&length, rest.data(), kFrameHeaderBytes);
  length = le32toh(length);
  if (length > kMaxFrameBytes) {
    return fail(ErrorCode::TooLarge, format("a message of {} bytes exceeds the limit of {}", length, kMaxFrameBytes));
  }
  if (rest.size() - kFrameHeaderBytes < length) return std::nullopt;
  consumed_ += kFrameHeaderBytes + length;
  return rest.substr(kFrameHeaderBytes, length);
}

Result<UniqueFd> connect_unix(const std::string& path) {
  UniqueFd fd(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!fd || call_with_address(::connect, fd.get(), path) != 0) return fail_keeping_errno(path);
  return fd;
}

Result<UniqueFd> listen_unix(const std::string& path, mode_t mode) {
  const std::string draft = path + ".new";
  ::unlink(draft.c_str());
  UniqueFd fd(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!fd || call_with_address(::bind, fd.get(), draft) != 0 || ::chmod(draft.c_str(), mode) != 0 ||
      ::listen(fd.get(), SOMAXCONN) != 0 || ::rename(draft.c_str(), path.c_str()) != 0) {
    return fail_keeping_errno(path);
  }
  return fd;
}

Result<> send_frame(int fd, std::string_view body) {
  std::string frame;
  append_frame(frame, body);
  for (std::string_view rest = frame; !rest.empty();) {
    const auto count = TEMP_FAILURE_RETRY(::send(fd, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (count < 0) return fail(ErrorCode::Unreachable, std::strerror(errno));
    rest.remove_prefix(count);
  }
  return {};
}

Result<std::string_view> receive_frame(int fd, FrameBuffer& buffer, int timeout_ms) {
  std::array<char, 65536> chunk;
  while (true) {
    auto frame = buffer.next();
    if (!frame) return fail(frame.error());
    if (*frame) return **frame;
    pollfd readable{.fd = fd, .events = POLLIN};
    if (timeout_ms >= 0 && TEMP_FAILURE_RETRY(::poll(&readable, 1, timeout_ms)) == 0) {
      return fail("Socket timed out on send/recv operation");
    }
    const auto count = TEMP_FAILURE_RETRY(::read(fd, chunk.data(), chunk.size()));
    if (count <= 0) return fail(ErrorCode::Unreachable);
    buffer.append({chunk.data(), static_cast<std::size_t>(count)});
  }
}

}  // namespace sluice::wire
