#include "model/purge_age.h"
#include "site.h"

namespace sluice::config {
namespace {

using DbdFile = Site;
using enum RecordKind;

TEST_F(DbdFile, GivesThePolicyHoweverItWasSaved) {
  write("slurmdbd.conf",
        "\xef\xbb\xbf# ours\r\npurgejobafter = "
        "6\r\nPurgeJobAfter=30Days\r\n\r\nPurgeStepAfter=NONE\r\nArchiveJobs=YES\r\n"
        "ArchiveSteps=no\r\nInclude more.conf\r\n");
  write("more.conf", "ArchiveDir=/srv/old PrivateData=Jobs,users TrackWCKey=yes\n");
  const auto config = accept(kSmallCluster);
  ASSERT_EQ(config.retention.rules.size(), 1);
  EXPECT_EQ(config.retention.rules[0].kind, Job);
  EXPECT_EQ(config.retention.rules[0].age.count, 30);
  EXPECT_EQ(config.retention.rules[0].age.unit, PurgeAge::Unit::Days);
  EXPECT_EQ(config.retention.archived, std::vector{Job});
  EXPECT_EQ(config.retention.folder, "/srv/old");
  EXPECT_EQ(config.private_records, (PrivateData{.jobs = true, .users = true}));
  EXPECT_TRUE(config.accounting.track_wckeys);
}

TEST_F(DbdFile, TheDatabasesKeysAreNotNeededAndItsPasswordIsNotShown) {
  write("slurmdbd.conf", "StoragePass=hunter2\n");
  EXPECT_EQ(problems(""), "slurmdbd.conf:1: note: StoragePass is not needed: the controller keeps the records itself");
}

TEST_F(DbdFile, MistakesAreNamed) {
  write("slurmdbd.conf", "PurgeJobAfter=2weeks\nArchiveJob=yes\nArchiveDir=old\n");
  const auto found = problems("");
  EXPECT_TRUE(found.contains("slurmdbd.conf:1: error: PurgeJobAfter=2weeks: expected a number of months")) << found;
  EXPECT_TRUE(found.contains("slurmdbd.conf:2: error: unknown key 'ArchiveJob'")) << found;
  EXPECT_TRUE(found.contains("slurmdbd.conf:3: error: ArchiveDir must be an absolute path")) << found;
}

// Row A5.
TEST_F(DbdFile, ItAndItsIncludesMustBePrivate) {
  for (const std::string name : {"slurmdbd.conf", "more.conf"}) {
    write("slurmdbd.conf", "Include more.conf\n");
    write("more.conf", "");
    std::filesystem::permissions(path(name), std::filesystem::perms{0644});
    EXPECT_EQ(problems(""),
              name + ": error: its mode is 0644, but slurmdbd.conf and the files that it includes must have 0600");
  }
}

TEST_F(DbdFile, WhatAScriptWouldHaveArchivedIsNotLost) {
  write("slurmdbd.conf", "ArchiveScript=/sbin/keep\nPurgeJobAfter=1\n");
  const auto policy = accept(kSmallCluster).retention;
  EXPECT_TRUE(archives(policy, Job) && archives(policy, Step));
}

}  // namespace
}  // namespace sluice::config
