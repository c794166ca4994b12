#include "net/openssl.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <array>
#include <ctime>

#include "base/text.h"
#include "wire/join_token.h"

namespace sluice::net {
namespace {

using Bio = Owned<BIO, BIO_free>;

constexpr std::size_t kMaxKeyFileBytes = 1 << 20;

std::string subject_field(const X509& certificate, int field) {
  const auto* subject = X509_get_subject_name(&certificate);
  const auto* entry = X509_NAME_get_entry(subject, X509_NAME_get_index_by_NID(subject, field, -1));
  if (entry == nullptr) return {};
  const auto* value = X509_NAME_ENTRY_get_data(entry);
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(value)),
          static_cast<std::size_t>(ASN1_STRING_length(value))};
}

}  // namespace

// Both ends are ours, so the host's openssl.cnf has nothing to add; and each table that is left out saves memory.
void start_openssl() {
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ADD_ALL_CIPHERS | OPENSSL_INIT_NO_ADD_ALL_DIGESTS |
                          OPENSSL_INIT_NO_ATEXIT,
                      nullptr);
}

void start_openssl_with_digests() {
  OPENSSL_init_crypto(OPENSSL_INIT_ADD_ALL_DIGESTS | OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr);
}

std::unexpected<Error> fail_openssl(std::string_view what) {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return fail(format("{}: {}", what, reason != nullptr ? reason : "OpenSSL gave no reason"));
}

Result<KeyFile> read_key_file(const std::string& path, std::size_t certificates) {
  start_openssl();
  const auto text = read_file(path, kMaxKeyFileBytes);
  if (!text) return fail(text.error());
  return parse_key_file(*text, path, certificates);
}

Result<KeyFile> parse_key_file(std::string_view text, const std::string& path, std::size_t certificates) {
  const Bio source(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
  const auto no_password = [](char*, int, int, void*) { return -1; };
  KeyFile file{.key = Key(PEM_read_bio_PrivateKey(source.get(), nullptr, no_password, nullptr))};
  if (!file.key) return fail_openssl(format("{}: no private key", path));
  while (file.certificates.size() < certificates) {
    file.certificates.emplace_back(PEM_read_bio_X509(source.get(), nullptr, no_password, nullptr));
    if (!file.certificates.back()) return fail_openssl(format("{}: a certificate is missing", path));
  }
  if (certificates > 0 && X509_check_private_key(file.certificates.front().get(), file.key.get()) != 1)
    return fail_openssl(path);
  return file;
}

Result<std::string> to_pem(EVP_PKEY* key, const std::vector<X509*>& certificates) {
  const Bio sink(BIO_new(BIO_s_mem()));
  bool written =
      key == nullptr || PEM_write_bio_PrivateKey(sink.get(), key, nullptr, nullptr, 0, nullptr, nullptr) == 1;
  for (auto* certificate : certificates) written = written && PEM_write_bio_X509(sink.get(), certificate) == 1;
  if (!written) return fail_openssl("writing a certificate");
  char* text = nullptr;
  const std::size_t size = BIO_get_mem_data(sink.get(), &text);
  return std::string(text, size);
}

Result<> write_key_file(const std::string& path, EVP_PKEY& key, const std::vector<X509*>& certificates,
                        Durability survives) {
  const auto text = to_pem(&key, certificates);
  return text ? replace_file(path, *text, 0600, survives) : fail(text.error());
}

std::string_view role_name(Role role) {
  constexpr std::array<std::string_view, 4> kNames{"controller", "node", "login", "applicant"};
  return kNames.at(static_cast<std::size_t>(role));
}

Proof proof_of(const X509& certificate) {
  Proof proof;
  ASN1_INTEGER_get_uint64(&proof.serial, X509_get0_serialNumber(&certificate));
  std::tm date{};
  ASN1_TIME_to_tm(X509_get0_notAfter(&certificate), &date);
  if (const Instant time = ::timegm(&date); time < kEndOfCalendar) proof.expires = time;
  return proof;
}

Key key_from(std::string_view public_key) {
  return Key(EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr,
                                         reinterpret_cast<const unsigned char*>(public_key.data()), public_key.size()));
}

std::string public_key_of(const EVP_PKEY& key) {
  std::size_t size = wire::kPublicKeyBytes;
  std::string bytes(size, '\0');
  EVP_PKEY_get_raw_public_key(&key, reinterpret_cast<unsigned char*>(bytes.data()), &size);
  return bytes;
}

Result<PeerIdentity> identity_of(const X509& certificate) {
  const auto name = subject_field(certificate, NID_commonName);
  const auto unit = subject_field(certificate, NID_organizationalUnitName);
  for (const auto role : {Role::Controller, Role::Node, Role::Login}) {
    if (unit == role_name(role) && !name.empty()) return PeerIdentity{role, name};
  }
  return fail("its certificate names no role and holder");
}

}  // namespace sluice::net
