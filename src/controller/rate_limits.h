// SlurmctldParameters=rl_enable: a bucket of tokens for each user.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "model/cluster.h"

namespace sluice::controller {

class RateLimits {
 public:
  enum class Verdict : std::uint8_t { Admit, Refuse, RefuseAndLog };

  // A user for whom the table has no room is admitted: a crowd must not shut a newcomer out.
  Verdict take_token(const RateLimitSettings& settings, UserId user, Instant now);

 private:
  struct Bucket {
    std::uint32_t tokens = 0;
    Instant filled = 0;
    Instant logged = 0;
  };

  static void refill(const RateLimitSettings& settings, Bucket& bucket, Instant now);
  bool make_room(const RateLimitSettings& settings, Instant now);

  std::unordered_map<UserId, Bucket> buckets_;
  Instant swept_ = 0;
};

}  // namespace sluice::controller
