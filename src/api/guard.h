// Who a request comes from, and whether a page of another site made it.
#pragma once

#include <optional>
#include <string>

#include "api/call.h"
#include "api/policy.h"

namespace sluice::api {

// It remembers its connection's last credentials for a moment, since a user's look-up may be slow.
class Guard {
 public:
  // Sets the call's caller, unless it brings no credentials. Wrong ones fail.
  Result<> identify(Call& call, const PolicyPtr& policy);

 private:
  std::string credentials_;
  PolicyPtr policy_;
  Instant good_until_ = 0;
  Owner caller_;
  Instant caller_expires_ = kForever;
};

// Refuses a request from another origin, and a stranger's to a host name that is not ours (DNS rebinding).
Result<> check_site(const Call& call, const Policy& policy);

}  // namespace sluice::api
