// Which hosts have joined, and which tokens let more of them in. The caller makes digests, serials and certificates.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/state.h"
#include "model/roster.h"

namespace sluice::core {

class Roster {
 public:
  std::map<std::string, JoinToken, std::less<>> tokens;       // By id.
  std::map<std::string, JoinedHost, std::less<>> hosts;       // By name.
  std::map<std::uint64_t, JoinedHost> revoked;                // By serial, until their certificates have expired.
  std::map<std::string, std::string, std::less<>> spent_vms;  // The last of each name that was made elsewhere.

  // The holder of that certificate, unless it is revoked.
  const JoinedHost* find(std::string_view name, std::uint64_t serial) const;
  std::vector<std::uint64_t> revoked_serials() const;
};

Result<> restore_roster(State& state, const std::vector<NamedRecord>& stored);

Result<JoinToken> make_token(State& state, const Actor& actor, const MakeJoinToken& request, std::string digest);
Result<> change_roster(State& state, const Actor& actor, const ChangeRoster& request);

bool is_token(const State& state, std::string_view digest);

struct Application {
  std::string digest;  // Of the secret that it showed.
  std::string name;
  std::string public_key;
  std::uint64_t serial = 0;  // For its certificate, should it get a new one.
};
// A host that asks again with the same key and token gets the same answer, and uses nothing up.
Result<JoinedHost> enrol(State& state, const Application& application);
// For a VM that its cloud has vouched for, which `vm` names for all time. Each VM joins once.
Result<JoinedHost> enrol_vm(State& state, const Application& application, const std::string& vm, HostRole role);
// The VM that had the name is gone, and its key with it.
void forget_host(State& state, const std::string& name);
// Once a third of its certificate's life has passed, it notes a later end and returns the host.
const JoinedHost* renew_if_due(State& state, std::string_view name, std::uint64_t serial, Instant expires);

}  // namespace sluice::core
