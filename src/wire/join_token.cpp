#include "wire/join_token.h"

#include "base/hex.h"
#include "base/text.h"

namespace sluice::wire {
namespace {

constexpr std::string_view kPrefix = "sluice1";
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Empty unless it is that many bytes.
std::string bytes_in(std::string_view hex, std::size_t size) {
  return hex.size() == 2 * size ? from_hex(hex).value_or("") : "";
}

}  // namespace

std::string join_token_text(const JoinTokenParts& parts) {
  return format("{}-{}-{}", kPrefix, to_hex(parts.authority_key), to_hex(parts.secret));
}

Result<JoinTokenParts> parse_join_token(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (const auto words = split(trim(text), "-"); words.size() == 3 && iequals(words[0], kPrefix)) {
    JoinTokenParts parts{bytes_in(words[1], kPublicKeyBytes), bytes_in(words[2], kJoinSecretBytes)};
    if (!parts.authority_key.empty() && !parts.secret.empty()) return parts;
  }
  return fail("that is not a whole join token; 'sluice hosts token' makes one");
}

}  // namespace sluice::wire
