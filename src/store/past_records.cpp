#include "store/past_records.h"

#include "store/history_writer.h"

namespace sluice::store {

Result<std::vector<PastAttempt>> attempts_with_id(Database& database, JobId id) {
  std::vector<PastAttempt> found;
  SLUICE_TRY(database.run(
      "SELECT place, uid, submit_time, end_time FROM history WHERE id = ? ORDER BY place", {id}, [&](const Row& row) {
        found.push_back({attempt_at(row.number(0)), static_cast<UserId>(row.number(1)), row.number(2), row.number(3)});
        return Result<>();
      }));
  return found;
}

Result<Purged> purged_jobs(Database& database) {
  Purged purged;
  SLUICE_TRY(database.run("SELECT last_end, highest_id FROM history_purged", {}, [&](const Row& row) {
    purged = {row.number(0), static_cast<JobId>(row.number(1))};
    return Result<>();
  }));
  return purged;
}

Result<JobId> highest_past_id(Database& database) {
  const auto id = database.number("SELECT max(id) FROM history");
  if (!id) return fail(id.error());
  return *id;
}

Result<JobKey> first_key_of_array(Database& database, JobId id, UserId owner) {
  const auto key = database.number(
      "SELECT first_key FROM history INDEXED BY history_by_family WHERE family = ? AND uid = ? ORDER BY place DESC "
      "LIMIT 1",
      {id, owner});
  if (!key) return fail(key.error());
  return static_cast<JobKey>(*key);
}

Result<std::optional<Event>> first_cluster_event(Database& database) {
  std::optional<Event> first;
  SLUICE_TRY(database.run("SELECT record FROM events ORDER BY id", {}, [&](const Row& row) -> Result<> {
    Event event;
    SLUICE_TRY(decode_into(event, row.bytes(0)));
    if (event.kind == EventKind::Cluster && (!first || event.start <= first->start)) first = std::move(event);
    return {};
  }));
  return first;
}

}  // namespace sluice::store
