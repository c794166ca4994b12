// A join token as users copy it: the authority's public key, which pins the controller, and a secret.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace sluice::wire {

constexpr std::size_t kPublicKeyBytes = 32;
constexpr std::size_t kJoinSecretBytes = 16;

struct JoinTokenParts {
  std::string authority_key;
  std::string secret;
};

std::string join_token_text(const JoinTokenParts& parts);
// In any letter case, and with any space around it.
Result<JoinTokenParts> parse_join_token(std::string_view text);

}  // namespace sluice::wire
