#include "model/sluid.h"

#include <cstdint>
#include <string_view>

namespace sluice {
namespace {

constexpr unsigned kAttemptBits = 20;
constexpr std::string_view kDigits = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

std::string spell(AttemptId attempt) {
  auto number = static_cast<std::uint64_t>(attempt.job) << kAttemptBits | attempt.number % (1U << kAttemptBits);
  std::string text = "s0000000000000";
  for (auto digit = text.rbegin(); number != 0; ++digit, number /= kDigits.size()) {
    *digit = kDigits[number % kDigits.size()];
  }
  return text;
}

}  // namespace

std::string sluid_of(const JobRecord& job) { return spell(attempt_of(job)); }
std::string original_sluid_of(const JobRecord& job) { return spell({job.key}); }

std::optional<AttemptId> parse_sluid(std::string_view text) {
  if (text.size() != spell({}).size() || text.front() != 's' || text.find_first_not_of(kDigits, 1) != text.npos)
    return {};
  std::uint64_t number = 0;
  for (const char digit : text.substr(1)) number = number * kDigits.size() + kDigits.find(digit);
  return AttemptId{JobKey{number >> kAttemptBits}, static_cast<std::uint32_t>(number % (1U << kAttemptBits))};
}

}  // namespace sluice
