#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <random>

#include "base/file.h"
#include "store/store_test.h"

namespace sluice::store {
namespace {

namespace fs = std::filesystem;

std::string script_of(JobId id) { return std::to_string(id) + std::string(40'000, '#'); }

Batch submission(JobId id) {
  return {.new_blobs = {make_blob(script_of(id))}, .jobs = {make_job(id)}, .counters = Counters{.next_job_id = id + 1}};
}

// Writes a byte for each commit that succeeds.
[[noreturn]] void commit_for_ever(const Location& location, int acknowledgements) {
  const auto store = open_store(location).value();
  auto id = static_cast<JobId>(store->load().value().jobs.size());
  while (store->commit(submission(++id)) && write_all(acknowledgements, "x")) continue;
  ::_exit(1);
}

TEST_P(StoreTest, SigkillLosesNoCommitAndKeepsNoHalf) {
  std::mt19937 dice(1);
  std::size_t acknowledged = 0;
  for (int round = 0; round < 15; ++round) {
    store.reset();
    std::array<int, 2> ends{};
    ASSERT_EQ(::pipe2(ends.data(), O_CLOEXEC), 0);
    const UniqueFd reader(ends[0]);
    const pid_t child = ::fork();
    ASSERT_GE(child, 0);
    if (child == 0) commit_for_ever(location, ends[1]);
    ::close(ends[1]);
    char first = 0;
    EXPECT_EQ(::read(reader.get(), &first, 1), 1);
    ::usleep(dice() % 20'000);
    ::kill(child, SIGKILL);
    ::waitpid(child, nullptr, 0);
    acknowledged += 1 + read_all(reader.get()).value().size();

    const auto state = reopen();
    const auto last = static_cast<JobId>(state.jobs.size());
    ASSERT_TRUE(last == acknowledged || last == acknowledged + 1) << last << " of " << acknowledged;
    EXPECT_EQ(state.counters.next_job_id, last + 1);
    EXPECT_TRUE(store->blob(digest_of(script_of(last))));
    EXPECT_FALSE(store->blob(digest_of(script_of(last + 1))));
    acknowledged = last;
  }
}

// A limit on the size of files fails writes as a full disk does, and needs no root.
TEST_F(SqliteTest, AFullDiskRefusesCommitsAndLosesNothing) {
  rlimit roomy{};
  ::getrlimit(RLIMIT_FSIZE, &roomy);
  const rlimit tight{1 << 20, roomy.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &tight);
  JobId id = 0;
  Result<> outcome;
  // A probe makes room in the log, for as long as the database has some.
  do {
    while (id < 1000 && (outcome = store->commit(submission(id + 1)))) ++id;
  } while (id < 1000 && store->probe());
  const auto kept = store->load();
  ::setrlimit(RLIMIT_FSIZE, &roomy);

  ASSERT_FALSE(outcome);
  EXPECT_EQ(outcome.error().code, ErrorCode::DiskFull);
  EXPECT_EQ(kept.value().jobs.size(), id);
  EXPECT_TRUE(store->probe());
  commit(submission(id + 1));
  EXPECT_EQ(reopen().jobs.size(), id + 1);
  EXPECT_TRUE(store->blob(digest_of(script_of(id + 1))));
}

TEST_F(SqliteTest, TheLogHasItsLengthFromTheStartAndKeepsIt) {
  const auto length = fs::file_size(path + "-wal");
  Batch past;
  for (JobId id = 1001; id <= 1400; ++id) past.history.push_back(make_job(id));
  commit(past);
  const auto reader = store->open_reader().value();
  const auto stalled = reader->search({});
  for (JobId id = 1; id <= 300; ++id) {
    commit(submission(id));
    ASSERT_TRUE(stalled->advance([taken = false](const auto&) mutable { return !std::exchange(taken, true); }));
  }
  EXPECT_EQ(fs::file_size(path + "-wal"), length);
}

TEST_F(SqliteTest, AllFilesArePrivate) {
  store.reset();
  fs::permissions(path, fs::perms{0644});
  reopen();
  for (const auto* suffix : {"", "-wal", "-shm", ".lock"}) {
    EXPECT_EQ(fs::status(path + suffix).permissions(), fs::perms{0600}) << suffix;
  }
}

std::string refusal(const Location& location) {
  const auto store = open_store(location);
  return store ? "" : store.error().detail;
}

TEST_P(StoreTest, ASecondControllerIsRefused) {
  EXPECT_TRUE(refusal(location).ends_with(" is in use by another controller"));
}

TEST_P(StoreTest, LaterSchemasAndForeignTablesAreRefusedUnchanged) {
  store.reset();
  const auto expect_refusal = [&](std::string_view words) {
    const auto before = read_file(path).value_or("");
    EXPECT_TRUE(refusal(location).contains(words));
    EXPECT_TRUE(read_file(path).value_or("") == before);
  };
  ASSERT_TRUE(database().driver().set_version(99));
  expect_refusal(" is from a later release: its schema has version 99");
  ASSERT_TRUE(database().run_script(server ? "DROP TABLE store_version" : "PRAGMA application_id = 0"));
  expect_refusal(" is not a Sluice store");
}

TEST_F(SqliteTest, AFileThatIsNoDatabaseIsRefused) {
  store.reset();
  ASSERT_TRUE(replace_file(path, std::string(5000, 'x'), 0600, Durability::ProcessCrash));
  EXPECT_EQ(refusal(location), path + ": file is not a database");
}

TEST_P(StoreTest, AFailedCommitKeepsNothingAndTheNextSucceeds) {
  ASSERT_TRUE(database().run_script("ALTER TABLE balances RENAME TO away"));
  auto batch = submission(1);
  batch.usage = {{.key = 1}};
  EXPECT_TRUE(store->commit(batch).error().detail.contains(server ? "balances" : "SQL logic error"));
  ASSERT_TRUE(database().run_script("ALTER TABLE away RENAME TO balances"));
  EXPECT_TRUE(store->load().value().jobs.empty());
  EXPECT_TRUE(store->probe());
  commit(batch);
  EXPECT_EQ(reopen().usage.size(), 1);
}

TEST_P(StoreTest, AGarbledRecordIsAnError) {
  commit({.jobs = {make_job(1)}});
  ASSERT_TRUE(database().run("UPDATE jobs SET record = ?", {"\xff"}));
  EXPECT_EQ(wire::try_unpack(store->load().value().jobs.at(0)).error().detail, "it is cut short or garbled");
}

}  // namespace
}  // namespace sluice::store
