// Changes to the directory, with the checks of who may make them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "accounting/directory.h"
#include "base/error.h"
#include "model/account_requests.h"

namespace sluice::accounting {

// RawUsage=N
struct UsageSetting {
  bool of_qos = false;  // Else of an association.
  std::uint32_t id = 0;
  std::uint64_t usage = 0;
};

struct Applied {
  AccountRecords records;  // For the store.
  std::vector<Transaction> transactions;
  std::vector<UsageSetting> usage;
  AccountsChanged answer;
};

struct ChangeContext {
  std::string user;
  AdminLevel level = AdminLevel::None;
  Instant now = 0;
  const std::vector<Tres>* tracked = nullptr;       // Beyond the standard ones. Null: a limit may name any.
  std::function<Result<>(const Applied&)> approve;  // If set, it has the last word.
};

// After a failure or a dry run the directory holds what it held before.
Result<Applied> apply(Directory& directory, const ChangeContext& context, const ChangeAccounts& request);

}  // namespace sluice::accounting
