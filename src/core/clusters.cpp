#include "core/clusters.h"

#include <algorithm>

#include "base/hex.h"
#include "core/accounts.h"
#include "core/federation.h"
#include "core/sent_records.h"
#include "core/shared_accounts.h"
#include "wire/codec.h"
#include "wire/join_token.h"

namespace sluice::core {
namespace {

constexpr std::string_view kLinkKind = "linked cluster/";
constexpr std::string_view kLinkTokenKind = "cluster token/";
constexpr std::size_t kMaxLinks = 256;
constexpr std::size_t kMaxLinkTokens = 1000;
constexpr std::size_t kMaxNameBytes = 64;
constexpr Seconds kLongestLinkToken = Seconds{30} * 24 * 3600;

std::string record_name(const wire::ClusterToken& token) {
  return format("{}{}", kLinkTokenKind, to_hex(token.digest));
}

void drop_tokens(State& state, auto is_meant) {
  std::erase_if(state.clusters->tokens, [&](const auto& entry) {
    if (!is_meant(entry.second)) return false;
    state.batch.named.push_back({record_name(entry.second)});
    return true;
  });
}

bool can_name_a_cluster(std::string_view name) {
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyz0123456789_-.";
  return !name.empty() && name.size() <= kMaxNameBytes && name != "all" && name.front() != '-' &&
         name.find_first_not_of(kAllowed) == std::string_view::npos;
}

Result<> check_newcomer(const State& state, const wire::ClusterGreeting& greeting, const wire::ClusterToken& token) {
  const auto& clusters = *state.clusters;
  const auto own = own_cluster_name(state);
  for (const auto& name : {own, greeting.name}) {
    if (!can_name_a_cluster(name)) return fail(format("'{}' cannot name one of several clusters", printable(name)));
  }
  if (greeting.name == own) return fail(format("both clusters are called {}; change one's ClusterName", own));
  if (clusters.link_to(greeting.name) != nullptr || std::ranges::count(greeting.known, own) != 0) {
    return fail(format("{} and {} are linked already; see 'sluice clusters' on both", own, greeting.name));
  }
  if (clusters.linked.size() >= kMaxLinks) return fail(format("a cluster may have at most {} links", kMaxLinks));
  if (!token.shares_accounts) return {};
  if (const auto* home = clusters.home()) return fail(format("{} keeps the accounts, so join that", home->name));
  return greeting.obstacle.empty() ? Result<>() : fail(printable(greeting.obstacle));
}

}  // namespace

const wire::LinkedCluster* Clusters::find(std::string_view name) const {
  const auto found = linked.find(name);
  return found != linked.end() ? &found->second : nullptr;
}

const wire::LinkedCluster* Clusters::home() const {
  const auto found = std::ranges::find_if(linked, [](const auto& entry) { return entry.second.is_home(); });
  return found != linked.end() ? &found->second : nullptr;
}

const wire::LinkedCluster* Clusters::link_to(std::string_view name) const {
  const auto* keeper = home();
  return keeper != nullptr && std::ranges::count(keeper->members, name) != 0 ? keeper : find(name);
}

Result<> restore_clusters(State& state, const std::vector<NamedRecord>& stored) {
  auto& clusters = *(state.clusters = std::make_shared<Clusters>());
  for (const auto& [name, bytes] : stored) {
    if (name.starts_with(kLinkKind)) {
      const auto link = wire::decode<wire::LinkedCluster>(bytes);
      if (!link) return fail(link.error());
      clusters.linked[link->name] = *link;
    } else if (name.starts_with(kLinkTokenKind)) {
      const auto token = wire::decode<wire::ClusterToken>(bytes);
      if (!token) return fail(token.error());
      clusters.tokens[token->digest] = *token;
    }
  }
  follow_federation(state);
  return restore_sent_records(state, stored);
}

Result<wire::ClusterToken> make_cluster_token(State& state, const wire::MakeClusterToken& request, std::string digest) {
  auto& clusters = *state.clusters;
  if (request.secret.size() != wire::kJoinSecretBytes) return fail(ErrorCode::Malformed);
  if (request.lifetime <= 0 || request.lifetime > kLongestLinkToken)
    return fail("a lifetime is from one second to 30 days");
  if (const auto* home = request.shares_accounts ? clusters.home() : nullptr)
    return fail(format("{} keeps the accounts, so make the token there, or use --external", home->name));
  drop_tokens(state, [&](const auto& token) { return token.expires < state.now; });
  if (clusters.tokens.size() >= kMaxLinkTokens)
    return fail(format("there may be at most {} unused tokens", kMaxLinkTokens));
  wire::ClusterToken token{std::move(digest), request.shares_accounts, request.trusts_root,
                           state.now + request.lifetime};
  clusters.tokens[token.digest] = token;
  state.batch.named.push_back({record_name(token), wire::encode(token)});
  return token;
}

void revoke_cluster_tokens(State& state) {
  drop_tokens(state, [](const auto& /*token*/) { return true; });
}

Result<const wire::LinkedCluster*> admit_cluster(State& state, const wire::ClusterGreeting& greeting) {
  auto& clusters = *state.clusters;
  const auto* known = clusters.find(greeting.name);
  if (known != nullptr && !known->was_joined && known->secret == greeting.secret) return known;
  if (greeting.token.empty()) return fail("it has removed this cluster; remove it here too, and join again");
  const auto found = clusters.tokens.find(greeting.token);
  if (found == clusters.tokens.end()) return fail("the token is unknown: it has been used or revoked");
  const auto token = found->second;
  if (token.expires < state.now) return fail("the token has expired");
  SLUICE_TRY(check_newcomer(state, greeting, token));
  if (token.shares_accounts) SLUICE_TRY(change_cluster(state, AccountChange::Verb::Add, greeting.name, {}));
  drop_tokens(state, [&](const auto& one) { return one.digest == token.digest; });
  save_link(state, {.name = greeting.name,
                    .shares_accounts = token.shares_accounts,
                    .root_rights = wire::root_rights_for(token.shares_accounts, token.trusts_root),
                    .secret = greeting.secret});
  state.note("cluster {} has joined", greeting.name);
  return clusters.find(greeting.name);
}

std::string obstacle_to_sharing(const State& state, bool replaces_accounts) {
  for (const auto& [name, link] : state.clusters->linked) {
    if (link.shares_accounts) return format("this cluster shares its accounts with {} already", name);
  }
  const auto& directory = state.directory;
  const auto present = [](const auto& records) {
    return std::ranges::count_if(records, [](const auto& record) { return record && !record->deleted; });
  };
  // A new cluster has the account root with its user, and the QOS normal.
  const bool is_new = present(directory.associations()) <= 2 && present(directory.all_qos()) <= 1 &&
                      present(directory.resources()) == 0;
  if (is_new || replaces_accounts) return {};
  return "this cluster has accounts of its own. Take them over with 'sacctmgr dump' here and 'sacctmgr load' there, "
         "and join with --replace-accounts";
}

void save_link(State& state, wire::LinkedCluster link) {
  auto& clusters = *state.clusters;
  const auto before = std::exchange(clusters.linked[link.name], link);
  state.batch.named.push_back({format("{}{}", kLinkKind, link.name), wire::encode(link)});
  for (const auto& member : before.members) {
    if (std::ranges::count(link.members, member) == 0) part_from_sibling(state, member);
  }
}

void unlink_cluster(State& state, const std::string& name) {
  const auto link = std::move(state.clusters->linked.extract(name).mapped());
  state.batch.named.push_back({format("{}{}", kLinkKind, name)});
  state.note("cluster {} is no longer linked with this one", name);
  part_from_sibling(state, name);
  for (const auto& member : link.members) part_from_sibling(state, member);
  if (link.is_home()) {
    forget_federations(state);
  } else if (link.shares_accounts) {
    remove_from_federation(state, name);
  }
}

}  // namespace sluice::core
