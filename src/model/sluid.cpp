#include "model/sluid.h"

#include <cstdint>
#include <string_view>

namespace sluice {
namespace {

constexpr unsigned kAttemptBits = 20;

std::string spell(AttemptId attempt) {
  constexpr std::string_view kDigits = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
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

}  // namespace sluice
