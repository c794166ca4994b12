#include "net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/text.h"
#include "net/openssl.h"

namespace sluice::net {

class Credentials {
 public:
  Owned<SSL_CTX, SSL_CTX_free> context;
};

namespace {

// A handshake holds one small certificate. The library's default lets a stranger claim 100 KB.
constexpr long kMaxCertificateBytes = 8 << 10;

TlsSession::Wire& wire_of(BIO* bio) { return *static_cast<TlsSession::Wire*>(BIO_get_data(bio)); }

int read_wire(BIO* bio, char* into, std::size_t room, std::size_t* count) {
  auto& input = wire_of(bio).input;
  BIO_clear_retry_flags(bio);
  *count = input.copy(into, room);
  input.remove_prefix(*count);
  if (*count == 0) BIO_set_retry_read(bio);
  return *count == 0 ? 0 : 1;
}

int write_wire(BIO* bio, const char* bytes, std::size_t size, std::size_t* count) {
  wire_of(bio).output.append(bytes, size);
  *count = size;
  return 1;
}

// Unlike the library's memory BIO, this copies no input and keeps no buffer.
BIO* make_bio(TlsSession::Wire& wire) {
  static BIO_METHOD* const method = [] {
    auto* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "sluice");
    BIO_meth_set_read_ex(made, read_wire);
    BIO_meth_set_write_ex(made, write_wire);
    BIO_meth_set_ctrl(made, [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
    return made;
  }();
  BIO* bio = BIO_new(method);
  if (bio == nullptr) throw std::bad_alloc();
  BIO_set_data(bio, &wire);
  BIO_set_init(bio, 1);
  return bio;
}

bool configure(SSL_CTX* context, const KeyFile& file) {
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_clear_options(context, SSL_OP_ENABLE_MIDDLEBOX_COMPAT);
  SSL_CTX_set_max_cert_list(context, kMaxCertificateBytes);
  return SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) == 1 && SSL_CTX_set_num_tickets(context, 0) == 1 &&
         SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256:TLS_CHACHA20_POLY1305_SHA256") == 1 &&
         SSL_CTX_use_certificate(context, file.certificates[0].get()) == 1 &&
         SSL_CTX_use_PrivateKey(context, file.key.get()) == 1 &&
         X509_STORE_add_cert(SSL_CTX_get_cert_store(context), file.certificates[1].get()) == 1;
}

}  // namespace

Result<CredentialsPtr> load_credentials(const std::string& path) {
  const auto file = read_key_file(path, 2);
  if (!file) return fail(file.error());
  auto credentials = std::make_shared<Credentials>();
  credentials->context.reset(SSL_CTX_new(TLS_method()));
  if (!credentials->context || !configure(credentials->context.get(), *file)) return fail_openssl(path);
  return credentials;
}

TlsSession::TlsSession(const Credentials& credentials, Side side) : ssl_(SSL_new(credentials.context.get())) {
  if (ssl_ == nullptr) throw std::bad_alloc();
  BIO* bio = make_bio(wire_);
  SSL_set_bio(ssl_, bio, bio);
  side == Side::Dialler ? SSL_set_connect_state(ssl_) : SSL_set_accept_state(ssl_);
}

TlsSession::~TlsSession() { SSL_free(ssl_); }

Result<bool> TlsSession::handshake() {
  ERR_clear_error();
  const int outcome = SSL_do_handshake(ssl_);
  if (outcome == 1) return true;
  if (SSL_get_error(ssl_, outcome) == SSL_ERROR_WANT_READ) return false;
  if (SSL_get_verify_result(ssl_) != X509_V_OK) return fail_openssl("its certificate is not of this cluster");
  return fail_openssl("TLS handshake");
}

Result<PeerIdentity> TlsSession::peer() const {
  const X509* certificate = SSL_get0_peer_certificate(ssl_);
  if (certificate == nullptr) return fail("it showed no certificate");
  return identity_of(*certificate);
}

Result<std::size_t> TlsSession::read(std::span<char> plain) {
  std::size_t filled = 0;
  while (filled < plain.size() && (!wire_.input.empty() || SSL_pending(ssl_) > 0)) {
    std::size_t count = 0;
    if (SSL_read_ex(ssl_, plain.data() + filled, plain.size() - filled, &count) != 1 && !SSL_want_read(ssl_)) {
      return fail_openssl("TLS");
    }
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

Result<> TlsSession::write(std::string_view plain) {
  if (plain.empty()) return {};
  // Each record of 16 KB adds 22 bytes.
  wire_.output.reserve(wire_.output.size() + plain.size() + plain.size() / 512 + 32);
  std::size_t count = 0;
  if (SSL_write_ex(ssl_, plain.data(), plain.size(), &count) != 1) return fail_openssl("TLS");
  return {};
}

}  // namespace sluice::net
