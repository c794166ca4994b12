#include "accounting/changes.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "accounting/flat_file.h"
#include "accounting/record_keys.h"
#include "base/text.h"

namespace sluice::accounting {
namespace {

using enum AccountChange::Verb;
using Texts = std::vector<std::string>;

const ChangeContext kRoot{.user = "root", .level = AdminLevel::Administrator};

AccountChange change_of(AccountChange::Verb verb, Entity entity, AccountSelection where, const Texts& settings = {}) {
  AccountChange change{verb, entity, std::move(where)};
  for (const auto& setting : settings) {
    const auto [key, value] = split_once(setting, '=');
    change.set.push_back(make_term(key, *value));
  }
  return change;
}

struct Site {
  Site() { keep(first_records("test")); }

  void keep(const AccountRecords& records) {
    directory.put_all(records);
    stored.put_all(records);
  }
  Result<Applied> run(const ChangeAccounts& request, const ChangeContext& who = kRoot) {
    auto applied = apply(directory, who, request);
    if (applied) stored.put_all(applied->records);
    return applied;
  }
  // The error, if there is one.
  std::string load(std::string_view text, bool clean = false) {
    const auto file = parse_flat_file(text);
    const auto applied =
        file ? run({.changes = file->changes, .clean_cluster = clean ? "test" : ""}) : fail(file.error());
    return applied ? "" : applied.error().detail;
  }
  std::string dump() const { return dump_cluster(directory, kOwnCluster); }

  Directory directory;
  Directory stored;  // What a restart would find.
};

constexpr std::string_view kFile = R"(QOS - 'fast':Preempt='slow':Flags='DenyOnLimit'
QOS - slow
Cluster - 'test':MaxJobs=50
Parent - 'root'
Account - 'lab':Description='it's: a lab #1':GrpTRES=cpu=8,gres/gpu:a100=2,mem=62.50G:MaxWall=1:30:00:QOS+=fast
Parent - 'lab'
Account - 'sub'
User - 'alice':DefaultAccount='sub':Coordinator='lab':MaxJobs=3  # a comment
User - 'bob':Partition='main':WCKeys='a,b'
Parent - 'sub'
User - 'alice':QOS='-normal'
)";

TEST(FlatFile, ReadsColonsAndQuotesInValues) {
  Site site;
  ASSERT_EQ(site.load(kFile), "");
  const auto& directory = site.directory;
  const auto& lab = *directory.find_association("lab");
  EXPECT_EQ(directory.find_account("lab")->description, "it's: a lab #1");
  EXPECT_EQ(find_count(lab.limits.group.tres, TresType::Gres, "gpu:a100"), 2U);
  EXPECT_EQ(find_count(lab.limits.group.tres, TresType::Memory), 64'000U);
  const auto& alice = *directory.find_association("sub", "alice");
  EXPECT_EQ(directory.effective_limits(alice).job.wall_minutes, 90U);
  EXPECT_EQ(directory.effective_limits(alice).per_user.running_jobs, 50U);
  EXPECT_EQ(qos_names(directory, directory.effective_qos(alice)), "fast");
  EXPECT_EQ(directory.association_for("lab", "bob", "other"), nullptr);
  EXPECT_NE(directory.association_for("lab", "bob", "main"), nullptr);
}

TEST(FlatFile, MeansTheSameHoweverItWasSaved) {
  Site clean;
  ASSERT_EQ(clean.load(kFile), "");
  const auto lines = split_copy(kFile, "\n");
  for (const auto& text : {"\xef\xbb\xbf" + join(lines, "\r\n"), join(lines, "\r"), join(lines, " \t\n\n  "),
                           to_upper(kFile), to_lower(kFile)}) {
    Site site;
    EXPECT_EQ(site.load(text), "");
    EXPECT_EQ(to_lower(site.dump()), to_lower(clean.dump()));
  }
}

TEST(FlatFile, NamesABadLineAndLoadsNothing) {
  for (const auto* line : {"User - 'carol':MaxJobs=many", "User - 'carol':Colour=blue", "User - 'carol", "Usr - carol",
                           "User - 'carol':Coordinator='none'", "User - carol:QOS=none", "carol", "Cluster - two"}) {
    Site site;
    const auto before = site.dump();
    EXPECT_TRUE(site.load(format("{}{}\n", kFile, line)).starts_with("line 12: ")) << line;
    EXPECT_EQ(site.dump(), before);
  }
}

TEST(FlatFile, CleanDeletesWhatItLacks) {
  Site site;
  ASSERT_EQ(site.load(kFile), "");
  ASSERT_EQ(site.load("Cluster - test\nAccount - lab\nParent - lab\nUser - bob", true), "");
  EXPECT_EQ(site.directory.find_user("alice"), nullptr);
  EXPECT_EQ(site.directory.find_account("sub"), nullptr);
  EXPECT_EQ(site.directory.effective_limits(*site.directory.find_association("lab", "bob")), Limits{});
}

TEST(Changes, ARecordThatComesBackHasItsOldId) {
  Site site;
  ASSERT_EQ(site.load(kFile), "");
  const auto id = site.directory.find_association("lab", "alice")->id;
  ASSERT_TRUE(site.run({{change_of(Delete, Entity::User, {.names = {"alice"}})}}));
  ASSERT_TRUE(site.run({{change_of(Add, Entity::User, {.names = {"Alice"}, .accounts = {"lab"}})}}));
  EXPECT_EQ(site.directory.find_association("lab", "alice")->id, id);
  EXPECT_EQ(site.directory.find_association("lab", "alice")->limits, Limits{});
  EXPECT_FALSE(site.directory.coordinates("alice", "lab"));
}

TEST(FlatFile, MendsDefaultAccountsThatSlurmLeavesBehind) {
  Site site;
  ASSERT_EQ(site.load("Cluster - test\nAccount - lab\nParent - lab\nUser - ann:DefaultAccount='(null)'\n"
                      "User - ben:DefaultAccount='elsewhere'"),
            "");
  EXPECT_EQ(site.directory.find_user("ann")->default_account, "lab");
  EXPECT_EQ(site.directory.find_user("ben")->default_account, "lab");
}

TEST(Changes, AnEmptyConditionSelectsNothing) {
  Site site;
  ASSERT_EQ(site.load(kFile), "");
  ASSERT_TRUE(site.run({{change_of(Add, Entity::Resource, {.names = {"matlab"}}, {"Count=1"})}}));
  for (const auto entity : {Entity::Qos, Entity::User, Entity::Account, Entity::Wckey, Entity::Resource}) {
    for (const auto* key :
         {"ID", "Server", "Type", "Flags", "Preempt", "MaxJobs", "Comment", "GrpTRES", "DefaultQOS"}) {
      const auto applied = site.run({{change_of(Delete, entity, {.conditions = {make_term(key, "")}})}});
      EXPECT_TRUE(!applied || applied->records.size() == 0) << key;
    }
  }
}

AccountChange any_change() {
  const auto pick = [](const Texts& choices) { return *rc::gen::elementOf(choices); };
  const Texts accounts{"root", "a", "b", "c", "d"};
  const Texts users{"ann", "ben", "cy"};
  const Texts qos{"normal", "q", "r"};
  const Texts limit{pick({"MaxJobs=3", "MaxJobs=-1", "GrpTRES=cpu=4,mem=1536", "MaxWall=90", "Fairshare=parent", "QOS=",
                          "QOS=" + pick(qos), "QOS+=" + pick(qos), "QOS-=" + pick(qos), "DefaultQOS=" + pick(qos)})};
  const AccountSelection member{.names = {pick(users)}, .accounts = {pick(accounts)}};
  const AccountSelection account{.names = {pick(accounts)}};
  const AccountSelection user{.names = {pick(users)}};
  const std::vector choices{
      change_of(Add, Entity::Account, account, {"Parent=" + pick(accounts)}),
      change_of(Add, Entity::Account, account, limit),
      change_of(Add, Entity::User, member),
      change_of(Add, Entity::User, member, {"WCKeys=" + pick(qos)}),
      change_of(Add, Entity::Qos, {.names = {pick(qos)}}, {"Preempt=" + pick(qos)}),
      change_of(Add, Entity::Coordinator, member),
      change_of(Modify, Entity::Account, account, limit),
      change_of(Modify, Entity::Account, account, {"Parent=" + pick(accounts)}),
      change_of(Modify, Entity::User, member, limit),
      change_of(Modify, Entity::User, user,
                {pick({"DefaultAccount=" + pick(accounts), "NewName=" + pick(users), "AdminLevel=Operator"})}),
      change_of(Delete, Entity::User, *rc::gen::element(member, user)),
      change_of(Delete, *rc::gen::element(Entity::Account, Entity::Qos, Entity::Wckey),
                {.names = {pick({"b", "c", "q"})}}),
  };
  return choices[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, choices.size()))];
}

