#include "store/store.h"

#include <openssl/sha.h>

#include <algorithm>

#include "store/account_tables.h"
#include "store/blob_cache.h"
#include "store/history_reader.h"
#include "store/history_writer.h"
#include "store/past_records.h"
#include "store/postgres/claim.h"
#include "store/records.h"
#include "store/report_writer.h"
#include "store/schema.h"
#include "wire/packed_job.h"

namespace sluice::store {
namespace {

constexpr std::size_t kBlobCacheBytes = 16 << 20;
constexpr std::size_t kBulkCacheBytes = 256 << 20;
constexpr std::int64_t kProbeBytes = 512 << 10;
constexpr std::string_view kCounters = "counters";
constexpr std::string_view kReservations = "reservations";
constexpr std::string_view kPartitionEdits = "partition edits";

class SqlStore final : public Store {
 public:
  SqlStore(UniqueFd claim, Database database) : claim_(std::move(claim)), database_(std::move(database)) {}

  Result<StoredState> load() override {
    StoredState state;
    SLUICE_TRY(database_.transaction([&] { return read_state(state); }));
    return state;
  }

  Result<> commit(const Batch& batch) override {
    for (const auto& digest : batch.unused_blobs) blobs_.remove(digest);
    if (auto outcome = database_.transaction([&] { return write_batch(batch); }); !outcome) {
      reports_.forget();
      jobs_.forget();
      history_.forget();
      return outcome;
    }
    for (const auto& blob : batch.new_blobs) blobs_.add(blob);
    for (const auto& digest : batch.unused_blobs) blobs_.remove(digest);
    return {};
  }

  Result<> probe() override { return database_.driver().probe(kProbeBytes); }

  Result<std::shared_ptr<const std::string>> blob(const std::string& digest) override {
    if (auto bytes = blobs_.find(digest)) return bytes;
    auto stored = read_blob(database_, digest);
    if (!stored) return fail(stored.error());
    const Blob blob{digest, std::make_shared<const std::string>(std::move(*stored))};
    blobs_.add(blob);
    return blob.bytes;
  }

  Result<std::unique_ptr<HistoryReader>> open_reader() override { return open_history_reader(database_.location()); }

  Database& database() { return database_; }

 private:
  Result<> read_state(StoredState& state) {
    JobReader reader(database_);
    SLUICE_TRY(database_.scan("SELECT record, spec, spec_id FROM jobs ORDER BY key", [&](const Row& row) {
      if (row.number(2) == 0) {
        state.jobs.push_back({.packed = wire::pack(row.bytes(0), row.bytes(1))});
        return Result<>();
      }
      std::vector<JobPtr> one;
      auto read = reader.append(one, row);
      if (read) state.jobs.push_back({one.front()});
      return read;
    }));
    for (const auto& [id, spec] : reader.big_specs()) jobs_.note_stored(spec, id);
    SLUICE_TRY(database_.run(
        "SELECT steps.record FROM jobs CROSS JOIN steps USING (key) WHERE running != 0 ORDER BY key, attempt, id", {},
        decode_each_into(state.running_steps)));
    SLUICE_TRY(database_.run("SELECT record FROM nodes ORDER BY name", {}, decode_each_into(state.nodes)));
    SLUICE_TRY(database_.scan("SELECT serial, token, reply FROM receipts ORDER BY serial", [&](const Row& row) {
      state.receipts.emplace_back(row.number(0), std::string(row.bytes(1)), std::string(row.bytes(2)));
      return Result<>();
    }));
    SLUICE_TRY(database_.run("SELECT record FROM balances ORDER BY key", {}, decode_each_into(state.usage)));
    SLUICE_TRY(read_open_events(database_, state.open_events));
    SLUICE_TRY(read_accounts(database_, state.accounts));
    SLUICE_TRY(database_.run("SELECT name, record FROM singles ORDER BY name", {}, [&](const Row& row) {
      if (row.bytes(0).contains('/')) state.named.emplace_back(std::string(row.bytes(0)), std::string(row.bytes(1)));
      return Result<>();
    }));
    SLUICE_TRY(read_single(kCounters, state.counters));
    SLUICE_TRY(read_single(kReservations, state.reservations));
    return read_single(kPartitionEdits, state.partition_edits);
  }

  Result<> read_single(std::string_view name, auto& record) {
    return database_.run("SELECT record FROM singles WHERE name = ?", {name},
                         [&](const Row& row) { return decode_into(record, row.bytes(0)); });
  }

  Result<> write_single(std::string_view name, const auto& record) {
    if (!record) return {};
    return database_.run("REPLACE INTO singles VALUES (?, ?)", {name, wire::encode(*record)});
  }

