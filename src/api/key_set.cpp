#include "api/key_set.h"

#include <absl/strings/escaping.h>
#include <openssl/core_names.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>

#include <boost/json/value.hpp>

#include "api/body.h"
#include "base/text.h"
#include "net/openssl.h"

namespace sluice::api {
namespace {

using net::Owned;

constexpr int kLeastModulusBits = 2048;

std::string text_of(const boost::json::object& key, std::string_view name) {
  const auto* member = key.if_contains(name);
  return member != nullptr && member->is_string() ? std::string(member->get_string()) : "";
}

Owned<BIGNUM, BN_free> number_of(const boost::json::object& key, std::string_view name) {
  std::string bytes;
  if (!absl::WebSafeBase64Unescape(text_of(key, name), &bytes) || bytes.empty()) return nullptr;
  const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
  return Owned<BIGNUM, BN_free>(BN_bin2bn(start, static_cast<int>(bytes.size()), nullptr));
}

Result<std::string> pem_of(const boost::json::object& key) {
  const auto modulus = number_of(key, "n");
  const auto exponent = number_of(key, "e");
  if (!modulus || !exponent) return fail("its n or e is missing, or not base64url");
  if (BN_num_bits(modulus.get()) < kLeastModulusBits) return fail(format("it has under {} bits", kLeastModulusBits));
  const Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> builder(OSSL_PARAM_BLD_new());
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get());
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get());
  const Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(OSSL_PARAM_BLD_to_param(builder.get()));
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr));
  EVP_PKEY* made = nullptr;
  if (EVP_PKEY_fromdata_init(context.get()) != 1 ||
      EVP_PKEY_fromdata(context.get(), &made, EVP_PKEY_PUBLIC_KEY, parameters.get()) != 1) {
    return net::fail_openssl("it is no RSA key");
  }
  const net::Key public_key(made);
  const Owned<BIO, BIO_free> sink(BIO_new(BIO_s_mem()));
  if (PEM_write_bio_PUBKEY(sink.get(), made) != 1) return net::fail_openssl("it is no RSA key");
  char* text = nullptr;
  const std::size_t size = BIO_get_mem_data(sink.get(), &text);
  return std::string(text, size);
}

}  // namespace

Result<std::map<std::string, std::string>> read_key_set(std::string_view text) {
  const auto document = parse_json(text);
  if (!document) return fail(document.error().detail);
  const auto* keys = document->is_object() ? document->get_object().if_contains("keys") : nullptr;
  if (keys == nullptr || !keys->is_array()) return fail("it has no list of \"keys\"");
  std::map<std::string, std::string> found;
  for (const auto& entry : keys->get_array()) {
    const auto* key = entry.if_object();
    if (key == nullptr || text_of(*key, "kty") != "RSA" || text_of(*key, "use") == "enc") continue;
    if (const auto algorithm = text_of(*key, "alg"); !algorithm.empty() && algorithm != "RS256") continue;
    auto pem = pem_of(*key);
    if (!pem) return fail(format("key '{}': {}", printable(text_of(*key, "kid")), describe(pem.error())));
    found[text_of(*key, "kid")] = std::move(*pem);
  }
  if (found.empty()) return fail("it has no key for RS256");
  return found;
}

}  // namespace sluice::api
