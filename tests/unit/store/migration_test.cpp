#include "store/migration.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "store/records.h"
#include "store/report_reader.h"
#include "store/schema.h"
#include "store/sqlite.h"
#include "store/store_test.h"

namespace sluice::store {
namespace {

class MigrationTest : public StoreTest {
 protected:
  Result<> upgrade_with(const char* step) {
    commit({.jobs = {make_job(1)}});
    store.reset();
    std::vector steps(migrations().begin(), migrations().end());
    steps.push_back(step);
    auto writer = database();
    return migrate(writer, migrations().size(), steps);
  }

  const std::string saved = format("{}.version-{}", path, migrations().size());
};
SLUICE_ON_BOTH_STORES(MigrationTest);

TEST_P(MigrationTest, RunsAfterABackup) {
  ASSERT_TRUE(upgrade_with("DELETE FROM jobs"));
  EXPECT_EQ(database().number("SELECT count(*) FROM jobs"), 0);
  EXPECT_EQ(database().driver().version().value().number, migrations().size() + 1);
  EXPECT_EQ(ids_of(jobs_of(read_store(Location(saved)).value())), Ids{1});
  struct stat status{};
  ASSERT_EQ(::stat(saved.c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0777, 0600);
}

TEST_P(MigrationTest, ChangesNothingIfItFailsHalfWay) {
  EXPECT_FALSE(upgrade_with("DELETE FROM jobs; DROP TABLE nonsense"));
  EXPECT_EQ(ids_of(jobs_of(reopen())), Ids{1});
}

TEST_P(MigrationTest, DoesNotRunWithoutABackup) {
  ASSERT_TRUE(make_folders(saved, 0700));
  EXPECT_TRUE(upgrade_with("DELETE FROM jobs").error().detail.contains("not upgraded without a backup"));
  EXPECT_EQ(ids_of(jobs_of(reopen())), Ids{1});
}

// tools/store-sample wrote each of them, with the release that had that format.
TEST(StoreSamples, EachFormatOpensWithItsRecords) {
  for (std::size_t version = 1; version <= migrations().size(); ++version) {
    SCOPED_TRACE(version);
    const ScratchFolder folder;
    const auto path = folder.file("sample.db");
    ASSERT_TRUE(replace_file(path, "", 0600, Durability::ProcessCrash));
    const auto text = read_file(format("tests/unit/store/samples/version-{}.sql", version));
    ASSERT_TRUE(text) << describe(text.error());
    ASSERT_TRUE(open_file(path, Database::Access::Write).value().run_script(*text));
    const auto store = open_store(Location(path)).value();
    const auto state = store->load().value();

    const auto jobs = jobs_of(state);
    ASSERT_EQ(ids_of(jobs), (Ids{2, 3}));
    EXPECT_EQ(jobs[0]->state, JobState::Running);
    EXPECT_EQ(jobs[0]->allocation.node_list, "n1");
    EXPECT_EQ(jobs[0]->spec->account, "physics");
    EXPECT_EQ(display_id(*jobs[1]), "3_[1-9]");
    EXPECT_TRUE(store->blob(jobs[1]->script_digest).value()->contains("echo waiting"));
    EXPECT_EQ(state.reservations.all.at(0).name, "repairs");
    EXPECT_EQ(state.nodes.at(1).reason, "bad disk");
    EXPECT_EQ(std::ranges::count(state.accounts.qos, "long", [](const auto& qos) { return qos->name; }), 1);
    EXPECT_TRUE(store->commit({.accounts = state.accounts}));
    EXPECT_EQ(store->load().value().accounts.size(), state.accounts.size());
    EXPECT_EQ(state.open_events.size(), 2);

    std::vector<std::string> steps;
    ASSERT_TRUE(store->open_reader().value()->steps({JobKey{1}, 0}, 0, steps));
    EXPECT_EQ(wire::decode<StepRecord>(steps.at(0)).value().exit.code, 3);
    auto database = open_file(path, Database::Access::Read).value();
    std::vector<JobPtr> past;
    JobReader job_reader(database);
    ASSERT_TRUE(database.run("SELECT record, spec, spec_id FROM history", {},
                             [&](const Row& row) { return job_reader.append(past, row); }));
    EXPECT_EQ(past.at(0)->spec->name, "failed");
    ReportReader reports(std::move(database));
    EXPECT_EQ(reports.take_snapshot({0, kForever}).value().recent.size(), 2);
    EXPECT_TRUE(store->commit({.jobs = {make_job(4)}, .removed_jobs = {JobKey{2}}, .history = {jobs[0]}}));
  }
}

}  // namespace
}  // namespace sluice::store
