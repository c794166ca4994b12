#include "store/account_tables.h"

#include <memory>

#include "store/records.h"

namespace sluice::store {
namespace {

constexpr std::int64_t kTransactionsPerRead = 256;

// Calls `visit` with each list and its number in the table.
Result<> each_kind(auto& records, auto visit) {
  Result<> outcome;
  std::int64_t kind = 0;
  AccountRecords::each_list(
      [&](auto& list) {
        if (outcome) outcome = visit(++kind, list);
      },
      records);
  return outcome;
}

// Ids are padded, so that they sort as numbers.
std::string key_of(const auto& record) {
  if constexpr (requires { record.id; }) {
    return format("{:010}", record.id);
  } else {
    return record.name;
  }
}

}  // namespace

Result<> read_accounts(Database& database, AccountRecords& records) {
  return each_kind(records, [&]<class Record>(std::int64_t kind, std::vector<Shared<Record>>& list) {
    return database.run("SELECT record FROM account_records WHERE kind = ? ORDER BY key", {kind}, [&](const Row& row) {
      auto record = std::make_shared<Record>();
      list.push_back(record);
      return decode_into(*record, row.bytes(0));
    });
  });
}

Result<> write_accounts(Database& database, const Batch& batch) {
  SLUICE_TRY(each_kind(batch.accounts, [&](std::int64_t kind, const auto& list) -> Result<> {
    for (const auto& record : list) {
      SLUICE_TRY(database.run("REPLACE INTO account_records VALUES (?, ?, ?)",
                              {kind, key_of(*record), wire::encode(*record)}));
    }
    return {};
  }));
  for (const auto& transaction : batch.transactions) {
    SLUICE_TRY(database.run("INSERT INTO transactions (time, record) VALUES (?, ?)",
                            {transaction.time, wire::encode(transaction)}));
  }
  return {};
}

Result<std::vector<Transaction>> read_transactions(Database& database, const ListTransactions& query,
                                                   std::uint64_t after) {
  std::vector<Transaction> found;
  SLUICE_TRY(database.run(
      "SELECT id, record FROM transactions WHERE id > ? AND time BETWEEN ? AND ? ORDER BY id LIMIT ?",
      {static_cast<std::int64_t>(after), query.start, query.end != 0 ? query.end : kForever, kTransactionsPerRead},
      [&](const Row& row) {
        auto decoded = decode_into(found.emplace_back(), row.bytes(1));
        found.back().id = row.number(0);
        return decoded;
      }));
  return found;
}

}  // namespace sluice::store
