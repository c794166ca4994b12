#include "net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>

#include "base/text.h"
#include "net/openssl.h"

namespace sluice::net {

class Credentials {
 public:
  Owned<SSL_CTX, SSL_CTX_free> context;
  Instant expires = kForever;
  Key pinned_authority;
  std::shared_ptr<std::vector<std::uint64_t>> revoked = std::make_shared<std::vector<std::uint64_t>>();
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

bool configure(SSL_CTX* context) {
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_clear_options(context, SSL_OP_ENABLE_MIDDLEBOX_COMPAT);
  SSL_CTX_set_max_cert_list(context, kMaxCertificateBytes);
  return SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) == 1 && SSL_CTX_set_num_tickets(context, 0) == 1 &&
         SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256:TLS_CHACHA20_POLY1305_SHA256") == 1;
}

bool use_keys(SSL_CTX* context, const KeyFile& file) {
  return SSL_CTX_use_certificate(context, file.certificates[0].get()) == 1 &&
         SSL_CTX_use_PrivateKey(context, file.key.get()) == 1 &&
         X509_STORE_add_cert(SSL_CTX_get_cert_store(context), file.certificates[1].get()) == 1;
}

int check_pin(X509_STORE_CTX* chain, void* authority_key) {
  if (X509_verify(X509_STORE_CTX_get0_cert(chain), static_cast<EVP_PKEY*>(authority_key)) == 1) return 1;
  X509_STORE_CTX_set_error(chain, X509_V_ERR_CERT_SIGNATURE_FAILURE);
  return 0;
}

}  // namespace

Result<CredentialsPtr> load_credentials(const std::string& path) {
  auto credentials = std::make_shared<Credentials>();
  SLUICE_TRY(reload_credentials(*credentials, path));
  return credentials;
}

Result<> reload_credentials(Credentials& credentials, const std::string& path) {
  const auto file = read_key_file(path, 2);
  if (!file) return fail(file.error());
  Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_method()));
  if (!context || !configure(context.get()) || !use_keys(context.get(), *file)) return fail_openssl(path);
  credentials.context = std::move(context);
  credentials.expires = proof_of(*file->certificates[0]).expires;
  return {};
}

Result<CredentialsPtr> pinned_credentials(std::string_view authority_key) {
  start_openssl();
  auto credentials = std::make_shared<Credentials>();
  credentials->pinned_authority = key_from(authority_key);
  credentials->context.reset(SSL_CTX_new(TLS_method()));
  if (!credentials->pinned_authority || !credentials->context || !configure(credentials->context.get())) {
    return fail_openssl("the authority's key");
  }
  SSL_CTX_set_cert_verify_callback(credentials->context.get(), check_pin, credentials->pinned_authority.get());
  return credentials;
}

Instant expiry_of(const Credentials& credentials) { return credentials.expires; }

void set_revoked(Credentials& credentials, std::vector<std::uint64_t> serials) {
  *credentials.revoked = std::move(serials);
}

void admit_applicants(Credentials& credentials) {
  SSL_CTX_set_verify(credentials.context.get(), SSL_VERIFY_PEER, nullptr);
}

TlsSession::TlsSession(const Credentials& credentials, Side side)
    : ssl_(SSL_new(credentials.context.get())), revoked_(credentials.revoked) {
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
  const auto verdict = SSL_get_verify_result(ssl_);
  if (verdict == X509_V_OK) return fail_openssl("TLS handshake");
  return fail(ErrorCode::AccessDenied, verdict == X509_V_ERR_CERT_HAS_EXPIRED
                                           ? "its certificate has expired"
                                           : "its certificate is not of this cluster");
}

Result<PeerIdentity> TlsSession::peer() const {
  const X509* certificate = SSL_get0_peer_certificate(ssl_);
  if (certificate == nullptr) return PeerIdentity{Role::Applicant};
  if (std::ranges::count(*revoked_, proof().serial) != 0) {
    return fail(ErrorCode::AccessDenied, "its certificate is revoked");
  }
  return identity_of(*certificate);
}

Proof TlsSession::proof() const {
  const X509* certificate = SSL_get0_peer_certificate(ssl_);
  return certificate != nullptr ? proof_of(*certificate) : Proof{};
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
