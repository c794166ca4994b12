#include "mpi/loopback.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace sluice::mpi {
namespace {

bool read_address(int (*call)(int, sockaddr*, socklen_t*), int fd, sockaddr_in& address) {
  socklen_t length = sizeof address;
  return call(fd, reinterpret_cast<sockaddr*>(&address), &length) == 0;
}

}  // namespace

Result<LoopbackListener> listen_on_loopback() {
  UniqueFd fd(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (!fd || ::bind(fd.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(fd.get(), SOMAXCONN) != 0 || !read_address(::getsockname, fd.get(), address)) {
    return fail_errno("cannot listen on 127.0.0.1");
  }
  return LoopbackListener{std::move(fd), ntohs(address.sin_port)};
}

Result<UserId> peer_user(int connection) {
  sockaddr_in ours{};
  sockaddr_in theirs{};
  if (!read_address(::getsockname, connection, ours) || !read_address(::getpeername, connection, theirs)) {
    return fail(ErrorCode::Unreachable);
  }
  const struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{
      {.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
      {.sdiag_family = AF_INET,
       .sdiag_protocol = IPPROTO_TCP,
       .id = {.idiag_sport = theirs.sin_port,
              .idiag_dport = ours.sin_port,
              .idiag_src = {theirs.sin_addr.s_addr},
              .idiag_dst = {ours.sin_addr.s_addr},
              .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}},
  };
  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } reply{};
  const UniqueFd kernel(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  if (!kernel || ::send(kernel.get(), &request, sizeof request, 0) < 0 ||
      ::recv(kernel.get(), &reply, sizeof reply, MSG_DONTWAIT) < 0) {
    return fail_errno("sock_diag");
  }
  if (reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY) {
    // The kernel says ENOENT both for a socket that is gone and when it lacks tcp_diag.
    if (!read_address(::getpeername, connection, theirs)) return fail(ErrorCode::Unreachable);
    return fail("the kernel does not say who owns a socket (it needs the module tcp_diag)");
  }
  // A socket that its owner has closed passes for root's.
  if (reply.body.idiag_state != TCP_ESTABLISHED || reply.body.idiag_inode == 0) return fail(ErrorCode::Unreachable);
  return reply.body.idiag_uid;
}

}  // namespace sluice::mpi
