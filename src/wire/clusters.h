// What commands ask about several clusters, and what those clusters' controllers tell each other.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/accounts.h"
#include "model/federation.h"
#include "model/history.h"

namespace sluice::wire {

// What another cluster's root and SlurmUser may do here.
enum class RootRights : std::uint8_t { Read, Administer, All };

inline RootRights root_rights_for(bool shares_accounts, bool trusts_root) {
  return trusts_root ? RootRights::All : shares_accounts ? RootRights::Administer : RootRights::Read;
}

// A cluster that this one is linked with, as the store has it.
struct LinkedCluster {
  std::string name;
  bool was_joined = false;  // This cluster used its token, and so is the one that dials.
  bool shares_accounts = false;
  RootRights root_rights = RootRights::Read;
  std::string secret;  // What this cluster shows it. If it dials, the digest of what it shows.
  std::string authority_key;
  std::vector<std::string> addresses;
  std::uint16_t port = 0;
  std::vector<std::string> members;  // The other clusters that share its accounts, if this one does.

  bool is_home() const { return was_joined && shares_accounts; }
};

struct ClusterToken {
  std::string digest;
  bool shares_accounts = false;
  bool trusts_root = false;
  Instant expires = 0;
};

// A job whose records another cluster has yet to confirm.
struct UnsentJob {
  JobKey key = JobKey::None;
  JobId id = 0;
  std::uint64_t serial = 0;
};

// Answer: a Script whose text is an encoded ClusterList.
struct ListClusters {};
// Answer: Done, from that cluster, which then serves the connection.
struct VisitCluster {
  std::string name;
};
// Answer: JoinTokenMade.
struct MakeClusterToken {
  std::string secret;
  bool shares_accounts = false;
  bool trusts_root = false;
  Seconds lifetime = 0;
};
// Answer: Done, once the link is up.
struct JoinCluster {
  std::string address;
  std::uint16_t port = 0;
  std::string authority_key;
  std::string token;
  std::string secret;  // The command's choice, so that a retry is known for one.
  bool trusts_root = false;
  bool replaces_accounts = false;
};
// Answer: Done, to both.
struct RemoveCluster {
  std::string name;
};
struct RevokeClusterTokens {};

using ClusterQuestion =
    std::variant<ListClusters, VisitCluster, MakeClusterToken, JoinCluster, RemoveCluster, RevokeClusterTokens>;

enum class Relation : std::uint8_t { Self, Home, Member, External, Unlinked };

struct ClusterView {
  std::string name;
  Relation relation = Relation::Self;
  bool is_up = false;
  std::string address;
  std::uint16_t port = 0;
  RootRights root_rights = RootRights::Read;
  std::string trouble;
  bool has_sent_records = false;
  std::uint64_t unsent_jobs = 0;
  // Only for those in the same federation.
  std::uint32_t federation_index = 0;
  FederationState federation_state = FederationState::Active;
  std::vector<std::string> features;
};

struct ClusterList {
  std::vector<ClusterView> clusters;  // The one that answers comes first.
  std::string federation;
  bool federated_view = false;
};

// The first message on a link, inside an Enrol. The other end has shown the certificate that the token pinned.
struct ClusterGreeting {
  std::string name;
  std::string secret;
  std::uint16_t port = 0;
  // Only to join.
  std::string token;
  std::string obstacle;            // Why it could not share accounts.
  std::vector<std::string> known;  // Names that it has other clusters under.
};

// The first message on a channel, whose caller is the user. Answer: Done; commands' requests follow.
struct Visitor {
  std::string from;
  std::string to;
  std::string user;
  std::string host;
  RootRights most = RootRights::Read;
  std::uint32_t hops = 0;
};

// The rest travel on the link itself. These three begin each link, in this order.
struct ClusterWelcome {
  std::string name;
  bool shares_accounts = false;
  std::vector<std::string> addresses;  // Of all its controllers.
};
// With the home's ids.
struct SharedAccounts {
  bool is_whole = false;
  AccountRecords records;
};
struct Neighbour {
  std::string name;
  std::uint64_t link = 0;  // Another number for each link that it has had with the home; 0 without one.
  std::string address;
  std::uint16_t port = 0;
};
struct Neighbours {
  std::vector<Neighbour> all;
};

struct ClusterBeat {};
// The sender has removed the link for good.
struct Farewell {};

// To the home, under DRAIN+REMOVE.
struct Drained {};

// A letter between two members, which their home passes on.
struct Envelope {
  std::string from;
  std::string to;
  RootRights most = RootRights::Read;
  std::string letter;
};

// Each of the next two tells how a job stands now, so any may be lost or repeated: a new link tells all again.
struct OriginWord {
  enum class Stance : std::uint8_t {
    Offered,
    Withdrawn,
    Granted,
    Cancelled,  // To the one that it was granted to.
    Settled,    // It knows how the job ended there.
    Unknown,
  };
  Stance stance = Stance::Offered;
  JobId id = 0;
  JobKey key = JobKey::None;
  std::uint32_t attempt = 0;
  std::uint64_t claim = 0;
  std::optional<UserId> cancelled_by;
  // Only when it is offered.
  std::uint64_t offer = 0;
  std::vector<Sibling> viable;
  Owner owner;
  std::string spec;
  std::string script_digest;
  std::string environment_digest;
  std::string script;
  std::string environment;
};

struct SiblingWord {
  enum class Stance : std::uint8_t {
    Waits,
    Refuses,
    Claims,
    Releases,  // It will never start the job on that claim.
    Started,
    Requeued,
    Ended,
  };
  Stance stance = Stance::Waits;
  JobId id = 0;
  JobKey key = JobKey::None;  // The origin's.
  std::uint32_t attempt = 0;
  std::uint64_t offer = 0;
  std::uint64_t claim = 0;
  Instant start_time = 0;  // Not 0 if it has had its turn.
  JobState state = JobState::Pending;
  Reason reason = Reason::None;
  ExitStatus exit;
  std::optional<UserId> cancelled_by;
  Hold hold = Hold::None;
  Instant begin = 0;
  std::string refusal;
};

// How far a job that others depend on has come.
struct Fate {
  JobId id = 0;
  std::optional<std::uint32_t> task;
  bool known = false;
  bool started = false;
  bool finished = false;
  bool successful = false;
  Instant start_time = 0;
  bool operator==(const Fate&) const = default;
};
// A job that waits until no sibling has an earlier one of its owner and name.
struct Singleton {
  JobId id = 0;
  UserId owner = 0;
  std::string name;
  Instant submit_time = 0;
};
struct AskFates {
  std::vector<Fate> jobs;
  std::vector<Singleton> singletons;
};
struct Fates {
  std::vector<Fate> jobs;
  std::vector<JobId> clear_singletons;
};

// AccountingStorageExternalHost. Delivered answers the last of a batch, once all of it is durable.
struct Delivery {
  HistoryPage page;
  std::uint64_t batch = 0;  // Not 0 in the last.
};
struct Delivered {
  std::uint64_t batch = 0;
};

using Letter = std::variant<Error, ClusterWelcome, SharedAccounts, Neighbours, ClusterBeat, Farewell, Envelope,
                            OriginWord, SiblingWord, AskFates, Fates, Delivery, Delivered, Drained>;

}  // namespace sluice::wire
