#include "core/roster.h"

#include <algorithm>

#include "base/hex.h"
#include "base/hostlist.h"
#include "config/nodes.h"
#include "core/cloud.h"
#include "core/nodes.h"
#include "wire/codec.h"
#include "wire/join_token.h"

namespace sluice::core {
namespace {

constexpr std::string_view kTokenKind = "join token/";
constexpr std::string_view kHostKind = "host/";
constexpr std::string_view kSpentKind = "joined vm/";
constexpr std::string_view kVmToken = "vm-";
// No list of revoked certificates gets those of deleted VMs, so they are short. A host renews its own.
constexpr Seconds kVmCertificateLifetime = Seconds{3} * 24 * 3600;
// A VM that is made elsewhere may be stopped for weeks, and joins only once.
constexpr Seconds kOutsideVmCertificateLifetime = Seconds{90} * 24 * 3600;
constexpr std::size_t kIdBytes = 6;
constexpr std::size_t kMaxTokens = 100'000;
constexpr Seconds kLongestLifetime = Seconds{3650} * 24 * 3600;

std::string id_of(std::string_view digest) { return to_hex(digest.substr(0, kIdBytes)); }
std::string record_name(const JoinToken& token) { return format("{}{}", kTokenKind, token.id); }
std::string record_name(const JoinedHost& host) { return format("{}{}", kHostKind, host.serial); }

void save(State& state, const auto& record) {
  state.batch.named.push_back({record_name(record), wire::encode(record)});
}

void forget_expired(State& state, auto& records) {
  std::erase_if(records, [&](const auto& entry) {
    if (entry.second.expires >= state.now) return false;
    state.batch.named.push_back({record_name(entry.second)});
    return true;
  });
}

void revoke(State& state, const std::string& name) {
  auto host = std::move(state.roster->hosts.extract(name).mapped());
  host.revoked = true;
  save(state, host);
  state.roster->revoked[host.serial] = std::move(host);
}

// A host goes by the name of the one node whose NodeHostname it is.
std::string name_for(const ClusterConfig& config, const std::string& asked) {
  if (find_node(config, asked) || std::ranges::count(config.nodes, asked, &NodeConfig::host_name) != 1) return asked;
  return std::ranges::find(config.nodes, asked, &NodeConfig::host_name)->name;
}

// ResumeProgram has been asked for a cloud node, and no host has joined for it since.
bool awaits_new_host(const State& state, const Node* node) {
  if (node == nullptr || node->record.power.stage != PowerStage::Starting) return false;
  const auto last = state.roster->hosts.find(node->record.name);
  return state.config->nodes[state.index_of(*node)].state == InitialNodeState::Cloud &&
         last != state.roster->hosts.end() && last->second.joined < node->record.power.since;
}

const JoinedHost& admit(State& state, const std::string& name, const Application& application, const JoinTerms& terms,
                        const std::string& token_id) {
  if (state.roster->hosts.contains(name)) revoke(state, name);
  const auto& host = state.roster->hosts[name] = {.name = name,
                                                  .terms = terms,
                                                  .public_key = application.public_key,
                                                  .serial = application.serial,
                                                  .token_id = token_id,
                                                  .joined = state.now,
                                                  .expires = state.now + terms.certificate_lifetime};
  save(state, host);
  state.note("host {} joined with token {}", name, token_id);
  return host;
}

// Whoever holds a token that names no host must not be able to pass for one that the cluster knows.
Result<> check_unclaimed(State& state, const std::string& name) {
  const Node* node = state.find_node(name);
  const bool has_been_here = node != nullptr && !node->record.incarnation.empty();
  const bool is_vm = node != nullptr && state.cloud && is_vm_node(state, *node);
  const bool is_taken =
      is_vm || ((has_been_here || state.roster->hosts.contains(name)) && !awaits_new_host(state, node));
  if (!is_taken && std::ranges::count(state.config->daemons.controllers, name, &ControllerHost::name) == 0) return {};
  return fail(format("the name {0} is taken; a token from 'sluice hosts token --name {0}' takes it over", name));
}

Result<> revoke_tokens(State& state, const Actor& actor, const std::vector<std::string>& ids) {
  auto& tokens = state.roster->tokens;
  for (const auto& id : ids) {
    if (!tokens.contains(id)) return fail(format("there is no token {}", config::excerpt(id)));
  }
  for (const auto& id : ids) {
    if (const auto token = tokens.extract(id)) state.batch.named.push_back({record_name(token.mapped())});
    state.note("join token {} revoked by {}", id, actor.identity.user);
  }
  return {};
}

}  // namespace

const JoinedHost* Roster::find(std::string_view name, std::uint64_t serial) const {
  const auto found = hosts.find(name);
  return found != hosts.end() && found->second.serial == serial ? &found->second : nullptr;
}

std::vector<std::uint64_t> Roster::revoked_serials() const {
  std::vector<std::uint64_t> serials;
  serials.reserve(revoked.size());
  for (const auto& [serial, host] : revoked) serials.push_back(serial);
  return serials;
}

Result<> restore_roster(State& state, const std::vector<NamedRecord>& stored) {
  auto& roster = *(state.roster = std::make_shared<Roster>());
  for (const auto& [name, bytes] : stored) {
    if (name.starts_with(kTokenKind)) {
      const auto token = wire::decode<JoinToken>(bytes);
      if (!token) return fail(token.error());
      roster.tokens[token->id] = *token;
    } else if (name.starts_with(kSpentKind)) {
      roster.spent_vms[name.substr(kSpentKind.size())] = bytes;
    } else if (name.starts_with(kHostKind)) {
      const auto host = wire::decode<JoinedHost>(bytes);
      if (!host) return fail(host.error());
      (host->revoked ? roster.revoked[host->serial] : roster.hosts[host->name]) = *host;
    }
  }
  return {};
}

Result<JoinToken> make_token(State& state, const Actor& actor, const MakeJoinToken& request, std::string digest) {
  if (!actor.is_superuser()) return fail(ErrorCode::AccessDenied);
  if (request.secret.size() != wire::kJoinSecretBytes || request.terms.role > HostRole::Login)
    return fail(ErrorCode::Malformed);
  for (const auto lifetime : {request.lifetime, request.terms.certificate_lifetime}) {
    if (lifetime <= 0 || lifetime > kLongestLifetime) return fail("a lifetime is from one second to 3650 days");
  }
  if (request.uses == 0) return fail("a token needs at least one use");
  if (!request.host.empty() && !config::is_free_name(request.host)) {
    return fail(format("'{}' cannot name a host", config::excerpt(request.host)));
  }
  auto& tokens = state.roster->tokens;
  forget_expired(state, tokens);
  if (tokens.size() >= kMaxTokens)
    return fail(format("there may be at most {} tokens that have not expired", kMaxTokens));
  JoinToken token{id_of(digest), std::move(digest), request.terms,
                  request.host,  request.uses,      state.now + request.lifetime};
  if (!tokens.try_emplace(token.id, token).second) return fail("that token exists already");
  save(state, token);
  state.note("join token {} made by {}", token.id, actor.identity.user);
  return token;
}

Result<> change_roster(State& state, const Actor& actor, const ChangeRoster& request) {
  if (!actor.is_superuser()) return fail(ErrorCode::AccessDenied);
  const auto names = expand_hostlist(request.names);
  if (!names) return fail(names.error());
  if (request.verb == RosterVerb::RevokeToken) return revoke_tokens(state, actor, *names);
  auto& hosts = state.roster->hosts;
  for (const auto& name : *names) {
    if (!hosts.contains(name)) return fail(format("no host called {} has joined", config::excerpt(name)));
  }
  forget_expired(state, state.roster->revoked);
  for (const auto& name : std::set(names->begin(), names->end())) {
    auto& host = hosts.at(name);
    if (request.verb == RosterVerb::Revoke) {
      Node* node = host.terms.role == HostRole::Compute ? state.find_node(name) : nullptr;
      revoke(state, name);
      state.note("host {} revoked by {}", name, actor.identity.user);
      if (node != nullptr) shut_out(state, *node, "Host revoked", actor.identity);
    } else {
      host.terms.trusted = request.verb == RosterVerb::Trust;
      save(state, host);
      state.note("host {} {} by {}", name, host.terms.trusted ? "trusted" : "distrusted", actor.identity.user);
    }
  }
  return {};
}

bool is_token(const State& state, std::string_view digest) { return state.roster->tokens.contains(id_of(digest)); }

Result<JoinedHost> enrol(State& state, const Application& application) {
  auto& roster = *state.roster;
  const auto found = roster.tokens.find(id_of(application.digest));
  if (found == roster.tokens.end() || found->second.digest != application.digest) {
    return fail("the token is unknown: it was revoked, or expired a while ago");
  }
  JoinToken& token = found->second;
  if (token.expires < state.now) return fail("the token has expired");
  const bool computes = token.terms.role == HostRole::Compute;
  const auto name = !token.host.empty() ? token.host
                    : computes          ? name_for(*state.config, application.name)
                                        : application.name;
  const auto known = roster.hosts.find(name);
  if (known != roster.hosts.end() && known->second.token_id == token.id &&
      known->second.public_key == application.public_key) {
    return known->second;
  }
  if (token.uses_left == 0) return fail("the token has been used");
  if (application.public_key.size() != wire::kPublicKeyBytes) return fail(ErrorCode::Malformed);
  if (!config::is_free_name(name)) return fail(format("'{}' cannot name a host", config::excerpt(name)));
  if (!computes && state.find_node(name) != nullptr)
    return fail(format("{} is a node, so it cannot be a login host", name));
  if (token.host.empty()) SLUICE_TRY(check_unclaimed(state, name));

  if (token.uses_left != kUnlimited) --token.uses_left;
  save(state, token);
  return admit(state, name, application, token.terms, token.id);
}

Result<JoinedHost> enrol_vm(State& state, const Application& application, const std::string& vm, HostRole role) {
  auto& roster = *state.roster;
  const auto& name = application.name;
  const auto token_id = format("{}{}", kVmToken, vm);
  const auto known = roster.hosts.find(name);
  const bool is_known = known != roster.hosts.end() && known->second.token_id == token_id;
  if (is_known && known->second.public_key == application.public_key) return known->second;
  const auto spent = roster.spent_vms.find(name);
  if (is_known || (spent != roster.spent_vms.end() && spent->second == vm)) return fail("that VM has joined already");
  if (application.public_key.size() != wire::kPublicKeyBytes) return fail(ErrorCode::Malformed);
  const Node* node = state.find_node(name);
  const bool is_managed = node != nullptr && is_vm_node(state, *node);
  if (!is_managed) {
    if (node != nullptr && (node->record.definition.empty() || role == HostRole::Login))
      return fail(format("{} is a node of another kind", name));
    if (spent == roster.spent_vms.end() ||
        (known != roster.hosts.end() && !known->second.token_id.starts_with(kVmToken)))
      SLUICE_TRY(check_unclaimed(state, name));
    state.batch.named.push_back({format("{}{}", kSpentKind, name), roster.spent_vms[name] = vm});
  }
  const auto lifetime = is_managed ? kVmCertificateLifetime : kOutsideVmCertificateLifetime;
  return admit(state, name, application, {role, role == HostRole::Login, lifetime}, token_id);
}

void forget_host(State& state, const std::string& name) {
  if (const auto host = state.roster->hosts.extract(name)) state.batch.named.push_back({record_name(host.mapped())});
}

const JoinedHost* renew_if_due(State& state, std::string_view name, std::uint64_t serial, Instant expires) {
  if (state.roster->find(name, serial) == nullptr) return nullptr;
  JoinedHost& host = state.roster->hosts.find(name)->second;
  const auto lifetime = host.terms.certificate_lifetime;
  // Whatever a host claims, it costs at most a signature and a commit each second.
  if (expires > state.now + lifetime * 2 / 3 || host.expires >= state.now + lifetime) return nullptr;
  host.expires = state.now + lifetime;
  save(state, host);
  return &host;
}

}  // namespace sluice::core
