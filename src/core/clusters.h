// The clusters that this one is linked with, and what it owes them. The caller makes digests and carries letters.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/state.h"
#include "wire/clusters.h"

namespace sluice::core {

// A cluster that letters reach now.
struct Contact {
  std::set<JobId> due;               // Those of which it has not heard the latest.
  std::optional<JobId> retell_from;  // A new link hears of all.
  std::deque<wire::Letter> replies;  // About jobs that have no record here.
  bool is_slow = false;              // It has left a claim unanswered, and said nothing since.
};

// At most one is open. It is not stored: after a restart the grant finds none, and is given back.
struct OpenClaim {
  JobId job = 0;
  std::uint64_t number = 0;
  std::string origin;
  Instant deadline = 0;
  Pause starting;  // Until it is granted, so that no lesser job takes the room.
  bool granted = false;
};

struct Clusters {
  template <class T>
  using ByName = std::map<std::string, T, std::less<>>;

  ByName<wire::LinkedCluster> linked;
  ByName<wire::ClusterToken> tokens;  // By digest.
  ByName<Contact> contacts;
  std::function<void()> on_news;  // There is something to send.

  // core/shared_accounts.h
  AccountRecords unshared;
  std::unordered_map<std::uint32_t, std::uint32_t> cluster_ids, qos_ids, association_ids, wckey_ids, resource_ids;

  // core/federation.h
  std::vector<ClusterRecord> federation;  // By index.
  std::uint32_t own_index = 0;
  std::map<JobId, std::uint64_t> live;  // Federated jobs that are not settled, and a hash of what was told of each.
  std::optional<OpenClaim> claim;
  std::uint32_t claims_made = 0;  // In this epoch.

  // core/far_dependencies.h
  std::map<std::pair<JobId, std::uint32_t>, wire::Fate> fates;
  std::map<JobId, std::set<std::string>> singletons;  // With the siblings that have cleared each.

  // core/sent_records.h
  ByName<std::map<JobKey, wire::UnsentJob>> unsent;  // By entry of AccountingStorageExternalHost.
  std::uint32_t unsent_noted = 0;                    // In this epoch.
  ByName<std::uint32_t> senders;                     // With the place of each one's records in history.

  const wire::LinkedCluster* find(std::string_view name) const;
  // The one whose accounts this cluster follows.
  const wire::LinkedCluster* home() const;
  // The link over which that cluster is reached: its own, or the home's.
  const wire::LinkedCluster* link_to(std::string_view name) const;
  void announce() const {
    if (on_news) on_news();
  }
};

inline std::string own_cluster_name(const State& state) { return to_lower(state.site.node.cluster_name); }
// One that was never given before, also across restarts.
inline std::uint64_t next_serial(const State& state, std::uint32_t& count) {
  return state.counters.epoch << 32 | ++count;
}

// After the accounts, and before the jobs.
Result<> restore_clusters(State& state, const std::vector<NamedRecord>& stored);

Result<wire::ClusterToken> make_cluster_token(State& state, const wire::MakeClusterToken& request, std::string digest);
void revoke_cluster_tokens(State& state);
// The greeting has digests in the place of its secrets. With a token, the cluster is linked if it is not yet.
Result<const wire::LinkedCluster*> admit_cluster(State& state, const wire::ClusterGreeting& greeting);
// Why this cluster cannot follow another's accounts; empty if it can.
std::string obstacle_to_sharing(const State& state, bool replaces_accounts);
void save_link(State& state, wire::LinkedCluster link);
void unlink_cluster(State& state, const std::string& name);

}  // namespace sluice::core
