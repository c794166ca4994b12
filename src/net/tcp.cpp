#include "net/tcp.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <optional>

#include "base/text.h"

namespace sluice::net {
namespace {

union Address {
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;
};

struct Option {
  int level;
  int name;
  int value;
};

// Accepted sockets inherit these from their listener.
constexpr std::array<Option, 6> kOptions{{
    {IPPROTO_TCP, TCP_NODELAY, 1},
    // Bulk data waits in its channel, where urgent frames can pass it, and not in the kernel.
    {IPPROTO_TCP, TCP_NOTSENT_LOWAT, 256 << 10},
    // An idle link to a host that has vanished ends after two minutes.
    {SOL_SOCKET, SO_KEEPALIVE, 1},
    {IPPROTO_TCP, TCP_KEEPIDLE, 60},
    {IPPROTO_TCP, TCP_KEEPINTVL, 10},
    {IPPROTO_TCP, TCP_KEEPCNT, 6},
}};

bool set(int fd, const Option& option) {
  return ::setsockopt(fd, option.level, option.name, &option.value, sizeof option.value) == 0;
}

std::optional<Address> parse_address(const std::string& host, std::uint16_t port) {
  Address address{};
  if (::inet_pton(AF_INET, host.c_str(), &address.v4.sin_addr) == 1) {
    address.v4.sin_family = AF_INET;
    address.v4.sin_port = htons(port);
  } else if (::inet_pton(AF_INET6, host.c_str(), &address.v6.sin6_addr) == 1) {
    address.v6.sin6_family = AF_INET6;
    address.v6.sin6_port = htons(port);
  } else {
    return std::nullopt;
  }
  return address;
}

// An IPv4 address keeps its own form, though it came through an IPv6 socket.
std::string address_text(int fd, int (*ask)(int, sockaddr*, socklen_t*)) {
  constexpr std::string_view kMapped = "::ffff:";
  Address address{};
  socklen_t size = sizeof address;
  if (ask(fd, &address.any, &size) != 0) return {};
  const auto family = address.any.sa_family;
  const void* host = family == AF_INET ? static_cast<const void*>(&address.v4.sin_addr) : &address.v6.sin6_addr;
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  ::inet_ntop(family, host, buffer.data(), buffer.size());
  const std::string_view text = buffer.data();
  return std::string(text.starts_with(kMapped) && text.contains('.') ? text.substr(kMapped.size()) : text);
}

Result<UniqueFd> open_socket(const std::string& host, std::uint16_t port, bool (*use)(int, const Address&)) {
  const auto parsed = parse_address(host, port);
  if (!parsed) return fail(format("'{}' is not a numeric address", printable(host)));
  const Address& address = *parsed;
  const auto place = format("{} port {}", host, port);
  UniqueFd fd(::socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!fd) return fail_errno(place);
  for (const auto& option : kOptions) set(fd.get(), option);
  if (!use(fd.get(), address)) return fail_errno(place);
  return fd;
}

}  // namespace

bool is_own_address(const std::string& address) {
  return open_socket(address, 0, [](int fd, const Address& at) { return ::bind(fd, &at.any, sizeof at) == 0; })
      .has_value();
}

Result<UniqueFd> listen_tcp(const std::string& address, std::uint16_t port) {
  if (address == kAnyAddress) return listen_tcp(is_own_address("::") ? "::" : "0.0.0.0", port);
  return open_socket(address, port, [](int fd, const Address& at) {
    if (at.any.sa_family == AF_INET6) set(fd, {IPPROTO_IPV6, IPV6_V6ONLY, 0});
    return set(fd, {SOL_SOCKET, SO_REUSEADDR, 1}) && ::bind(fd, &at.any, sizeof at) == 0 &&
           ::listen(fd, SOMAXCONN) == 0;
  });
}

Result<UniqueFd> connect_tcp(const std::string& address, std::uint16_t port) {
  return open_socket(address, port, [](int fd, const Address& at) {
    // Lets a restarted daemon listen on its old port, even if a link has meanwhile been dialled from it.
    return set(fd, {SOL_SOCKET, SO_REUSEADDR, 1}) && (::connect(fd, &at.any, sizeof at) == 0 || errno == EINPROGRESS);
  });
}

std::uint16_t local_port(int fd) {
  Address address{};
  socklen_t size = sizeof address;
  ::getsockname(fd, &address.any, &size);
  return ntohs(address.any.sa_family == AF_INET ? address.v4.sin_port : address.v6.sin6_port);
}

std::string remote_address(int fd) { return address_text(fd, ::getpeername); }
std::string local_address(int fd) { return address_text(fd, ::getsockname); }

}  // namespace sluice::net
