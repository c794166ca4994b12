#include "store/history_writer.h"

#include "model/history.h"
#include "model/job_family.h"
#include "store/plain_tables.h"

namespace sluice::store {
namespace {

// Of the old and the new value, the greater or the lesser.
#define SLUICE_KEEP(sign, column) \
  column " = CASE WHEN old." column sign "excluded." column " THEN old." column " ELSE excluded." column " END"

Value unless_empty(const std::string& bytes) { return bytes.empty() ? Value(nullptr) : Value(bytes); }

Value or_null(std::optional<JobId> id) { return id ? Value(*id) : Value(nullptr); }

}  // namespace

Result<> HistoryWriter::add(Database& database, const JobRecord& job) {
  const auto columns = jobs_.to_columns(database, job);
  if (!columns) return fail(columns.error());
  const auto place = place_of(attempt_of(job));
  const auto end_time = job.end_time == 0 ? kForever : job.end_time;
  const auto listed = listing_place_of(job);
  const auto task = job.array && !job.array->tasks.single() ? -std::int64_t{listed.task} : listed.task;
  SLUICE_TRY(database.run(
      "REPLACE INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {place, job.submit_time, end_time, job.owner.uid, to_column(listed.first_key), task, columns->record,
       columns->spec, columns->spec_id, job.id, or_null(family_of(job)), to_lower(as_indexed(job.spec->name)),
       unless_empty(job.script_digest), unless_empty(job.environment_digest)}));
  if (users_.insert({job.owner.uid, job.owner.user}).second) {
    SLUICE_TRY(database.run("INSERT OR IGNORE INTO history_users VALUES (?, ?)", {job.owner.user, job.owner.uid}));
  }
  return widen_span(database, {place >> kSpanBits, job.submit_time, end_time});
}

Result<> HistoryWriter::remove(Database& database, AttemptId attempt) {
  const auto spec_id = database.number("DELETE FROM history WHERE place = ? RETURNING spec_id", {place_of(attempt)});
  if (!spec_id) return fail(spec_id.error());
  return *spec_id == 0 ? Result<>() : jobs_.release(database, *spec_id);
}

Result<> HistoryWriter::amend_stored(Database& database, AttemptId attempt, const Amendment& amendment) {
  std::vector<JobPtr> found;
  JobReader reader(database);
  SLUICE_TRY(database.run("SELECT record, spec, spec_id FROM history WHERE place = ?", {place_of(attempt)},
                          [&](const Row& row) { return reader.append(found, row); }));
  if (found.empty()) return {};
  auto job = *found.front();
  amend(job, amendment);
  SLUICE_TRY(remove(database, attempt));
  return add(database, job);
}

Result<> HistoryWriter::apply(Database& database, const HistoryEdit& edit) {
  for (const auto attempt : edit.amended) SLUICE_TRY(amend_stored(database, attempt, edit.amendment));
  for (const auto& job : edit.restored) SLUICE_TRY(add(database, *job));
  for (const auto& step : edit.restored_steps) SLUICE_TRY(write_step(database, step));
  for (const auto& [digest, bytes] : edit.restored_blobs) {
    SLUICE_TRY(database.run("INSERT OR IGNORE INTO blobs VALUES (?, ?)", {digest, *bytes}));
  }
  for (const auto attempt : edit.purged) {
    SLUICE_TRY(database.run(
        "INSERT INTO history_purged AS old SELECT 0, end_time, id FROM history WHERE place = ? "
        "ON CONFLICT (\"only\") DO UPDATE SET " SLUICE_KEEP(">", "last_end") ", " SLUICE_KEEP(">", "highest_id"),
        {place_of(attempt)}));
    SLUICE_TRY(remove(database, attempt));
  }
  for (const auto& [attempt, id] : edit.purged_steps) {
    SLUICE_TRY(database.run("DELETE FROM steps WHERE key = ? AND attempt = ? AND id = ?",
                            {to_column(attempt.job), attempt.number, id}));
  }
  return edit_rows(database, edit);
}

Result<> HistoryWriter::widen_span(Database& database, const Span& span) {
  if (span.number == span_.number && span.first_submit >= span_.first_submit && span.last_end <= span_.last_end) {
    return {};
  }
  const bool same = span.number == span_.number;
  span_ =
      same ? Span{span.number, std::min(span.first_submit, span_.first_submit), std::max(span.last_end, span_.last_end)}
           : span;
  return database.run(
      "INSERT INTO history_spans AS old VALUES (?1, ?2, ?3) ON CONFLICT (span) DO UPDATE "
      "SET " SLUICE_KEEP("<", "first_submit") ", " SLUICE_KEEP(
          ">", "last_end") " WHERE old.first_submit > ?2 OR old.last_end < ?3",
      {span.number, span.first_submit, span.last_end});
}

void HistoryWriter::forget() {
  span_ = {};
  users_.clear();
}

}  // namespace sluice::store
