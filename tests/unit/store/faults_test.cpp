#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <random>

#include "base/file.h"
#include "store/sqlite.h"
#include "store/store_test.h"

namespace sluice::store {
namespace {

namespace fs = std::filesystem;

std::string script_of(JobId id) { return std::to_string(id) + std::string(40'000, '#'); }

Batch submission(JobId id) {
  return {.new_blobs = {make_blob(script_of(id))}, .jobs = {make_job(id)}, .counters = Counters{.next_job_id = id + 1}};
}

// Writes a byte for each commit that succeeds.
[[noreturn]] void commit_for_ever(const std::string& path, int acknowledgements) {
  const auto store = open_sqlite(path).value();
  auto id = static_cast<JobId>(store->load().value().jobs.size());
  while (store->commit(submission(++id)) && write_all(acknowledgements, "x")) continue;
  ::_exit(1);
}

TEST_F(StoreTest, SigkillLosesNoCommitAndKeepsNoHalf) {
  std::mt19937 dice(1);
  std::size_t acknowledged = 0;
  for (int round = 0; round < 15; ++round) {
    store.reset();
    std::array<int, 2> ends{};
    ASSERT_EQ(::pipe2(ends.data(), O_CLOEXEC), 0);
    const UniqueFd reader(ends[0]);
    const pid_t child = ::fork();
    ASSERT_GE(child, 0);
    if (child == 0) commit_for_ever(path, ends[1]);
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
TEST_F(StoreTest, AFullDiskRefusesCommitsAndLosesNothing) {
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

TEST_F(StoreTest, TheLogHasItsLengthFromTheStartAndKeepsIt) {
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

TEST_F(StoreTest, AllFilesArePrivate) {
  store.reset();
  fs::permissions(path, fs::perms{0644});
  reopen();
  for (const auto* suffix : {"", "-wal", "-shm", ".lock"}) {
    EXPECT_EQ(fs::status(path + suffix).permissions(), fs::perms{0600}) << suffix;
  }
}

std::string refusal(const std::string& path) {
  const auto store = open_sqlite(path);
  return store ? "" : store.error().detail.substr(path.size());
}

TEST_F(StoreTest, ASecondControllerIsRefused) { EXPECT_EQ(refusal(path), " is in use by another controller"); }

TEST_F(StoreTest, LaterSchemasAndForeignFilesAreRefusedUnchanged) {
  store.reset();
  const auto expect_refusal_after = [&](const std::string& sql, std::string_view start) {
    ASSERT_TRUE(Database::open(path, Database::Access::Write).value().run_script(sql));
    const auto before = read_file(path).value();
    EXPECT_EQ(refusal(path).substr(0, start.size()), start);
    EXPECT_TRUE(read_file(path).value() == before);
  };
  expect_refusal_after("PRAGMA user_version = 99", " is from a later release: its schema has version 99");
  expect_refusal_after("PRAGMA application_id = 0", " is not a Sluice store");
  ASSERT_TRUE(replace_file(path, std::string(5000, 'x'), 0600, Durability::ProcessCrash));
  EXPECT_EQ(refusal(path), ": file is not a database");
}

TEST_F(StoreTest, AGarbledRecordIsAnError) {
  commit({.jobs = {make_job(1)}});
  ASSERT_TRUE(Database::open(path, Database::Access::Write).value().run_script("UPDATE jobs SET record = x'ff'"));
  EXPECT_EQ(wire::try_unpack(store->load().value().jobs.at(0)).error().detail, "it is cut short or garbled");
}

}  // namespace
}  // namespace sluice::store
