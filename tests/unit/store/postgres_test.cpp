#include <csignal>
#include <future>
#include <thread>

#include "store/lease.h"
#include "store/postgres/driver.h"
#include "store/store_test.h"

namespace sluice::store {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kOurSessions = "FROM pg_stat_activity WHERE usename = 'sluice'";

void await(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 3000 && !condition(); ++tries) std::this_thread::sleep_for(10ms);
}

// Row A4.
TEST_F(PostgresTest, AReaderConnectsAgainAndAWriterDoesNot) {
  const auto blob = make_blob("script");
  commit({.new_blobs = {blob}});
  const auto reader = store->open_reader().value();
  EXPECT_TRUE(reader->blob(blob.digest));
  EXPECT_FALSE(reader->at_once([&]() -> Result<> {
    server->sql(format("SELECT pg_terminate_backend(pid, 10000) {}", kOurSessions));
    EXPECT_FALSE(reader->blob(blob.digest));
    return {};
  }));
  EXPECT_TRUE(reader->blob(blob.digest));
  for (int tries = 0; tries < 2; ++tries) EXPECT_FALSE(store->commit({.jobs = {make_job(1)}}));
  reopen();
  commit({.jobs = {make_job(2)}});
  server->restart();
  EXPECT_TRUE(reader->blob(blob.digest));
  EXPECT_EQ(ids_of(jobs_of(reopen())), Ids{2});
}

TEST_F(PostgresTest, ACommitThatNoReplicaHasIsAFailureOfUnknownOutcome) {
  store.reset();
  server->restart("synchronous_standby_names=absent");
  reopen();
  auto committed = std::async([&] { return store->commit({.jobs = {make_job(1)}}); });
  await([&] {
    return server->sql(format("SELECT pg_cancel_backend(pid) {} AND wait_event = 'SyncRep'", kOurSessions)) == "t";
  });
  EXPECT_TRUE(committed.get().error().detail.ends_with("a commit's wait for its replicas was cancelled"));
  EXPECT_EQ(ids_of(jobs_of(reopen())), Ids{1});
}

TEST_F(PostgresTest, AServerThatHangsIsGivenUp) {
  for (const bool hangs_up : {false, true}) {
    auto session = postgres::open_database(location, {.writes = true, .patience = hangs_up ? 600s : 1s}).value();
    const auto backend = static_cast<pid_t>(session.number("SELECT pg_backend_pid()").value());
    ::kill(backend, SIGSTOP);
    if (hangs_up) location.hang_up();
    const auto outcome = session.run("SELECT length(?)", {std::string(8 << 20, 'x')});
    ::kill(backend, SIGCONT);
    EXPECT_TRUE(outcome.error().detail.ends_with(hangs_up ? "has hung up" : "has not answered for 1 s"));
  }
}

TEST_F(PostgresTest, SettingsThatLoseCommitsAreRefused) {
  store.reset();
  const auto refusal_with = [&](const std::string& settings) {
    server->restart(settings);
    return open_store(location).error().detail;
  };
  EXPECT_TRUE(refusal_with("fsync=off").contains("has fsync off"));
  EXPECT_TRUE(refusal_with("synchronous_commit=off").contains("has synchronous_commit off"));
  EXPECT_TRUE(refusal_with("synchronous_commit=local synchronous_standby_names=a").contains("a promotion would lose"));
  EXPECT_TRUE(refusal_with("default_transaction_read_only=on").contains("read-only"));
}

class LeaseTest : public PostgresTest {
 protected:
  LeaseTest() { store.reset(); }
  Lease enter(const std::string& name) { return Lease::open(location, {"test", name, {"a", "b", "c"}, 600}).value(); }
};

TEST_F(LeaseTest, ALeaderThatHasLostItsLeaseCommitsNothing) {
  auto a = enter("a");
  auto b = enter("b");
  const auto first = a.poll().value().term.value();
  const auto old = open_store(location, first).value();
  ASSERT_TRUE(old->commit({.jobs = {make_job(1)}}));
  EXPECT_EQ(b.poll().value(), (Standing{.leader = "a", .up = {"a", "b"}}));
  EXPECT_TRUE(open_store(location).error().detail.ends_with("is in use by another controller"));

  server->sql("UPDATE lease SET expires = now(); UPDATE controllers SET seen = '-infinity'");
  const auto second = b.poll().value().term.value();
  EXPECT_GT(second.epoch, first.epoch);
  EXPECT_TRUE(old->commit({.jobs = {make_job(2)}}).error().detail.ends_with("has lost the lease"));
  EXPECT_FALSE(old->commit({}));
  store = open_store(location, second).value();
  EXPECT_FALSE(open_store(location, first));
  EXPECT_FALSE(a.poll().value().term);
  commit({.jobs = {make_job(3)}});
  EXPECT_EQ(ids_of(jobs_of(store->load().value())), (Ids{1, 3}));
}

TEST_F(LeaseTest, ALeaderThatStoppedInATransactionHoldsNobodyUp) {
  std::optional a(enter("a"));
  auto b = enter("b");
  store = open_store(location, a->poll().value().term).value();
  auto stopped = database();
  server->sql("SELECT pg_terminate_backend(backend, 10000) FROM sessions WHERE lock = 1");
  ASSERT_TRUE(stopped.run("SELECT pg_advisory_lock(1399616867, 1)"));
  EXPECT_FALSE(stopped.transaction([&] {
    EXPECT_EQ(stopped.number("INSERT INTO jobs VALUES (1, '', '', 0) RETURNING key"), 1);
    a.reset();
    std::optional<Term> term;
    await([&] { return (term = b.poll().value().term).has_value(); });
    store = open_store(location, term).value();
    commit({.jobs = {make_job(1)}});
    return Result<>();
  }));
}

TEST_F(LeaseTest, AFreeLeaseGoesToTheSuccessorOrElseToTheFirstThatIsUp) {
  auto a = enter("a");
  auto b = enter("b");
  auto c = enter("c");
  EXPECT_FALSE(b.poll().value().term);
  EXPECT_TRUE(a.poll().value().term);
  ASSERT_TRUE(a.name_successor("c"));
  ASSERT_TRUE(c.poll());
  EXPECT_EQ(a.poll().value().successor, "c");
  ASSERT_TRUE(a.release());
  EXPECT_FALSE(a.poll().value().term);
  EXPECT_TRUE(c.poll().value().term);
  EXPECT_EQ(a.poll().value().successor, "");
  ASSERT_TRUE(c.release());
  // The first lets its chance pass.
  await([&] { return b.poll().value().term.has_value(); });
  EXPECT_EQ(a.poll().value().leader, "b");
}

TEST_F(LeaseTest, AnotherClusterIsRefused) {
  const auto a = enter("a");
  const auto refusal = Lease::open(location, {"other", "x", {"x"}, 5}).error();
  EXPECT_TRUE(refusal.error.detail.ends_with("is in use by cluster test"));
  EXPECT_FALSE(refusal.may_pass);
  server->crash();
  EXPECT_TRUE(Lease::open(location, {"other", "x", {"x"}, 5}).error().may_pass);
}

}  // namespace
}  // namespace sluice::store
