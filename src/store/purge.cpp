#include "store/purge.h"

#include <algorithm>
#include <map>

#include "base/file.h"
#include "model/purge_age.h"
#include "store/history_writer.h"

namespace sluice::store {
namespace {

// A file is in memory while it is written or loaded.
constexpr std::uint64_t kRecordsPerFile = 20'000;
constexpr std::size_t kBytesPerFile = 32 << 20;
constexpr std::int64_t kRowsPerSlice = 1024;

}  // namespace

Purge::Purge(Location location, std::string cluster, RetentionPolicy policy, Instant now)
    : location_(std::move(location)), cluster_(std::move(cluster)), policy_(std::move(policy)) {
  if (policy_.folder.empty()) policy_.folder = resolve_path(folder_of(location_.file()), "archive");
  std::map<RecordKind, Instant> cutoffs;
  for (const auto& [kind, age] : policy_.rules) cutoffs[kind] = cutoff_of(age, now);
  // No step outlasts its job, since nothing could show it.
  if (const auto jobs = cutoffs.find(RecordKind::Job); jobs != cutoffs.end()) {
    cutoffs[RecordKind::Step] = std::max(cutoffs[RecordKind::Step], jobs->second);
  }
  for (const auto& [kind, cutoff] : cutoffs) {
    stages_.insert(kind == RecordKind::Step ? stages_.begin() : stages_.end(), {kind, cutoff});
  }
}

bool Purge::is_full() const { return parcel_.records >= kRecordsPerFile || bytes_ >= kBytesPerFile; }
bool Purge::is_archived() const { return archives(policy_, stages_.front().kind); }

Result<bool> Purge::read_steps(Instant cutoff) {
  // Later keys are of jobs that came after the cutoff, or that are still in the queue.
  const auto spans = database_->number("SELECT max(span) + 1 FROM history_spans WHERE first_submit < ?", {cutoff});
  if (!spans) return fail(spans.error());
  records_.table = kStepTable;
  std::int64_t rows = 0;
  SLUICE_TRY(database_->run_while(
      "SELECT record FROM steps WHERE (key, attempt, id) > (?, ?, ?) AND key < ? ORDER BY key, attempt, id LIMIT ?",
      {to_column(last_step_.attempt.job), last_step_.attempt.number, last_step_.id,
       to_column(attempt_at(*spans << kSpanBits).job), kRowsPerSlice},
      [&](const Row& row) -> Result<bool> {
        StepRecord step;
        SLUICE_TRY(decode_into(step, row.bytes(0)));
        ++rows;
        last_step_ = {step.attempt, step.id};
        if (!is_over(step.state) || step.end_time >= cutoff) return true;
        parcel_.next_edit().purged_steps.push_back(last_step_);
        records_.cover(step.start_time, step.end_time);
        if (is_archived()) bytes_ += records_.steps.emplace_back(row.bytes(0)).size();
        return !is_full();
      }));
  return rows != 0;
}

Result<> Purge::add_blob(Archive& archive, const std::string& digest, const JobRecord& job) {
  if (digest.empty()) return {};
  archive.cover(job.submit_time, job.end_time);
  if (!digests_.insert(digest).second) return {};
  auto bytes = read_blob(*database_, digest);
  // A job that was loaded from an archive may have come without it.
  if (!bytes) return bytes.error().code == ErrorCode::ScriptMissing ? Result<>() : fail(bytes.error());
  bytes_ += archive.blobs.emplace_back(digest, std::move(*bytes)).bytes.size();
  return {};
}

Result<> Purge::add_job(const JobRecord& job, const StoredAttempt& stored) {
  auto& edit = parcel_.next_edit();
  edit.purged.push_back(stored.attempt);
  for (const auto& digest : {job.script_digest, job.environment_digest}) {
    if (!digest.empty() && std::ranges::count(edit.released_blobs, digest) == 0) edit.released_blobs.push_back(digest);
  }
  if (!is_archived()) return {};
  records_.cover(job.submit_time, job.end_time);
  auto& specs = records_.specs;
  if (specs.empty() || specs.back() != stored.spec) bytes_ += specs.emplace_back(stored.spec).size();
  records_.jobs.push_back({std::string(stored.record), static_cast<std::uint32_t>(specs.size() - 1)});
  bytes_ += stored.record.size();
  SLUICE_TRY(add_blob(scripts_, job.script_digest, job));
  return add_blob(environments_, job.environment_digest, job);
}

Result<bool> Purge::read_jobs(Instant cutoff) {
  if (!jobs_) jobs_ = open_cursor(*database_, {.until = cutoff});
  records_.table = kJobTable;
  scripts_.table = kScriptTable;
  environments_.table = kEnvironmentTable;
  return jobs_->advance([&](const StoredAttempt& stored) -> Result<bool> {
    if (is_full()) return false;
    JobRecord job;
    SLUICE_TRY(decode_into(job, stored.record));
    if (job.end_time != 0 && job.end_time < cutoff) SLUICE_TRY(add_job(job, stored));
    return true;
  });
}

Result<bool> Purge::read_rows(const PlainTable& table, Instant cutoff) {
  records_.table = table.archive_name;
  const char* sql =
      database_->keep(format("SELECT {}, * FROM {} WHERE id > ? ORDER BY id LIMIT ?", table.time, table.name));
  std::int64_t rows = 0;
  SLUICE_TRY(database_->run_while(sql, {last_row_, kRowsPerSlice}, [&](const Row& row) {
    ++rows;
    last_row_ = row.number(1);
    if (row.number(0) >= cutoff) return true;
    auto& edit = parcel_.next_edit();
    edit.kind_of_rows = table.kind;
    edit.purged_rows.push_back(last_row_);
    if (!is_archived()) return !is_full();
    records_.cover(row.number(0), row.number(0));
    for (const auto& cell : records_.rows.emplace_back(read_cells(row, 1)).cells)
      bytes_ += cell.bytes ? cell.bytes->size() : 0;
    return !is_full();
  }));
  if (rows == 0) last_row_ = 0;
  return rows != 0;
}

Result<> Purge::write_files() {
  for (auto* archive : {&scripts_, &environments_, &records_}) {
    auto whole = std::exchange(*archive, {});
    if (whole.size() == 0) continue;
    whole.cluster = cluster_;
    auto path = write_archive(policy_.folder, whole);
    if (!path) return fail(path.error());
    files_.push_back(std::move(*path));
  }
  digests_.clear();
  bytes_ = 0;
  return {};
}

Result<Parcel> Purge::advance() {
  if (!database_) {
    auto database = Database::open(location_, Database::Access::Read);
    if (!database) return fail(database.error());
    database_ = std::move(*database);
  }
  const auto [kind, cutoff] = stages_.front();
  if (kind == RecordKind::Usage && !std::exchange(usage_sealed_, true)) return Parcel{{{.seal_usage_before = cutoff}}};
  const auto table = std::ranges::find(plain_tables(), kind, &PlainTable::kind);
  const auto more = kind == RecordKind::Step  ? read_steps(cutoff)
                    : kind == RecordKind::Job ? read_jobs(cutoff)
                                              : read_rows(*table, cutoff);
  if (!more) return fail(more.error());
  if (*more && !is_full()) return Parcel{};
  SLUICE_TRY(write_files());
  if (!*more) stages_.pop_front();
  return std::exchange(parcel_, {});
}

}  // namespace sluice::store
