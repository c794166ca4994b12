// Writes what reports read. A started job's usage is in usage_of_queue for as long as its record is in the queue, and
// moves to `usage` in the commit that takes the record to history. So any reader finds it exactly once.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/batch.h"
#include "model/usage_ledger.h"
#include "store/database.h"

namespace sluice::store {

class ReportWriter {
 public:
  // The batch's usage and events.
  Result<> write(Database& database, const Batch& batch);
  // After a failed transaction, whose rows may not be there.
  void forget() { *this = {}; }

 private:
  // The ids of payers or of charges.
  struct Terms {
    const char* find_sql;
    const char* add_sql;
    std::unordered_map<std::string, std::uint32_t> known;

    Result<std::uint32_t> id_of(Database& database, std::string record);
  };

  Result<> add_stretches(Database& database, const JobRecord& job, std::vector<Stretch>& stretches);
  Result<> write_live(Database& database, const JobRecord& job);
  Result<> write_past(Database& database, const std::vector<JobPtr>& jobs);

  Terms payers_{"SELECT id FROM usage_payers WHERE record = ?",
                "INSERT INTO usage_payers (record) VALUES (?) RETURNING id"};
  Terms charges_{"SELECT id FROM usage_charges WHERE record = ?",
                 "INSERT INTO usage_charges (record) VALUES (?) RETURNING id"};
  std::optional<std::size_t> loose_;  // How many stretches are in rows that are not full; unset if unknown.
};

Result<> read_open_events(Database& database, std::vector<Event>& events);

}  // namespace sluice::store
