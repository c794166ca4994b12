#include "net/authority.h"

#include <openssl/rand.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "net/openssl.h"

namespace sluice::net {
namespace {

bool add_to_subject(X509& certificate, int field, std::string_view value) {
  // Naming the string's type lifts the standard's limit of 64 characters.
  return X509_NAME_add_entry_by_NID(X509_get_subject_name(&certificate), field, V_ASN1_UTF8STRING,
                                    reinterpret_cast<const unsigned char*>(value.data()),
                                    static_cast<int>(value.size()), -1, 0) == 1;
}

bool add_extension(X509& certificate, int kind, const char* value) {
  const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(X509V3_EXT_conf_nid(nullptr, nullptr, kind, value));
  return extension && X509_add_ext(&certificate, extension.get(), -1) == 1;
}

bool add_serial_and_dates(X509& certificate, const Proof& proof) {
  // Valid since ever, so that a host whose clock is behind still joins.
  return ASN1_INTEGER_set_uint64(X509_get_serialNumber(&certificate), proof.serial) == 1 &&
         ASN1_TIME_set(X509_getm_notBefore(&certificate), 0) != nullptr &&
         ASN1_TIME_set(X509_getm_notAfter(&certificate), std::min(proof.expires, kEndOfCalendar)) != nullptr;
}

Key make_key() { return Key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519")); }

// Without an `issuer` it is that of an authority.
Result<Certificate> make_certificate(const Key& key, std::string_view unit, std::string_view name, const Proof& proof,
                                     const KeyFile* issuer) {
  Certificate made(X509_new());
  if (!key || !made) return fail_openssl("making a key");
  const bool is_authority = issuer == nullptr;
  X509* signer = is_authority ? made.get() : issuer->certificates.front().get();
  const bool complete =
      X509_set_version(made.get(), X509_VERSION_3) == 1 && add_serial_and_dates(*made, proof) &&
      add_to_subject(*made, NID_organizationalUnitName, unit) && add_to_subject(*made, NID_commonName, name) &&
      X509_set_issuer_name(made.get(), X509_get_subject_name(signer)) == 1 &&
      X509_set_pubkey(made.get(), key.get()) == 1 &&
      add_extension(*made, NID_basic_constraints, is_authority ? "critical,CA:TRUE,pathlen:0" : "critical,CA:FALSE") &&
      add_extension(*made, NID_key_usage, is_authority ? "critical,keyCertSign" : "critical,digitalSignature") &&
      X509_sign(made.get(), is_authority ? key.get() : issuer->key.get(), nullptr) > 0;
  if (!complete) return fail_openssl("making a certificate");
  return made;
}

Result<> make_key_file(const std::string& path, std::string_view unit, std::string_view name, const KeyFile* issuer) {
  const Key key = make_key();
  const auto made = make_certificate(key, unit, name, {random_serial()}, issuer);
  if (!made) return fail(made.error());
  if (issuer == nullptr) return write_key_file(path, *key, {made->get()}, Durability::PowerLoss);
  return write_key_file(path, *key, {made->get(), issuer->certificates.front().get()}, Durability::ProcessCrash);
}

bool is_missing(const std::string& path) { return ::access(path.c_str(), F_OK) != 0 && errno == ENOENT; }

}  // namespace

Result<Authority> Authority::open(const std::string& path) {
  start_openssl();
  if (is_missing(path)) SLUICE_TRY(make_key_file(path, "authority", "Sluice", nullptr));
  auto file = read_key_file(path, 1);
  if (!file) return fail(file.error());
  return Authority(std::make_shared<const KeyFile>(std::move(*file)));
}

Result<> Authority::issue(const PeerIdentity& holder, const std::string& path) const {
  return make_key_file(path, role_name(holder.role), holder.name, file_.get());
}

bool Authority::has_issued(const PeerIdentity& holder, const std::string& path) const {
  const auto file = read_key_file(path, 2);
  return file && identity_of(*file->certificates[0]) == holder &&
         X509_cmp(file->certificates[1].get(), file_->certificates[0].get()) == 0;
}

Result<std::string> Authority::certify(const PeerIdentity& holder, std::string_view public_key,
                                       const Proof& proof) const {
  const auto made = make_certificate(key_from(public_key), role_name(holder.role), holder.name, proof, file_.get());
  if (!made) return fail(made.error());
  return to_pem(nullptr, {made->get(), file_->certificates.front().get()});
}

std::string Authority::public_key() const { return public_key_of(*file_->key); }

std::uint64_t random_serial() {
  std::uint64_t serial = 0;
  if (RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) != 1) std::abort();
  return serial | 1;
}

Result<std::string> open_own_key(const std::string& path) {
  start_openssl();
  if (is_missing(path)) {
    const Key key = make_key();
    SLUICE_TRY(key ? write_key_file(path, *key, {}, Durability::PowerLoss) : fail_openssl("making a key"));
  }
  const auto file = read_key_file(path, 0);
  if (!file) return fail(file.error());
  return public_key_of(*file->key);
}

Result<> install_certificates(const std::string& key_path, std::string_view certificates, const std::string& path) {
  const auto file = read_key_file(key_path, 0);
  auto text = file ? to_pem(file->key.get(), {}) : fail(file.error());
  if (!text) return fail(text.error());
  SLUICE_TRY(parse_key_file(text->append(certificates), path, 2));
  return replace_file(path, *text, 0600, Durability::PowerLoss);
}

}  // namespace sluice::net
