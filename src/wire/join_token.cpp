#include "wire/join_token.h"

#include "base/text.h"

namespace sluice::wire {
namespace {

constexpr std::string_view kPrefix = "sluice1";
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Empty unless it is that many bytes.
std::string from_hex(std::string_view text, std::size_t size) {
  if (text.size() != 2 * size) return {};
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(2)) {
    unsigned char byte = 0;
    if (std::from_chars(text.data(), text.data() + 2, byte, 16).ptr != text.data() + 2) return {};
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace

std::string to_hex(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += format("{:02x}", byte);
  return text;
}

std::string join_token_text(const JoinTokenParts& parts) {
  return format("{}-{}-{}", kPrefix, to_hex(parts.authority_key), to_hex(parts.secret));
}

Result<JoinTokenParts> parse_join_token(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (const auto words = split(trim(text), "-"); words.size() == 3 && iequals(words[0], kPrefix)) {
    JoinTokenParts parts{from_hex(words[1], kPublicKeyBytes), from_hex(words[2], kJoinSecretBytes)};
    if (!parts.authority_key.empty() && !parts.secret.empty()) return parts;
  }
  return fail("that is not a whole join token; 'sluice hosts token' makes one");
}

}  // namespace sluice::wire
