#pragma once

#include <gtest/gtest.h>

#include "scratch_folder.h"
#include "store/database.h"
#include "store/store.h"
#include "store/test_server.h"
#include "wire/codec.h"
#include "wire/packed_job.h"

namespace sluice::store {

using Ids = std::vector<JobId>;

inline std::shared_ptr<JobRecord> make_job(JobId id, std::string name = "job") {
  return std::make_shared<JobRecord>(JobRecord{
      .key = JobKey{id}, .id = id, .spec = std::make_shared<const JobSpec>(JobSpec{.name = std::move(name)})});
}

inline Blob make_blob(const std::string& bytes) {
  return {digest_of(bytes), std::make_shared<const std::string>(bytes)};
}

inline Ids ids_of(const std::vector<JobPtr>& jobs) {
  Ids ids;
  for (const auto& job : jobs) ids.push_back(job->id);
  return ids;
}

inline std::vector<JobPtr> jobs_of(const StoredState& state) {
  std::vector<JobPtr> jobs;
  jobs.reserve(state.jobs.size());
  for (const auto& job : state.jobs) jobs.push_back(wire::unpack(job));
  return jobs;
}

enum class Kind : std::uint8_t { Sqlite, Postgres };
inline std::ostream& operator<<(std::ostream& out, Kind kind) {
  return out << (kind == Kind::Sqlite ? "sqlite" : "postgres");
}

class StoreFixture : public testing::Test {
 protected:
  explicit StoreFixture(Kind kind) : server(kind == Kind::Postgres ? std::make_unique<TestServer>() : nullptr) {}

  // Behind the store's back.
  Database database() const { return Database::open(location, Database::Access::Write).value(); }

  StoredState reopen() {
    store.reset();
    store = open_store(location).value();
    return store->load().value();
  }

  void commit(const Batch& batch) {
    const auto outcome = store->commit(batch);
    ASSERT_TRUE(outcome) << describe(outcome.error());
  }

  // Stops each slice after `room` attempts.
  std::vector<JobPtr> find(HistorySearch search, std::size_t room = 10'000) {
    const auto reader = store->open_reader().value();
    const auto cursor = reader->search(std::move(search));
    std::vector<JobPtr> jobs;
    for (bool more = true; more;) {
      const auto full = jobs.size() + room;
      const auto visit = [&](const StoredAttempt& stored) {
        if (jobs.size() == full) return false;
        jobs.push_back(wire::decode_job(stored.record, stored.spec).value());
        return true;
      };
      more = cursor->advance(visit).value();
    }
    return jobs;
  }

  std::vector<StepRecord> steps_of(AttemptId attempt) {
    const auto reader = store->open_reader().value();
    std::vector<std::string> encoded;
    for (std::optional<StepId> next = 0; next;) next = reader->steps(attempt, *next, encoded).value();
    std::vector<StepRecord> steps;
    steps.reserve(encoded.size());
    for (const auto& bytes : encoded) steps.push_back(wire::decode<StepRecord>(bytes).value());
    return steps;
  }

  ScratchFolder folder;
  std::string path = folder.file("sluice.db");
  std::unique_ptr<TestServer> server;
  Location location{path, server ? server->url() : ""};
  std::unique_ptr<Store> store = open_store(location).value();
};

class StoreTest : public testing::WithParamInterface<Kind>, public StoreFixture {
 protected:
  StoreTest() : StoreFixture(GetParam()) {}
};
#define SLUICE_ON_BOTH_STORES(suite) INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(Kind::Sqlite, Kind::Postgres))

class SqliteTest : public StoreFixture {
 protected:
  SqliteTest() : StoreFixture(Kind::Sqlite) {}
};

class PostgresTest : public StoreFixture {
 protected:
  PostgresTest() : StoreFixture(Kind::Postgres) {}
};

}  // namespace sluice::store
