// A socket for a thread of its own, with or without TLS, on which each call waits until a deadline.
#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

struct ssl_st;

namespace sluice::net {

// The certificate and key that a site gives for HTTPS.
class SiteCertificate;
using SiteCertificatePtr = std::shared_ptr<const SiteCertificate>;
// PEM files. The first may hold a chain.
Result<SiteCertificatePtr> load_site_certificate(const std::string& chain_path, const std::string& key_path);

using Deadline = std::chrono::steady_clock::time_point;
inline Deadline deadline_in(std::chrono::milliseconds time) { return std::chrono::steady_clock::now() + time; }

class BlockingSocket {
 public:
  // `fd` is non-blocking, and stays the caller's. With a certificate, the first read shakes hands.
  BlockingSocket(int fd, const SiteCertificate* certificate);
  ~BlockingSocket();
  BlockingSocket(const BlockingSocket&) = delete;
  BlockingSocket& operator=(const BlockingSocket&) = delete;

  // 0 at the end, after a fault, or once the deadline has passed.
  std::size_t read(std::span<char> into, Deadline deadline);
  // Gives up if the other end takes nothing for so long.
  bool write(std::string_view bytes, std::chrono::milliseconds patience);
  // Ends the output, and reads for a moment: closing on unread bytes could take back the last answer.
  void finish();
  int fd() const { return fd_; }

 private:
  bool await(short event, Deadline deadline) const;
  short event_wanted(short for_plain) const;

  int fd_;
  ssl_st* ssl_ = nullptr;
};

}  // namespace sluice::net
