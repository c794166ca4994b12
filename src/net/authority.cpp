#include "net/authority.h"

#include <openssl/rand.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include <cerrno>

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

bool add_serial_and_dates(X509& certificate) {
  std::uint64_t serial = 0;
  // Valid at any time, so that a host with a wrong clock still joins.
  return RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1 &&
         ASN1_INTEGER_set_uint64(X509_get_serialNumber(&certificate), serial | 1) == 1 &&
         ASN1_TIME_set_string_X509(X509_getm_notBefore(&certificate), "19700101000000Z") == 1 &&
         ASN1_TIME_set_string_X509(X509_getm_notAfter(&certificate), "99991231235959Z") == 1;
}

// Without an `issuer` it makes an authority.
Result<> make_key_file(const std::string& path, std::string_view unit, std::string_view name, const KeyFile* issuer) {
  const Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"));
  const Certificate made(X509_new());
  if (!key || !made) return fail_openssl("making a key");
  const bool is_authority = issuer == nullptr;
  X509* signer = is_authority ? made.get() : issuer->certificates.front().get();
  const bool complete =
      X509_set_version(made.get(), X509_VERSION_3) == 1 && add_serial_and_dates(*made) &&
      add_to_subject(*made, NID_organizationalUnitName, unit) && add_to_subject(*made, NID_commonName, name) &&
      X509_set_issuer_name(made.get(), X509_get_subject_name(signer)) == 1 &&
      X509_set_pubkey(made.get(), key.get()) == 1 &&
      add_extension(*made, NID_basic_constraints, is_authority ? "critical,CA:TRUE,pathlen:0" : "critical,CA:FALSE") &&
      add_extension(*made, NID_key_usage, is_authority ? "critical,keyCertSign" : "critical,digitalSignature") &&
      X509_sign(made.get(), is_authority ? key.get() : issuer->key.get(), nullptr) > 0;
  if (!complete) return fail_openssl("making a certificate");
  if (is_authority) return write_key_file(path, *key, {signer}, Durability::PowerLoss);
  return write_key_file(path, *key, {made.get(), signer}, Durability::ProcessCrash);
}

}  // namespace

Result<Authority> Authority::open(const std::string& path) {
  start_openssl();
  if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT) {
    SLUICE_TRY(make_key_file(path, "authority", "Sluice", nullptr));
  }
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

}  // namespace sluice::net
