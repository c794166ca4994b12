// What associations and QOS have used: as it is stored, and as sshare and scontrol show it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "model/tres.h"

namespace sluice {

struct TresAmount {
  Tres tres;
  double amount = 0;
};

// Decayed to `as_of`. It includes what running jobs had used by then; the rest of theirs follows from their records.
struct UsageRecord {
  std::uint64_t key = 0;  // See accounting/books.h.
  Instant as_of = 0;
  std::uint32_t period = 0;  // It is void once usage has been reset more often than this.
  double billing_seconds = 0;
  double wall_seconds = 0;
  std::vector<TresAmount> tres_seconds;
};

// Answer: SharePage, in pages. Empty lists select all.
struct ListShares {
  std::vector<std::string> accounts;
  std::vector<std::string> users;
  bool with_tres = false;
  bool only_own = false;  // Of users, only the caller.
};

struct ShareRow {
  AssociationId id = 0;
  AssociationId parent = 0;
  std::string account;
  std::string user;
  std::string partition;
  std::uint32_t shares = 0;
  double normal_shares = 0;
  double usage = 0;
  double normal_usage = 0;
  double effective_usage = 0;
  double factor = 0;
  double level_factor = 0;
  // In minutes.
  TresList tres_limit;
  TresList tres_used;
  TresList tres_running;
};

struct SharePage {
  std::vector<ShareRow> rows;  // By id.
  bool fair_tree = false;
  std::vector<Tres> tracked;
  bool more = false;
};

// scontrol show assoc_mgr. Answer: LimitPage, in pages. Empty lists select all.
struct ListLimits {
  std::vector<std::string> accounts;
  std::vector<std::string> users;
  std::vector<std::string> qos;
  bool with_users = false;
  bool with_associations = false;
  bool with_qos = false;
};

struct LimitPage {
  std::string text;
  bool more = false;
};

}  // namespace sluice