void change_at_random(Site& site) {
  for (int step = 0; step < 40; ++step) {
    const ChangeAccounts request{{any_change()}, step % 8 == 0};
    const auto before = site.dump();
    if (!site.run(request) || request.dry_run) RC_ASSERT(site.dump() == before);
  }
}

// QOS come in the order of their ids, which a copy need not share.
Texts lines_of(const std::string& dump) {
  auto lines = split_copy(dump, "\n");
  std::ranges::sort(lines);
  return lines;
}

TEST(Changes, AreWholeAndStoredAndDumped) {
  EXPECT_TRUE(rc::check([] {
    Site site;
    change_at_random(site);
    RC_ASSERT(dump_cluster(site.stored, kOwnCluster) == site.dump());
    Site copy;
    RC_ASSERT(copy.load(site.dump()) == "");
    RC_ASSERT(lines_of(copy.dump()) == lines_of(site.dump()));
  }));
}

TEST(Changes, ACoordinatorTouchesOnlyWhatIsBelow) {
  EXPECT_TRUE(rc::check([] {
    Site site;
    RC_ASSERT(site.load("QOS - q\nCluster - test\nAccount - a:MaxJobs=2\nAccount - b\nParent - a\n"
                        "User - ann:Coordinator=a\nParent - b\nUser - ben") == "");
    for (int step = 0; step < 40; ++step) {
      const auto applied = site.run({{any_change()}}, {.user = "ann"});
      if (!applied) continue;
      RC_ASSERT(applied->records.qos.empty() && !site.directory.find_association("b", "ben")->deleted);
      for (const auto& user : applied->records.users) RC_ASSERT(user->level == AdminLevel::None);
      for (const auto& one : applied->records.associations) {
        RC_ASSERT(one->parent != 0 && site.directory.is_within(*site.directory.parent(*one), "a"));
        RC_ASSERT(one->limits.per_user.running_jobs <= 2U);
        RC_ASSERT(!site.directory.may_use(*one, site.directory.find_qos("q")->id));
      }
    }
  }));
}

}  // namespace
}  // namespace sluice::accounting
