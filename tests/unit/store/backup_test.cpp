#include "store/backup.h"

#include "model/history_edit.h"
#include "store/move.h"
#include "store/store_test.h"

namespace sluice::store {
namespace {

// Its last transaction has been purged, so only the store remembers that id.
void fill(Store& store) {
  const auto past = make_job(1, std::string(2000, 'n'));
  past->state = JobState::Completed;
  past->start_time = 1;
  past->end_time = 2;
  const HistoryEdit purge{.kind_of_rows = RecordKind::Transaction, .purged_rows = {2}};
  ASSERT_TRUE(store.commit({.new_blobs = {make_blob(std::string("\0\xff", 2))},
                            .jobs = {make_job(2)},
                            .history = {past},
                            .counters = Counters{1, 3, 3},
                            .transactions = {{.time = 1}, {.time = 2}}}));
  ASSERT_TRUE(store.commit({.history_edits = {std::make_shared<const HistoryEdit>(purge)}}));
}

void expect_filled(const Location& location) {
  const auto store = open_store(location).value();
  EXPECT_EQ(ids_of(jobs_of(store->load().value())), Ids{2});
  EXPECT_TRUE(store->blob(digest_of(std::string("\0\xff", 2))));
  ASSERT_TRUE(store->commit({.jobs = {make_job(3, std::string(2000, 'm'))}, .transactions = {{.time = 3}}}));
  auto reader = Database::open(location, Database::Access::Read).value();
  EXPECT_EQ(reader.number("SELECT id FROM transactions WHERE time = 3"), 3);
  EXPECT_EQ(reader.number("SELECT count(*) FROM specs"), 2);
  EXPECT_EQ(reader.number("SELECT count(*) FROM usage, history"), 1);
}

Batch no_change(const StoredState& /*restored*/, const Counters& /*replaced*/) { return {}; }

TEST_P(StoreTest, ABackupIsRestoredAndWhatItReplacesIsKept) {
  fill(*store);
  const auto copy = folder.file("copy");
  ASSERT_TRUE(back_up(location, copy, Existing::Refuse));
  commit({.jobs = {make_job(9)}});
  EXPECT_TRUE(restore(copy, location, no_change).error().detail.ends_with("is in use by another controller"));
  store.reset();
  const auto kept = restore(copy, location, no_change).value();
  expect_filled(location);
  expect_filled(Location(copy));
  EXPECT_EQ(ids_of(jobs_of(read_store(Location(kept)).value())), (Ids{2, 9}));
}

TEST_P(StoreTest, ABackupThatCannotBeStartedFromIsNotKept) {
  commit({.jobs = {make_job(1)}});
  ASSERT_TRUE(database().run("UPDATE jobs SET record = ?", {"\xff"}));
  EXPECT_FALSE(back_up(location, folder.file("copy"), Existing::Refuse));
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    EXPECT_FALSE(entry.path().filename().string().starts_with("copy"));
  }
}

TEST_F(PostgresTest, AMoveTakesAllOrNothing) {
  fill(*open_store(Location(path)).value());
  EXPECT_TRUE(check_not_left_behind(location).error().detail.contains("sluice move-store"));
  EXPECT_TRUE(move_to_database(location).error().detail.ends_with("is in use by another controller"));
  store.reset();

  server->sql("CREATE RULE lossy AS ON DELETE TO usage DO INSTEAD NOTHING");
  server->sql("INSERT INTO usage VALUES (1, 0, 0, 0, '')");
  EXPECT_TRUE(move_to_database(location).error().detail.ends_with("the copy of table usage differs from it"));
  EXPECT_EQ(server->sql("SELECT count(*) FROM jobs"), "0");
  server->sql("DROP RULE lossy ON usage");

  // As if the first had been cut off after its commit.
  std::filesystem::copy(move_to_database(location).value(), path);
  const auto kept = move_to_database(location).value();
  EXPECT_TRUE(check_not_left_behind(location));
  EXPECT_TRUE(check_not_left_behind(Location(path)).error().detail.contains("StoreUrl is not set"));
  expect_filled(location);

  std::filesystem::copy(kept, path);
  EXPECT_TRUE(move_to_database(location).error().detail.contains("holds a cluster already"));
}

}  // namespace
}  // namespace sluice::store
