// JSON web tokens: HS256 with the cluster's key, and RS256 with the keys of a site's identity provider.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "model/cluster.h"

namespace sluice::api {

struct Claim {
  std::string user;
  Instant expires = 0;
};

class TokenKeys {
 public:
  // `key_set` is the text of a JWKS file, or empty.
  static Result<TokenKeys> make(std::string secret, std::string_view key_set, std::string user_claim);

  Result<std::string> issue(const std::string& user, Instant now, Seconds lifespan) const;
  // Fails with NotAuthenticated, and never quotes the token.
  Result<Claim> verify(const std::string& token, Instant now) const;

 private:
  std::string secret_;
  std::map<std::string, std::string> public_keys_;  // PEM, by key id.
  std::string user_claim_;
};

}  // namespace sluice::api
