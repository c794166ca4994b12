// Reads what ReportWriter wrote, in short transactions and on a connection of its own.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "model/event.h"
#include "model/reservation.h"
#include "model/usage_ledger.h"
#include "store/database.h"

namespace sluice::store {

class ReportReader {
 public:
  // The usage at one moment. Full rows never change, so they can be read later.
  struct Snapshot {
    std::vector<Stretch> recent;
    std::vector<std::int64_t> full_rows;
  };
  using Visit = std::function<void(std::span<const Stretch>)>;

  explicit ReportReader(Database database) : database_(std::move(database)) {}

  // At least all stretches that ran or waited in the period. terms() then has all that they refer to.
  Result<Snapshot> take_snapshot(Period period);
  Result<> read(const Snapshot& snapshot, const Visit& visit);
  const UsageTerms& terms() const { return terms_; }

  // Up to `limit` that touch the period, from after that id.
  Result<std::vector<Event>> events(const ListEvents& query, std::uint64_t after = 0, std::int64_t limit = kForever);

 private:
  Result<> check(std::span<const Stretch> stretches) const;

  Database database_;
  UsageTerms terms_;  // Terms never change or go, so each is read once.
};

}  // namespace sluice::store
