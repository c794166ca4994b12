#include "net/blocking_socket.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "base/text.h"
#include "net/openssl.h"

namespace sluice::net {

class SiteCertificate {
 public:
  Owned<SSL_CTX, SSL_CTX_free> context;
};

namespace {

constexpr std::chrono::seconds kLinger{2};

}  // namespace

Result<SiteCertificatePtr> load_site_certificate(const std::string& chain_path, const std::string& key_path) {
  start_openssl();
  auto certificate = std::make_shared<SiteCertificate>();
  certificate->context.reset(SSL_CTX_new(TLS_server_method()));
  SSL_CTX* context = certificate->context.get();
  if (context == nullptr) return fail_openssl("TLS");
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_certificate_chain_file(context, chain_path.c_str()) != 1) {
    return fail_openssl(format("{}: no certificate can be read from it", chain_path));
  }
  if (SSL_CTX_use_PrivateKey_file(context, key_path.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return fail_openssl(format("{}: not the certificate's key, without a passphrase", key_path));
  }
  return certificate;
}

BlockingSocket::BlockingSocket(int fd, const SiteCertificate* certificate) : fd_(fd) {
  if (certificate == nullptr) return;
  ssl_ = SSL_new(certificate->context.get());
  if (ssl_ == nullptr) throw std::bad_alloc();
  SSL_set_fd(ssl_, fd);
  SSL_set_accept_state(ssl_);
}

BlockingSocket::~BlockingSocket() { SSL_free(ssl_); }

std::size_t BlockingSocket::read(std::span<char> into, Deadline deadline) {
  while (std::chrono::steady_clock::now() < deadline) {
    if (ssl_ != nullptr) ERR_clear_error();
    const auto count = ssl_ != nullptr ? SSL_read(ssl_, into.data(), static_cast<int>(into.size()))
                                       : ::recv(fd_, into.data(), into.size(), 0);
    if (count > 0) return count;
    if ((count == 0 && ssl_ == nullptr) || !await(event_wanted(POLLIN), deadline)) break;
  }
  return 0;
}

bool BlockingSocket::write(std::string_view bytes, std::chrono::milliseconds patience) {
  while (!bytes.empty()) {
    if (ssl_ != nullptr) ERR_clear_error();
    const auto count = ssl_ != nullptr ? SSL_write(ssl_, bytes.data(), static_cast<int>(bytes.size()))
                                       : ::send(fd_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count > 0) {
      bytes.remove_prefix(count);
    } else if (const short event = event_wanted(POLLOUT); !await(event, deadline_in(patience))) {
      return false;
    }
  }
  return true;
}

void BlockingSocket::finish() {
  if (ssl_ != nullptr) SSL_shutdown(ssl_);
  ::shutdown(fd_, SHUT_WR);
  std::array<char, 16 << 10> ignored;
  for (const auto deadline = deadline_in(kLinger); await(POLLIN, deadline);) {
    if (::recv(fd_, ignored.data(), ignored.size(), 0) <= 0) break;
  }
}

// After a call that moved no bytes. 0 if waiting is of no use.
short BlockingSocket::event_wanted(short for_plain) const {
  if (ssl_ == nullptr) return errno == EAGAIN || errno == EINTR ? for_plain : short{0};
  const int cause = SSL_get_error(ssl_, -1);
  return cause == SSL_ERROR_WANT_READ ? POLLIN : cause == SSL_ERROR_WANT_WRITE ? POLLOUT : 0;
}

bool BlockingSocket::await(short event, Deadline deadline) const {
  pollfd watched{fd_, event, 0};
  while (event != 0) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) break;
    if (const int ready = ::poll(&watched, 1, static_cast<int>(left.count())); ready >= 0 || errno != EINTR) {
      return ready > 0;
    }
  }
  return false;
}

}  // namespace sluice::net