  Result<> write_batch(const Batch& batch) {
    for (const auto& [digest, bytes] : batch.new_blobs) {
      // All that is cached is stored.
      if (blobs_.find(digest)) continue;
      SLUICE_TRY(database_.run("INSERT OR IGNORE INTO blobs VALUES (?, ?)", {digest, *bytes}));
    }
    for (const auto& job : batch.jobs) SLUICE_TRY(write_job(*job));
    for (const auto key : batch.removed_jobs) {
      SLUICE_TRY(database_.run("DELETE FROM jobs WHERE key = ?", {to_column(key)}));
    }
    for (const auto& job : batch.history) SLUICE_TRY(history_.add(database_, *job));
    for (const auto& step : batch.steps) SLUICE_TRY(write_step(database_, step));
    for (const auto& edit : batch.history_edits) SLUICE_TRY(edit_history(*edit, batch));
    for (const auto& digest : batch.unused_blobs) SLUICE_TRY(drop_blob(digest));
    for (const auto& [name, bytes] : batch.named) {
      SLUICE_TRY(bytes.empty() ? database_.run("DELETE FROM singles WHERE name = ?", {name})
                               : database_.run("REPLACE INTO singles VALUES (?, ?)", {name, bytes}));
    }
    for (const auto& name : batch.removed_nodes) SLUICE_TRY(database_.run("DELETE FROM nodes WHERE name = ?", {name}));
    for (const auto& node : batch.nodes) {
      SLUICE_TRY(database_.run("REPLACE INTO nodes VALUES (?, ?)", {node.name, wire::encode(node)}));
    }
    for (const auto& record : batch.usage) {
      SLUICE_TRY(database_.run("REPLACE INTO balances VALUES (?, ?)",
                               {static_cast<std::int64_t>(record.key), wire::encode(record)}));
    }
    SLUICE_TRY(reports_.write(database_, batch));
    SLUICE_TRY(write_accounts(database_, batch));
    SLUICE_TRY(write_receipts(batch));
    SLUICE_TRY(write_single(kCounters, batch.counters));
    SLUICE_TRY(write_single(kReservations, batch.reservations));
    return write_single(kPartitionEdits, batch.partition_edits);
  }

  Result<> write_job(const JobRecord& job) {
    const auto columns = jobs_.to_columns(database_, job);
    if (!columns) return fail(columns.error());
    return database_.run("REPLACE INTO jobs VALUES (?, ?, ?, ?)",
                         {to_column(job.key), columns->record, columns->spec, columns->spec_id});
  }

  Result<> edit_history(const HistoryEdit& edit, const Batch& batch) {
    SLUICE_TRY(history_.apply(database_, edit));
    for (const auto& digest : edit.released_blobs) {
      // A job of this batch has come to use it.
      if (std::ranges::count(batch.new_blobs, digest, &Blob::digest) != 0) continue;
      blobs_.remove(digest);
      SLUICE_TRY(drop_blob(digest));
    }
    return {};
  }

  Result<> drop_blob(const std::string& digest) {
    return database_.run(
        "DELETE FROM blobs WHERE digest = ?1 AND NOT EXISTS (SELECT 1 FROM history WHERE script = ?1) "
        "AND NOT EXISTS (SELECT 1 FROM history WHERE environment = ?1)",
        {digest});
  }

  Result<> write_receipts(const Batch& batch) {
    for (const auto& [serial, token, reply] : batch.receipts) {
      SLUICE_TRY(
          database_.run("REPLACE INTO receipts VALUES (?, ?, ?)", {static_cast<std::int64_t>(serial), token, reply}));
    }
    for (const auto& [first, end] : batch.dropped_receipts) {
      SLUICE_TRY(database_.run("DELETE FROM receipts WHERE serial >= ? AND serial < ?",
                               {static_cast<std::int64_t>(first), static_cast<std::int64_t>(end)}));
    }
    return {};
  }

  UniqueFd claim_;
  Database database_;
  ReportWriter reports_;
  JobWriter jobs_;
  HistoryWriter history_{jobs_};
  BlobCache blobs_{kBlobCacheBytes};
};

}  // namespace

Result<std::unique_ptr<Store>> open_store(const Location& location, const std::optional<Term>& term) {
  auto claim = location.is_shared() ? UniqueFd() : claim_file(location.file());
  if (!claim) return fail(claim.error());
  auto database = location.is_shared() ? postgres::open_for_writing(location, term) : open_for_writing(location.file());
  if (!database) return fail(database.error());
  return std::make_unique<SqlStore>(std::move(*claim), std::move(*database));
}

Result<> change_at_once(const Location& location, const std::function<Result<>(Store&, Database&)>& work) {
  const auto opened = open_store(location);
  if (!opened) return fail(opened.error());
  auto& store = static_cast<SqlStore&>(**opened);
  auto& database = store.database();
  if (!location.is_shared()) {
    // A log would take every page twice. A journal takes only the old ones that change.
    SLUICE_TRY(
        database.run_script(format("PRAGMA journal_mode = DELETE; PRAGMA cache_size = -{}", kBulkCacheBytes >> 10)));
  }
  return database.transaction([&] { return work(store, database); });
}

Result<StoredState> read_store(const Location& location) {
  auto database = Database::open(location, Database::Access::Read);
  if (!database) return fail(database.error());
  return SqlStore({}, std::move(*database)).load();
}

std::string digest_of(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  const auto* done = SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                            reinterpret_cast<unsigned char*>(digest.data()));
  if (done == nullptr) throw std::bad_alloc();
  return digest;
}

}  // namespace sluice::store
