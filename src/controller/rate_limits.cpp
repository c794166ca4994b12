#include "controller/rate_limits.h"

#include <algorithm>
#include <utility>

namespace sluice::controller {

void RateLimits::refill(const RateLimitSettings& settings, Bucket& bucket, Instant now) {
  bucket.filled = std::min(bucket.filled, now);  // The clock may have been set back.
  const auto periods = (now - bucket.filled) / settings.refill_period;
  bucket.filled += periods * settings.refill_period;
  const auto added = std::min<std::uint64_t>(periods, settings.bucket_size) * settings.refill_rate;
  bucket.tokens = std::min<std::uint64_t>(bucket.tokens + added, settings.bucket_size);
}

// A full bucket is as good as none.
bool RateLimits::make_room(const RateLimitSettings& settings, Instant now) {
  if (buckets_.size() >= settings.table_size && std::exchange(swept_, now) != now) {
    for (auto& [user, bucket] : buckets_) refill(settings, bucket, now);
    std::erase_if(buckets_, [&](const auto& entry) { return entry.second.tokens == settings.bucket_size; });
  }
  return buckets_.size() < settings.table_size;
}

RateLimits::Verdict RateLimits::take_token(const RateLimitSettings& settings, UserId user, Instant now) {
  auto found = buckets_.find(user);
  if (found == buckets_.end()) {
    if (!make_room(settings, now)) return Verdict::Admit;
    found = buckets_.emplace(user, Bucket{settings.bucket_size, now}).first;
  }
  auto& bucket = found->second;
  refill(settings, bucket, now);
  if (bucket.tokens != 0) {
    --bucket.tokens;
    return Verdict::Admit;
  }
  const bool logged_of_late = bucket.logged != 0 && now >= bucket.logged && now - bucket.logged < settings.log_interval;
  if (settings.log_interval < 0 || logged_of_late) return Verdict::Refuse;
  bucket.logged = now;
  return Verdict::RefuseAndLog;
}

}  // namespace sluice::controller
