// TLS as a function from bytes to bytes, with no socket of its own.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "net/link.h"
#include "net/multiplexer.h"

struct ssl_st;

namespace sluice::net {

class TlsSession {
 public:
  TlsSession(const Credentials& credentials, Side side);
  ~TlsSession();
  TlsSession(const TlsSession&) = delete;
  TlsSession& operator=(const TlsSession&) = delete;

  // `bytes` must last until handshake() gives false or read() gives 0.
  void feed(std::string_view bytes) { wire_.input = bytes; }
  // Whether it is complete.
  Result<bool> handshake();
  Result<PeerIdentity> peer() const;
  Proof proof() const;
  // The count of bytes put into `plain`.
  Result<std::size_t> read(std::span<char> plain);
  Result<> write(std::string_view plain);
  // What these calls have made for the other end.
  std::string take_output() { return std::exchange(wire_.output, {}); }

  struct Wire {
    std::string_view input;
    std::string output;
  };

 private:
  Wire wire_;
  ssl_st* ssl_;
  std::shared_ptr<const std::vector<std::uint64_t>> revoked_;
};

}  // namespace sluice::net
