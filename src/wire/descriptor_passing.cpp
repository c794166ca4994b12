#include "wire/descriptor_passing.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace sluice::wire {
namespace {

struct Envelope {
  iovec body;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = &body, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

}  // namespace

bool send_parcel(int socket, std::string_view bytes, int descriptor, int flags) {
  Envelope envelope{.body = {const_cast<char*>(bytes.data()), bytes.size()}};
  cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
  *rights = {.cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
  return TEMP_FAILURE_RETRY(::sendmsg(socket, &envelope.header, flags | MSG_NOSIGNAL)) >= 0;
}

std::optional<Parcel> receive_parcel(int socket, int flags) {
  const auto size = TEMP_FAILURE_RETRY(::recv(socket, nullptr, 0, flags | MSG_PEEK | MSG_TRUNC));
  if (size == 0) errno = ECONNABORTED;
  if (size <= 0) return std::nullopt;
  Parcel parcel{.bytes = std::string(size, '\0')};
  Envelope envelope{.body = {parcel.bytes.data(), parcel.bytes.size()}};
  if (::recvmsg(socket, &envelope.header, flags | MSG_CMSG_CLOEXEC) < 0) return std::nullopt;
  const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
  for (std::size_t end = sizeof(int);
       rights != nullptr && rights->cmsg_type == SCM_RIGHTS && CMSG_LEN(end) <= rights->cmsg_len; end += sizeof(int)) {
    int descriptor = -1;
    std::memcpy(&descriptor, CMSG_DATA(rights) + end - sizeof(int), sizeof descriptor);
    parcel.descriptor.reset(descriptor);
  }
  return parcel;
}

}  // namespace sluice::wire
