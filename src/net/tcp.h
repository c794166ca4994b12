// TCP sockets for links. Addresses are numeric, IPv4 or IPv6.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/file.h"

namespace sluice::net {

// To listen on every address that the host has.
constexpr const char* kAnyAddress = "*";

bool is_own_address(const std::string& address);

// Port 0 picks a free one.
Result<UniqueFd> listen_tcp(const std::string& address, std::uint16_t port);
// Returns while the connection is still being made.
Result<UniqueFd> connect_tcp(const std::string& address, std::uint16_t port);

std::uint16_t local_port(int fd);
// Empty if the other end has gone.
std::string remote_address(int fd);
std::string local_address(int fd);

}  // namespace sluice::net
