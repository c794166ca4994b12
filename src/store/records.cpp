#include "store/records.h"

#include <optional>

#include "wire/packed_job.h"

namespace sluice::store {

Result<std::string> read_blob(Database& database, const std::string& digest) {
  std::optional<std::string> bytes;
  SLUICE_TRY(database.run("SELECT bytes FROM blobs WHERE digest = ?", {digest}, [&](const Row& row) -> Result<> {
    bytes = row.bytes(0);
    return {};
  }));
  if (!bytes) return fail(ErrorCode::ScriptMissing, "the store no longer has that script or environment");
  return std::move(*bytes);
}

Result<> write_step(Database& database, const StepRecord& step) {
  return database.run(
      "REPLACE INTO steps VALUES (?, ?, ?, ?, ?)",
      {to_column(step.attempt.job), step.attempt.number, step.id, is_over(step.state) ? 0 : 1, wire::encode(step)});
}

Result<> JobWriter::release(Database& database, std::int64_t spec_id) {
  return database.run(
      "DELETE FROM specs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM jobs WHERE spec_id = ?1 AND spec_id != 0) "
      "AND NOT EXISTS (SELECT 1 FROM history WHERE spec_id = ?1 AND spec_id != 0) RETURNING id",
      {spec_id}, [&](const Row& /*deleted*/) {
        std::erase_if(stored_, [&](const auto& item) { return item.second.id == spec_id; });
        return Result<>();
      });
}

Result<JobColumns> JobWriter::to_columns(Database& database, const JobRecord& job) {
  JobColumns columns{.record = wire::encode_without_spec(job)};
  if (const auto found = stored_.find(job.spec.get()); found != stored_.end() && !found->second.spec.expired()) {
    columns.spec_id = found->second.id;
    return columns;
  }
  columns.spec = wire::encode(*job.spec);
  if (columns.spec.size() < wire::kBigSpecBytes) return columns;
  const auto id = database.number("INSERT INTO specs (spec) VALUES (?) RETURNING id", {columns.spec});
  if (!id) return fail(id.error());
  note_stored(job.spec, *id);
  return JobColumns{.record = std::move(columns.record), .spec_id = *id};
}

void JobWriter::note_stored(const SpecPtr& spec, std::int64_t id) {
  if (stored_.size() >= sweep_at_) {
    std::erase_if(stored_, [](const auto& item) { return item.second.spec.expired(); });
    sweep_at_ = 2 * stored_.size() + 64;
  }
  stored_[spec.get()] = {spec, id};
}

Result<> JobReader::append(std::vector<JobPtr>& jobs, const Row& row) {
  auto job = std::make_shared<JobRecord>();
  SLUICE_TRY(decode_into(*job, row.bytes(0)));
  if (const auto id = row.number(2); id == 0) {
    SLUICE_TRY(share(job->spec, row.bytes(1)));
  } else {
    auto& spec = by_id_[id];
    if (!spec) {
      SLUICE_TRY(database_.run("SELECT spec FROM specs WHERE id = ?", {id},
                               [&](const Row& big) { return share(spec, big.bytes(0)); }));
    }
    if (!spec) return fail(format("{} lacks the options of job {}", database_.name(), job->id));
    job->spec = spec;
  }
  jobs.push_back(std::move(job));
  return {};
}

Result<> JobReader::share(SpecPtr& spec, std::string_view bytes) {
  auto& known = by_bytes_[std::string(bytes)];
  if (!known) {
    auto fresh = std::make_shared<JobSpec>();
    SLUICE_TRY(decode_into(*fresh, bytes));
    known = std::move(fresh);
  }
  spec = known;
  return {};
}

}  // namespace sluice::store
