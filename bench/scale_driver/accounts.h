// The accounts, limits and priorities of --accounting.
#pragma once

#include <cstdint>
#include <string>

#include "model/accounts.h"
#include "model/cluster.h"

namespace sluice::bench {

struct Accounting {
  bool enabled = false;
  std::uint32_t associations = 50'000;
  std::uint32_t max_jobs = 1000;  // Of each user.
};

void enforce_accounting(ClusterConfig& config);
// "user1", "user2" and so on, each in one of 200 accounts that may hold a fiftieth of the CPUs.
AccountRecords make_accounts(const Accounting& accounting, const ClusterConfig& config);

}  // namespace sluice::bench
