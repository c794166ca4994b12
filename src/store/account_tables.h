// The tables of sacctmgr's records and of its transactions.
#pragma once

#include <cstdint>
#include <vector>

#include "model/account_requests.h"
#include "model/batch.h"
#include "store/database.h"

namespace sluice::store {

Result<> read_accounts(Database& database, AccountRecords& records);
Result<> write_accounts(Database& database, const Batch& batch);
// Those of the query's period that follow the one with id `after`, by id: a few hundred at most, and none at the end.
Result<std::vector<Transaction>> read_transactions(Database& database, const ListTransactions& query,
                                                   std::uint64_t after);

}  // namespace sluice::store
