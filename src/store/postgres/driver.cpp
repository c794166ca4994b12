#include "store/postgres/driver.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/text.h"
#include "store/postgres/dialect.h"
#include "store/postgres/pipeline.h"

namespace sluice::store::postgres {
namespace {

// The server starts on a run while the next is being made.
constexpr std::size_t kBytesPerRun = 256 << 10;
constexpr std::size_t kBytesPerFetch = 2 << 20;
constexpr int kFewestFetched = 4;
constexpr int kMostFetched = 4096;

// A plan is made once, perhaps while its table is empty, so it must be one that suits any size. The server's own
// time-outs would end sessions that are sound, and its keepalives free the locks of a host that has died.
constexpr const char* kSetUp =
    "SELECT set_config(name, wanted, false) FROM pg_settings JOIN (VALUES ('plan_cache_mode', 'force_generic_plan'), "
    "('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'), ('enable_hashjoin', 'off'), ('enable_mergejoin', 'off'), "
    "('jit', 'off'), ('max_parallel_workers_per_gather', '0'), ('statement_timeout', '0'), ('lock_timeout', '0'), "
    "('idle_session_timeout', '0'), ('idle_in_transaction_session_timeout', '0'), ('transaction_timeout', '0'), "
    "('default_transaction_isolation', 'read committed'), ('client_min_messages', 'warning'), "
    "('tcp_keepalives_idle', '10'), ('tcp_keepalives_interval', '5'), ('tcp_keepalives_count', '3')) "
    "AS ours (name, wanted) USING (name)";

#define SLUICE_SEQUENCE "pg_get_serial_sequence(convert_from(?1, 'UTF8'), 'id')"
constexpr const char* kLastId = "SELECT pg_sequence_last_value(" SLUICE_SEQUENCE ")";
constexpr const char* kRaiseLastId =
    "SELECT setval(" SLUICE_SEQUENCE ", ?2) WHERE ?2 > coalesce(pg_sequence_last_value(" SLUICE_SEQUENCE "), 0)";
#undef SLUICE_SEQUENCE

class PostgresDriver final : public Driver {
 public:
  PostgresDriver(const Location& location, Session session)
      : location_(location), session_(std::move(session)), name_(split_once(location.url(), '?').before) {}

  const std::string& name() const override { return name_; }
  bool is_cut_off() const { return !pipeline_ || pipeline_->is_broken(); }

  Result<> connect() {
    pipeline_.reset();
    auto made = Pipeline::connect(location_, session_.patience);
    if (!made) return noted(fail(made.error()));
    pipeline_ = std::move(*made);
    SLUICE_TRY(noted(pipeline_->send(kSetUp)));
    return settle();
  }

  Result<> run(const char* sql, std::span<const Value> values, const OnRow& on_row) override {
    SLUICE_TRY(get_ready());
    auto& statement = statements_[sql];
    if (statement.name.empty()) statement = {translate(sql), format("s{}", statements_.size())};
    SLUICE_TRY(noted(statement.columns.empty() ? send(statement, values) : add_to_run(statement, values)));
    if (in_transaction_ && !on_row && !pipeline_->is_full()) return {};
    const auto rows = finish();
    return rows ? rows->visit(on_row) : fail(rows.error());
  }

  Result<> scan(const char* sql, const OnRow& on_row) override {
    const auto cursor = format("scan{}", ++cursors_);
    SLUICE_TRY(send_once(format("DECLARE {} NO SCROLL CURSOR FOR {}", cursor, translate(sql).sql)));
    for (int count = kFewestFetched;;) {
      SLUICE_TRY(send_once(format("FETCH {} FROM {}", count, cursor)));
      const auto rows = finish();
      SLUICE_TRY(rows ? rows->visit(on_row) : fail(rows.error()));
      if (rows->count() < count) return send_once("CLOSE " + cursor);
      count = std::clamp(rows->bytes() < kBytesPerFetch ? count * 2 : count / 2, kFewestFetched, kMostFetched);
    }
  }

  Result<> run_script(const std::string& sql) override {
    for (const auto& statement : translate_script(sql)) SLUICE_TRY(send_once(statement));
    return settle();
  }

