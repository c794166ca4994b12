#include "store/archive_load.h"

#include <algorithm>
#include <optional>

#include "model/foreign_keys.h"
#include "store/history_writer.h"
#include "store/plain_tables.h"
#include "store/tables.h"

namespace sluice::store {
namespace {

// How far a node's clock, which times steps, may be behind the controller's.
constexpr Seconds kClockSlack = 3600;

class Planner {
 public:
  Planner(Database database, const std::string& path) : database_(std::move(database)), path_(path) {}

  Result<ArchiveLoad> plan(Archive archive) {
    std::vector<SpecPtr> specs;
    for (const auto& bytes : archive.specs) {
      auto spec = std::make_shared<JobSpec>();
      SLUICE_TRY(decode_into(*spec, bytes));
      specs.push_back(std::move(spec));
    }
    for (const auto& job : archive.jobs) SLUICE_TRY(add_job(job, specs));
    for (const auto& step : archive.steps) SLUICE_TRY(add_step(step));
    for (auto& blob : archive.blobs) SLUICE_TRY(add_blob(std::move(blob)));
    for (auto& row : archive.rows) SLUICE_TRY(add_row(archive.table, std::move(row)));
    return std::move(load_);
  }

 private:
  std::unexpected<Error> foreign() const {
    return fail(
        format("{} is from another store, and this one uses its keys for other records. Load it into a new cluster of "
               "the same name",
               path_));
  }

  // What the store has under the attempt's key: that attempt, or else any other.
  Result<std::optional<JobRecord>> holder_of(AttemptId attempt) {
    if (attempt.job == JobKey::None || attempt_at(place_of(attempt)) != attempt || place_of(attempt) < 0)
      return foreign();
    if (attempt.job < kFirstForeignKey) load_.highest_key = std::max(load_.highest_key, attempt.job);
    std::optional<JobRecord> job;
    const auto read = [&](const Row& row) { return decode_into(job.emplace(), row.bytes(0)); };
    SLUICE_TRY(database_.run("SELECT record FROM history WHERE place BETWEEN ? AND ? ORDER BY place = ? DESC LIMIT 1",
                             {place_of({attempt.job}), place_of({attempt.job, kLastAttempt}), place_of(attempt)},
                             read));
    if (!job) SLUICE_TRY(database_.run("SELECT record FROM jobs WHERE key = ?", {to_column(attempt.job)}, read));
    return job;
  }

  // Returns the edit for a record that is not there yet.
  HistoryEdit* unless(bool is_there) {
    load_.already_there += is_there ? 1 : 0;
    return is_there ? nullptr : &load_.parcel.next_edit();
  }

  Result<> add_job(const ArchivedJob& archived, const std::vector<SpecPtr>& specs) {
    auto job = std::make_shared<JobRecord>();
    SLUICE_TRY(decode_into(*job, archived.record));
    if (archived.spec >= specs.size()) return fail(format("{} lacks the options of job {}", path_, job->id));
    job->spec = specs[archived.spec];
    const auto found = holder_of(attempt_of(*job));
    if (!found) return fail(found.error());
    const auto& holder = *found;
    const bool is_there = holder && holder->attempt == job->attempt;
    if (holder && (holder->id != job->id || holder->owner.uid != job->owner.uid)) return foreign();
    if (is_there && holder->submit_time != job->submit_time) return foreign();
    if (auto* edit = unless(is_there)) edit->restored.push_back(std::move(job));
    return {};
  }

  Result<> add_step(const std::string& bytes) {
    StepRecord step;
    SLUICE_TRY(decode_into(step, bytes));
    const auto found = holder_of(step.attempt);
    if (!found) return fail(found.error());
    const auto& holder = *found;
    if (holder && holder->attempt == step.attempt.number && holder->submit_time > step.end_time + kClockSlack)
      return foreign();
    const auto there = database_.number("SELECT 1 FROM steps WHERE key = ? AND attempt = ? AND id = ?",
                                        {to_column(step.attempt.job), step.attempt.number, step.id});
    if (!there) return fail(there.error());
    if (auto* edit = unless(*there != 0)) edit->restored_steps.push_back(std::move(step));
    return {};
  }

  Result<> add_blob(ArchivedBlob blob) {
    const auto there = database_.number("SELECT 1 FROM blobs WHERE digest = ?", {blob.digest});
    if (!there) return fail(there.error());
    if (auto* edit = unless(*there != 0)) {
      edit->restored_blobs.push_back(
          {std::move(blob.digest), std::make_shared<const std::string>(std::move(blob.bytes))});
    }
    return {};
  }

  Result<> add_row(std::string_view archive_name, TableRow row) {
    const auto table = std::ranges::find(plain_tables(), archive_name, &PlainTable::archive_name);
    const auto fits = [](const auto& cell, const Table::Column& column) {
      return column.is_number ? cell.number.has_value() : !cell.number && cell.bytes;
    };
    if (table == plain_tables().end() || !std::ranges::equal(row.cells, find_table(table->name)->columns, fits)) {
      return fail(format("{} has records that this release does not know", path_));
    }
    row = as_restored(*table, std::move(row));
    std::optional<TableRow> stored;
    SLUICE_TRY(database_.run(database_.keep(format("SELECT * FROM {} WHERE id = ?", table->name)),
                             {*row.cells.front().number}, [&](const Row& found) {
                               stored = as_restored(*table, read_cells(found));
                               return Result<>();
                             }));
    if (stored && *stored != row) return foreign();
    // Usage names its payers by numbers that only the store which wrote it knows.
    if (table->kind == RecordKind::Usage) {
      const auto last_id = database_.driver().last_id(table->name);
      if (!last_id) return fail(last_id.error());
      if (*row.cells.front().number > *last_id)
        return fail(format("{} holds usage, which loads only into the store that wrote it", path_));
    }
    if (auto* edit = unless(stored.has_value())) {
      edit->kind_of_rows = table->kind;
      edit->restored_rows.push_back(std::move(row));
    }
    return {};
  }

  Database database_;
  const std::string& path_;
  ArchiveLoad load_;
};

}  // namespace

Result<ArchiveLoad> plan_load(const Location& location, const std::string& cluster, const std::string& path) {
  auto archive = read_archive(path);
  if (!archive) return fail(archive.error());
  if (archive->cluster != cluster) {
    return fail(format("{} is from cluster {}, and this is {}", path, printable(archive->cluster), cluster));
  }
  auto database = Database::open(location, Database::Access::Read);
  if (!database) return fail(database.error());
  return Planner(std::move(*database), path).plan(std::move(*archive));
}

}  // namespace sluice::store
