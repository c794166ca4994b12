// The hosts that have joined the cluster, the tokens that let them, and the requests about both.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/ids.h"

namespace sluice {

enum class HostRole : std::uint8_t { Compute, Login };

// What a token grants to each host that joins with it.
struct JoinTerms {
  HostRole role = HostRole::Compute;
  bool trusted = false;  // The host vouches for every user, root included.
  Seconds certificate_lifetime = 0;
};

struct JoinToken {
  std::string id;
  std::string digest;  // Of its secret. Blank outside the controller.
  JoinTerms terms;
  std::string host;  // If set, the only name that may use it; it then replaces any host of that name.
  std::uint32_t uses_left = 0;
  Instant expires = 0;
};

struct JoinedHost {
  std::string name;
  JoinTerms terms;
  std::string public_key;
  std::uint64_t serial = 0;  // Of its certificate, through all renewals.
  std::string token_id;
  Instant joined = 0;
  Instant expires = 0;  // When the last certificate that it was sent does.
  bool revoked = false;
};

// Answer: JoinTokenMade.
struct MakeJoinToken {
  std::string secret;  // The command's choice, so that no stored answer has it.
  JoinTerms terms;
  std::string host;
  std::uint32_t uses = 0;
  Seconds lifetime = 0;
};
struct JoinTokenMade {
  std::string id;
  Instant expires = 0;
  std::string authority_key;
  std::string address;  // Of the controller, with its port.
  bool loopback_only = false;
};

enum class RosterVerb : std::uint8_t { Revoke, RevokeToken, Trust, Distrust };

struct ChangeRoster {
  RosterVerb verb = RosterVerb::Revoke;
  std::string names;  // A host list, or tokens' ids.
};

// Answer: RosterList.
struct ListRoster {};
struct HostView {
  JoinedHost host;
  std::string address;  // Empty unless it is connected.
};
struct RosterList {
  std::vector<JoinToken> tokens;
  std::vector<HostView> hosts;
  Instant now = 0;
};

}  // namespace sluice
