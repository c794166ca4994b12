#include "node/journal.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <filesystem>
#include <map>
#include <string>

#include "node/spool.h"
#include "scratch_folder.h"

namespace sluice::node {
namespace {

using Notes = std::map<NoteKey, std::string>;

NoteKey key_of(std::uint64_t job, std::uint32_t run = 0) { return {{JobKey{job}, 0}, NoteKind::Job, run}; }

class JournalTest : public testing::Test {
 protected:
  Notes read_back() {
    Journal journal(loop, path);
    EXPECT_TRUE(journal.load());
    Notes notes;
    for (const NoteKey& key : journal.keys(NoteKind::Job)) notes[key] = journal.bytes(key);
    return notes;
  }

  ScratchFolder folder;
  std::string path = folder.file(std::string(kJournalName));
  net::Loop loop;
};

TEST_F(JournalTest, AFileCutAnywhereHasTheChangesBeforeTheCut) {
  EXPECT_TRUE(rc::check([&] {
    std::filesystem::remove(path);
    Journal journal(loop, path);
    RC_ASSERT(journal.flush().has_value());
    Notes model;
    std::map<std::uintmax_t, Notes> at_size{{0, model}};
    for (int change = *rc::gen::inRange(0, 30); change > 0; --change) {
      const NoteKey key = key_of(*rc::gen::inRange(1, 4), *rc::gen::inRange(0, 3));
      const int verb = *rc::gen::inRange(0, 4);
      if (verb == 0) {
        journal.erase(key);
        model.erase(key);
      } else if (verb == 1) {
        journal.erase_attempt(key.attempt);
        std::erase_if(model, [&](const auto& note) { return note.first.attempt == key.attempt; });
      } else {
        journal.put_bytes(key, model[key] = *rc::gen::arbitrary<std::string>());
      }
      RC_ASSERT(journal.flush().has_value());
      at_size[std::filesystem::file_size(path)] = model;
    }
    RC_ASSERT(read_back() == model);
    const auto cut = *rc::gen::inRange<std::uintmax_t>(0, std::filesystem::file_size(path) + 1);
    std::filesystem::resize_file(path, cut);
    RC_ASSERT(read_back() == std::prev(at_size.upper_bound(cut))->second);
  }));
}

TEST_F(JournalTest, ItsSizeFollowsTheNotesThatAreLeft) {
  Journal journal(loop, path);
  journal.put_bytes(key_of(1), "kept");
  for (int job = 2; job < 200; ++job) {
    journal.put_bytes(key_of(job), std::string(100'000, 's'));
    journal.erase(key_of(job));
    ASSERT_TRUE(journal.flush());
    ASSERT_LT(std::filesystem::file_size(path), 5 << 20);
  }
  journal.tidy();
  EXPECT_FALSE(read_file(path)->contains("sss"));
  EXPECT_EQ(read_back(), (Notes{{key_of(1), "kept"}}));
}

TEST_F(JournalTest, WhatCouldNotBeWrittenIsWrittenLater) {
  path = folder.file("later/journal");
  Journal journal(loop, path);
  journal.put_bytes(key_of(1), "first");
  EXPECT_FALSE(journal.flush());
  std::filesystem::create_directory(folder.file("later"));
  EXPECT_TRUE(journal.flush());
  EXPECT_EQ(read_back(), (Notes{{key_of(1), "first"}}));
}

class SpoolTest : public JournalTest {
 protected:
  // Leaves a spool with one job, as `change` has it.
  SpoolNote leave(void (*change)(SpoolNote&)) {
    Journal journal(loop, path);
    SpoolNote note = open_spool(folder.path(), journal).value().note;
    change(note);
    journal.put({}, note);
    journal.put_bytes(key_of(1), "job");
    EXPECT_TRUE(journal.flush());
    return note;
  }

  Journal next{loop, path};
};

TEST_F(SpoolTest, ARestartKeepsItsIdentityAndJobs) {
  const SpoolNote before = leave([](SpoolNote&) {});
  EXPECT_EQ(open_spool(folder.path(), next).value().note.id, before.id);
  EXPECT_EQ(next.keys(NoteKind::Job).size(), 1);
}

TEST_F(SpoolTest, ARebootForgetsTheJobs) {
  const SpoolNote before = leave([](SpoolNote& note) { note.boot_id = "earlier"; });
  EXPECT_NE(open_spool(folder.path(), next).value().note.boot_id, before.boot_id);
  EXPECT_TRUE(next.keys(NoteKind::Job).empty());
}

TEST_F(SpoolTest, AWaitingScriptFailsOnceTheJournalHasMissedAChange) {
  const NoteKey script{key_of(1).attempt, NoteKind::Script};
  leave([](SpoolNote&) {});
  {
    Journal journal(loop, path);
    ASSERT_TRUE(open_spool(folder.path(), journal));
    journal.put(script, ScriptNote{"true"});
    ASSERT_TRUE(journal.flush());
  }
  {
    Journal journal(loop, path);
    ASSERT_TRUE(open_spool(folder.path(), journal));
    EXPECT_FALSE(journal.bytes(script).empty());
    std::filesystem::rename(path, folder.file("aside"));
    std::filesystem::create_directory(path);
    EXPECT_FALSE(journal.flush());
    std::filesystem::remove(path);
    std::filesystem::rename(folder.file("aside"), path);
  }
  ASSERT_TRUE(open_spool(folder.path(), next));
  EXPECT_TRUE(next.bytes(script).empty());
  EXPECT_EQ(next.get<EndNote>({script.attempt, NoteKind::End}).value().report.exit.code, 1);
}

TEST_F(SpoolTest, DamageGivesItANewIdentity) {
  const SpoolNote before = leave([](SpoolNote&) {});
  ASSERT_TRUE(replace_file(path, *read_file(path) + std::string(64, '\0'), 0600, Durability::ProcessCrash));
  EXPECT_NE(open_spool(folder.path(), next).value().note.id, before.id);
  EXPECT_TRUE(next.keys(NoteKind::Job).empty());
}

TEST_F(SpoolTest, OneOfANewerReleaseIsRefused) {
  leave([](SpoolNote& note) { ++note.version; });
  EXPECT_TRUE(open_spool(folder.path(), next).error().detail.ends_with("newer release"));
}

}  // namespace
}  // namespace sluice::node
