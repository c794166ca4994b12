// What both ends of X11 forwarding know of X: its authority files and the start of its protocol.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::x11 {

constexpr std::uint16_t kFirstPort = 6000;
constexpr std::string_view kCookieName = "MIT-MAGIC-COOKIE-1";
// Of a client's first bytes: its byte order and version.
constexpr std::size_t kPrefaceBytes = 6;

enum class Family : std::uint16_t { Internet = 0, Internet6 = 6, Local = 256, Wild = 65535 };

// An entry of an authority file.
struct Authority {
  Family family = Family::Local;
  std::string address;  // For Local, the host's name.
  std::string display;
  std::string name;
  std::string cookie;
  bool operator==(const Authority&) const = default;
};

// As many as are whole.
std::vector<Authority> parse_authorities(std::string_view bytes);
std::string to_bytes(const Authority& entry);

// What a client that has this cookie sends first. With an empty one, it claims nothing.
std::string setup_request(std::string_view preface, std::string_view cookie);

}  // namespace sluice::x11
