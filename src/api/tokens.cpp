#include "api/tokens.h"

#include <jwt.h>

#include <cstdlib>
#include <memory>

#include "api/key_set.h"
#include "base/text.h"
#include "net/openssl.h"

namespace sluice::api {
namespace {

using Jwt = net::Owned<jwt_t, jwt_free>;

constexpr std::size_t kMaxTokenBytes = 16 << 10;
// For an identity provider whose clock is ahead.
constexpr Seconds kClockSlack = 60;

const unsigned char* bytes_of(const std::string& key) { return reinterpret_cast<const unsigned char*>(key.data()); }

// With no key the signature is not checked.
Jwt decode(const std::string& token, const std::string* key) {
  jwt_t* decoded = nullptr;
  const int error = key == nullptr ? jwt_decode(&decoded, token.c_str(), nullptr, 0)
                                   : jwt_decode(&decoded, token.c_str(), bytes_of(*key), static_cast<int>(key->size()));
  return Jwt(error == 0 ? decoded : nullptr);
}

std::string_view text_or_empty(const char* text) { return text == nullptr ? "" : text; }

std::unexpected<Error> refuse_token(std::string why) { return fail(ErrorCode::NotAuthenticated, std::move(why)); }

}  // namespace

Result<TokenKeys> TokenKeys::make(std::string secret, std::string_view key_set, std::string user_claim) {
  TokenKeys keys;
  keys.secret_ = std::move(secret);
  keys.user_claim_ = std::move(user_claim);
  if (key_set.empty()) return keys;
  auto public_keys = read_key_set(key_set);
  SLUICE_TRY(public_keys);
  keys.public_keys_ = std::move(*public_keys);
  return keys;
}

Result<std::string> TokenKeys::issue(const std::string& user, Instant now, Seconds lifespan) const {
  jwt_t* made = nullptr;
  if (jwt_new(&made) != 0) throw std::bad_alloc();
  const Jwt jwt(made);
  const bool filled = jwt_add_grant_int(made, "iat", now) == 0 && jwt_add_grant_int(made, "exp", now + lifespan) == 0 &&
                      jwt_add_grant(made, "sun", user.c_str()) == 0 &&
                      jwt_set_alg(made, JWT_ALG_HS256, bytes_of(secret_), static_cast<int>(secret_.size())) == 0;
  const net::Owned<char, std::free> text(filled ? jwt_encode_str(made) : nullptr);
  if (!text) return fail(format("no token can be made for {}", printable(user)));
  return text.get();
}

Result<Claim> TokenKeys::verify(const std::string& token, Instant now) const {
  const auto unchecked = token.size() <= kMaxTokenBytes ? decode(token, nullptr) : nullptr;
  if (!unchecked) return refuse_token("that is not a JSON web token");
  // The algorithm picks the kind of key, so a public key can never serve as a secret.
  const auto algorithm = jwt_str_alg(std::string(text_or_empty(jwt_get_header(unchecked.get(), "alg"))).c_str());
  const std::string* key = algorithm == JWT_ALG_HS256 ? &secret_ : nullptr;
  if (algorithm == JWT_ALG_RS256) {
    const auto found = public_keys_.find(std::string(text_or_empty(jwt_get_header(unchecked.get(), "kid"))));
    if (found == public_keys_.end()) return refuse_token("the token's key id is not in the cluster's key set");
    key = &found->second;
  }
  if (key == nullptr) return refuse_token("a token must be signed with HS256 or RS256");
  const auto jwt = decode(token, key);
  if (!jwt || jwt_get_alg(jwt.get()) != algorithm) return refuse_token("the token's signature is wrong");

  Claim claim{.expires = std::min<Instant>(jwt_get_grant_int(jwt.get(), "exp"), kForever)};
  if (claim.expires <= 0) return refuse_token("the token does not say, in whole seconds, when it expires");
  if (claim.expires <= now) return refuse_token("the token has expired");
  if (jwt_get_grant_int(jwt.get(), "nbf") > now + kClockSlack) return refuse_token("the token is not valid yet");
  // Users can often choose their own `username` at a provider, so a claim that the site names is the only one that
  // counts.
  const bool by_site_claim = algorithm == JWT_ALG_RS256 && !user_claim_.empty();
  for (const char* name : {user_claim_.c_str(), "sun", "username"}) {
    if (*name != '\0') claim.user = text_or_empty(jwt_get_grant(jwt.get(), name));
    if (!claim.user.empty()) return claim;
    if (by_site_claim) break;
  }
  return refuse_token("the token names no user");
}

}  // namespace sluice::api
