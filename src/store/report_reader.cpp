#include "store/report_reader.h"

#include <algorithm>

#include "store/records.h"
#include "store/stretch_block.h"

namespace sluice::store {
namespace {

template <class Term>
Result<> read_new_terms(Database& database, const char* sql, std::vector<Term>& terms) {
  return database.run(sql, {static_cast<std::int64_t>(terms.size())}, [&](const Row& row) -> Result<> {
    Term term;
    SLUICE_TRY(decode_into(term, row.bytes(1)));
    terms.resize(row.number(0));
    terms.push_back(std::move(term));
    return {};
  });
}

}  // namespace

Result<ReportReader::Snapshot> ReportReader::take_snapshot(Period period) {
  Snapshot snapshot;
  const auto append = [&](const Row& row) { return append_block(snapshot.recent, row.bytes(0)); };
  SLUICE_TRY(database_.transaction([&]() -> Result<> {
    SLUICE_TRY(database_.scan("SELECT stretches FROM usage_of_queue", append));
    SLUICE_TRY(database_.run("SELECT stretches FROM usage WHERE is_full = 0", {}, append));
    return database_.run("SELECT id FROM usage WHERE is_full = 1 AND last_end >= ? AND first_time <= ?",
                         {period.begin, period.end}, [&](const Row& row) -> Result<> {
                           snapshot.full_rows.push_back(row.number(0));
                           return {};
                         });
  }));
  SLUICE_TRY(read_new_terms(database_, "SELECT id, record FROM usage_payers WHERE id >= ? ORDER BY id", terms_.payers));
  SLUICE_TRY(
      read_new_terms(database_, "SELECT id, record FROM usage_charges WHERE id >= ? ORDER BY id", terms_.charges));
  return snapshot;
}

Result<> ReportReader::check(std::span<const Stretch> stretches) const {
  const auto is_known = [&](const Stretch& stretch) {
    return stretch.payer < terms_.payers.size() && stretch.charge < terms_.charges.size();
  };
  if (std::ranges::all_of(stretches, is_known)) return {};
  return fail("the stored usage names accounts or resources that the store lacks");
}

Result<> ReportReader::read(const Snapshot& snapshot, const Visit& visit) {
  SLUICE_TRY(check(snapshot.recent));
  visit(snapshot.recent);
  std::vector<Stretch> stretches;
  for (const auto id : snapshot.full_rows) {
    stretches.clear();
    SLUICE_TRY(database_.run("SELECT stretches FROM usage WHERE id = ?", {id},
                             [&](const Row& row) { return append_block(stretches, row.bytes(0)); }));
    SLUICE_TRY(check(stretches));
    visit(stretches);
  }
  return {};
}

Result<std::vector<Event>> ReportReader::events(const ListEvents& query, std::uint64_t after, std::int64_t limit) {
#define SLUICE_EVENTS(table) \
  "SELECT record FROM " table " NOT INDEXED WHERE id > ? AND end_time >= ? AND start_time <= ? ORDER BY id LIMIT ?"
  const char* sql = query.reservations ? SLUICE_EVENTS("past_reservations") : SLUICE_EVENTS("events");
#undef SLUICE_EVENTS
  std::vector<Event> found;
  SLUICE_TRY(
      database_.run(sql, {static_cast<std::int64_t>(after), query.since, query.until, limit}, decode_each_into(found)));
  return found;
}

}  // namespace sluice::store
