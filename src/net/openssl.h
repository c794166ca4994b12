// What authority.cpp and tls.cpp share. A certificate's subject has the role as its OU, and the name as its CN.
#pragma once

#include <openssl/evp.h>
#include <openssl/x509.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "net/link.h"

namespace sluice::net {

template <auto Free>
struct Freeing {
  void operator()(auto* object) const { Free(object); }
};
template <class T, auto Free>
using Owned = std::unique_ptr<T, Freeing<Free>>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Certificate = Owned<X509, X509_free>;

// The date that X.509 has for "never".
constexpr Instant kEndOfCalendar = 253'402'300'799;

// A PEM file: a private key, its certificate, and then that of the authority unless this is the authority.
struct KeyFile {
  Key key;
  std::vector<Certificate> certificates;
};

// Comes before any other use of the library.
void start_openssl();
// Before that, in a process that meets other authorities' certificates or libpq's SCRAM. The first call holds.
void start_openssl_with_digests();
// "what: <the library's reason>"
std::unexpected<Error> fail_openssl(std::string_view what);

Result<KeyFile> read_key_file(const std::string& path, std::size_t certificates);
// From the text of such a file, which `path` names in errors.
Result<KeyFile> parse_key_file(std::string_view text, const std::string& path, std::size_t certificates);
// Without a key, the certificates alone.
Result<std::string> to_pem(EVP_PKEY* key, const std::vector<X509*>& certificates);
Result<> write_key_file(const std::string& path, EVP_PKEY& key, const std::vector<X509*>& certificates,
                        Durability survives);

std::string_view role_name(Role role);
Result<PeerIdentity> identity_of(const X509& certificate);
Proof proof_of(const X509& certificate);

// Public keys travel as their 32 bytes. Null for any other length.
Key key_from(std::string_view public_key);
std::string public_key_of(const EVP_PKEY& key);

}  // namespace sluice::net
