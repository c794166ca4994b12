#include "store/report_writer.h"

#include <algorithm>
#include <span>

#include "model/job_marks.h"
#include "store/records.h"
#include "store/stretch_block.h"

namespace sluice::store {
namespace {

// Fewer mean more rows for a report to read. More make the commit that fills a row slower.
constexpr std::size_t kStretchesPerRow = 2048;
constexpr std::size_t kMostKnownTerms = 1 << 17;

Result<> write_row(Database& database, std::span<const Stretch> stretches) {
  Instant first = kForever;
  Instant last = 0;
  for (const auto& stretch : stretches) {
    first = std::min(first, stretch.start - stretch.wait);
    last = std::max(last, stretch.end());
  }
  return database.run("INSERT INTO usage (first_time, last_end, is_full, stretches) VALUES (?, ?, ?, ?)",
                      {first, last, stretches.size() == kStretchesPerRow ? 1 : 0, encode_block(stretches)});
}

Result<> write_event(Database& database, const Event& event) {
  return database.run(event.kind == EventKind::Reservation ? "REPLACE INTO past_reservations VALUES (?, ?, ?, ?)"
                                                           : "REPLACE INTO events VALUES (?, ?, ?, ?)",
                      {static_cast<std::int64_t>(event.id), event.start, event.end, wire::encode(event)});
}

}  // namespace

Result<std::uint32_t> ReportWriter::Terms::id_of(Database& database, std::string record) {
  if (const auto found = known.find(record); found != known.end()) return found->second;
  auto id = database.number(find_sql, {record});
  if (id == 0) id = database.number(add_sql, {record});
  if (!id) return fail(id.error());
  if (known.size() >= kMostKnownTerms) known.clear();
  return known[std::move(record)] = *id;
}

Result<> ReportWriter::add_stretches(Database& database, const JobRecord& job, std::vector<Stretch>& stretches) {
  for (auto& [stretch, charge] : stretches_of(job)) {
    const auto payer_id = payers_.id_of(database, wire::encode(payer_of(job)));
    const auto charge_id = payer_id ? charges_.id_of(database, wire::encode(charge)) : payer_id;
    if (!charge_id) return fail(charge_id.error());
    stretch.payer = *payer_id;
    stretch.charge = *charge_id;
    stretches.push_back(stretch);
  }
  return {};
}

Result<> ReportWriter::write_live(Database& database, const JobRecord& job) {
  std::vector<Stretch> stretches;
  SLUICE_TRY(add_stretches(database, job, stretches));
  if (!stretches.empty()) {
    return database.run("REPLACE INTO usage_of_queue VALUES (?, ?)", {to_column(job.key), encode_block(stretches)});
  }
  if (job.attempt == 0 && !has_mark(job, Mark::TakenBack)) return {};
  return database.run("DELETE FROM usage_of_queue WHERE key = ?", {to_column(job.key)});
}

// Each commit adds a row of its own, until there are enough stretches to fill one.
Result<> ReportWriter::write_past(Database& database, const std::vector<JobPtr>& jobs) {
  std::vector<Stretch> stretches;
  for (const auto& job : jobs) SLUICE_TRY(add_stretches(database, *job, stretches));
  if (stretches.empty()) return {};
  if (loose_ && *loose_ + stretches.size() < kStretchesPerRow) {
    *loose_ += stretches.size();
    return write_row(database, stretches);
  }
  SLUICE_TRY(database.run("DELETE FROM usage WHERE is_full = 0 RETURNING stretches", {},
                          [&](const Row& row) { return append_block(stretches, row.bytes(0)); }));
  std::ranges::sort(stretches, {}, &Stretch::end);
  for (std::span<const Stretch> rest = stretches; !rest.empty();) {
    const auto count = std::min(rest.size(), kStretchesPerRow);
    SLUICE_TRY(write_row(database, rest.first(count)));
    rest = rest.subspan(count);
  }
  loose_ = stretches.size() % kStretchesPerRow;
  return {};
}

Result<> ReportWriter::write(Database& database, const Batch& batch) {
  for (const auto& job : batch.jobs) SLUICE_TRY(write_live(database, *job));
  for (const auto key : batch.removed_jobs) {
    SLUICE_TRY(database.run("DELETE FROM usage_of_queue WHERE key = ?", {to_column(key)}));
  }
  SLUICE_TRY(write_past(database, batch.history));
  for (const auto& event : batch.events) SLUICE_TRY(write_event(database, event));
  return {};
}

Result<> read_open_events(Database& database, std::vector<Event>& events) {
  return database.run(
      "SELECT record, 0, id FROM events WHERE end_time = ?1 UNION ALL "
      "SELECT record, 1, id FROM past_reservations WHERE end_time = ?1 ORDER BY 2, 3",
      {kForever}, decode_each_into(events));
}

}  // namespace sluice::store