  Result<> begin() override {
    SLUICE_TRY(get_ready());
    in_transaction_ = true;
    SLUICE_TRY(run(session_.writes ? "BEGIN" : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", {}, nullptr));
    if (!session_.term) return {};
    return run("SELECT check_term(?, ?)", std::array<Value, 2>{session_.term->epoch, session_.term->holder}, nullptr);
  }

  Result<> commit() override {
    SLUICE_TRY(run("COMMIT", {}, nullptr));
    SLUICE_TRY(settle());
    in_transaction_ = false;
    return {};
  }

  void roll_back() override {
    if (!in_transaction_) return;
    run_ = {};
    // After a failure the server skips all until the end of what was sent.
    std::ignore = pipeline_->finish();
    if (pipeline_->send("ROLLBACK")) std::ignore = pipeline_->finish();
    in_transaction_ = false;
    failure_.reset();
  }

  Result<Version> version() override {
    const auto is_ours = number("SELECT to_regclass('store_version') IS NOT NULL");
    if (!is_ours) return fail(is_ours.error());
    const auto found = *is_ours != 0 ? number("SELECT version FROM store_version")
                                     : number("SELECT count(*) FROM pg_tables WHERE schemaname = current_schema()");
    if (!found) return fail(found.error());
    return *is_ours != 0 ? Version{false, static_cast<std::size_t>(*found)} : Version{*found != 0};
  }

  Result<> set_version(std::size_t version) override {
    return run_script(format("UPDATE store_version SET version = {}", version));
  }

  Result<std::int64_t> last_id(std::string_view table) override { return number(kLastId, {table}); }

  Result<> raise_last_id(std::string_view table, std::int64_t id) override {
    return run(kRaiseLastId, std::array<Value, 2>{table, id}, nullptr);
  }

  Result<std::int64_t> size_bytes() override { return number("SELECT pg_database_size(current_database())"); }

  // With bytes that do not compress.
  Result<> probe(std::int64_t bytes) override {
    auto outcome = begin();
    if (outcome) {
      outcome = run(
          "INSERT INTO specs SELECT -1, string_agg(sha256(int8send(part)), '') FROM generate_series(1, ? / 32) part",
          std::array<Value, 1>{bytes}, nullptr);
    }
    if (outcome) outcome = settle();
    roll_back();
    return outcome;
  }

 private:
  struct Statement : Translation {
    std::string name;
  };

  // Uses of one statement that followed each other, and have not been sent.
  struct Run {
    const Statement* statement = nullptr;
    std::vector<Array> columns;
    std::unordered_set<std::string> keys;
  };

  Result<> get_ready() {
    if (failure_) return fail(*failure_);
    return in_transaction_ || session_.writes || (pipeline_ && !pipeline_->has_ended()) ? Result<>() : connect();
  }

  // A transaction that has failed once stays failed, for the server would answer its COMMIT as if all were well.
  template <class T = void>
  Result<T> noted(std::type_identity_t<Result<T>> result) {
    if (result) return result;
    const Error error{result.error().code, format("{}: {}", name_, result.error().detail)};
    run_ = {};
    if (in_transaction_) failure_ = error;
    return fail(error);
  }

  Result<> send(const Statement& statement, std::span<const Value> values) {
    SLUICE_TRY(send_run());
    return pipeline_->send(statement.sql, statement.name, std::vector<Parameter>(values.begin(), values.end()));
  }

  Result<> send_once(const std::string& sql) {
    SLUICE_TRY(get_ready());
    SLUICE_TRY(noted(send_run()));
    return noted(pipeline_->send(sql));
  }

  static std::string key_of(const Statement& statement, std::span<const Value> values) {
    std::string key;
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (statement.columns[at].is_key) key += Parameter(values[at]).bytes();
    }
    return key;
  }

  Result<> add_to_run(const Statement& statement, std::span<const Value> values) {
    if (values.size() != statement.columns.size()) return fail("a row has the wrong number of values");
    auto key = statement.needs_distinct_keys ? key_of(statement, values) : "";
    if (run_.statement != &statement || run_.keys.contains(key)) {
      SLUICE_TRY(send_run());
      run_.statement = &statement;
      for (const auto& column : statement.columns) {
        run_.columns.emplace_back(column.is_number ? Type::Number : Type::Bytes);
      }
    }
    if (statement.needs_distinct_keys) run_.keys.insert(std::move(key));
    std::size_t bytes = 0;
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (!run_.columns[at].add(values[at])) return fail("a row has a value of the wrong type");
      bytes += run_.columns[at].bytes();
    }
    return bytes < kBytesPerRun ? Result<>() : send_run();
  }

  Result<> send_run() {
    if (run_.statement == nullptr) return {};
    auto run = std::exchange(run_, {});
    std::vector<Parameter> arrays;
    arrays.reserve(run.columns.size());
    for (auto& column : run.columns) arrays.push_back(column.take());
    return pipeline_->send(run.statement->sql, run.statement->name, arrays);
  }

  Result<Rows> finish() {
    SLUICE_TRY(noted(send_run()));
    return noted<Rows>(pipeline_->finish());
  }

  Result<> settle() {
    SLUICE_TRY(finish());
    return {};
  }

  Location location_;
  Session session_;
  std::string name_;
  std::unique_ptr<Pipeline> pipeline_;
  std::unordered_map<const char*, Statement> statements_;
  Run run_;
  bool in_transaction_ = false;
  std::optional<Error> failure_;
  std::uint64_t cursors_ = 0;
};

}  // namespace

Result<Database> open_database(const Location& location, Session session) {
  const bool writes = session.writes;
  auto driver = std::make_unique<PostgresDriver>(location, std::move(session));
  if (writes) SLUICE_TRY(driver->connect());
  return Database(location, std::move(driver));
}

bool is_cut_off(Database& database) { return dynamic_cast<PostgresDriver&>(database.driver()).is_cut_off(); }

}  // namespace sluice::store::postgres
