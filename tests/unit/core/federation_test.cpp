// Real cores in a federation, with letters that are lost, links that break and controllers that crash.
#include "core/federation.h"

#include <gtest/gtest.h>

#include <random>

#include "core/accounts.h"
#include "core/advance.h"
#include "core/cancel.h"
#include "core/control.h"
#include "core/far_dependencies.h"
#include "core/shared_accounts.h"
#include "core/test_cluster.h"

namespace sluice::core {
namespace {

constexpr std::size_t kClusters = 3;
constexpr JobId kFirstOfA = (1U << kLocalIdBits) + 1;

std::string name_of(std::size_t cluster) { return {static_cast<char>('a' + cluster)}; }

// Each has one node with one CPU. Cluster a keeps the accounts.
class Federation {
 public:
  Federation() {
    for (std::size_t cluster = 0; cluster < kClusters; ++cluster) {
      auto config = small_config(1, 1);
      config.node.cluster_name = name_of(cluster);
      config.node.node_timeout = 0;
      config.min_job_age = 5;
      config.requeue_delay = 0;
      all_.push_back(std::make_unique<TestCluster>(config));
    }
    administer({AccountChange::Verb::Add, Entity::Cluster, {.names = {"b", "c"}}});
    administer({AccountChange::Verb::Add, Entity::Federation, {.names = {"fed"}, .clusters = {"a", "b", "c"}}});
    heal();
  }

  TestCluster& operator[](std::size_t cluster) { return *all_[cluster]; }

  void administer(const AccountChange& change) {
    ASSERT_TRUE(change_accounts(all_[0]->state(), kRoot, {{change}}));
    for (std::size_t member = 1; member < kClusters; ++member)
      adopt_accounts(all_[member]->state(), {true, all_accounts(all_[0]->state())});
    for (auto& cluster : all_) cluster->settle();
  }

  void link(std::size_t a, std::size_t b) {
    if (a == b || lines_.contains({a, b})) return;
    for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
      lines_[{from, to}];
      open_contact(all_[from]->state(), name_of(to));
    }
  }
  // All that is on its way is lost.
  void cut(std::size_t a, std::size_t b) {
    for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
      lines_.erase({from, to});
      close_contact(all_[from]->state(), name_of(to));
    }
  }
  void crash(std::size_t cluster) {
    for (std::size_t other = 0; other < kClusters; ++other) cut(cluster, other);
    all_[cluster]->crash();
    all_[cluster]->connect("n1");
  }

  // As the controller does: a letter leaves only with the commit of all that it tells.
  bool send(std::size_t from, std::size_t to) {
    const auto line = lines_.find({from, to});
    auto letter = line != lines_.end() ? next_letter(all_[from]->state(), name_of(to)) : std::nullopt;
    if (!letter) return false;
    all_[from]->commit();
    line->second.push_back(std::move(*letter));
    return true;
  }
  bool receive(std::size_t from, std::size_t to) {
    const auto line = lines_.find({from, to});
    if (line == lines_.end() || line->second.empty()) return false;
    auto letter = std::move(line->second.front());
    line->second.pop_front();
    if (auto* word = std::get_if<wire::OriginWord>(&letter)) {
      hear(all_[to]->state(), name_of(from), std::move(*word), Sponsorship{kAlice});
    } else {
      hear(all_[to]->state(), name_of(from), std::get<wire::SiblingWord>(letter));
    }
    return true;
  }

  void settle() {
    for (bool busy = true; busy;) {
      busy = false;
      for (std::size_t pair = 0; pair < kClusters * kClusters; ++pair) {
        const auto from = pair / kClusters;
        const auto to = pair % kClusters;
        all_[from]->settle();
        while (send(from, to)) busy = true;
        while (receive(from, to)) busy = true;
      }
    }
  }
  void heal() {
    for (std::size_t pair = 0; pair < kClusters * kClusters; ++pair) link(pair / kClusters, pair % kClusters);
    settle();
  }
  void pass(Seconds seconds) {
    for (auto& cluster : all_) {
      cluster->pass(seconds);
      expire_claim(cluster->state());
      for (const auto& [name, asked] : fates_to_ask(cluster->state())) {
        auto& other = *all_[name[0] - 'a'];
        learn_fates(cluster->state(), name, answer_fates(other.state(), asked, other.stored_jobs()));
      }
    }
  }

  // "a", or for one that has run twice, "a b".
  std::map<std::pair<JobId, std::uint32_t>, std::string> places() {
    std::map<std::pair<JobId, std::uint32_t>, std::string> found;
    for (std::size_t cluster = 0; cluster < kClusters; ++cluster) {
      std::map<JobKey, JobId> ids;
      for (const auto& job : all_[cluster]->stored_jobs()) ids[job->key] = job->id;
      for (const auto& [attempt, times] : all_[cluster]->starts()) {
        auto& where = found[{ids.at(attempt.job), attempt.number}];
        for (int time = 0; time < times; ++time) where += (where.empty() ? "" : " ") + name_of(cluster);
      }
    }
    return found;
  }
  std::string place_of(JobId id, std::uint32_t attempt = 0) { return places()[{id, attempt}]; }

  JobId submit(std::size_t cluster, std::string clusters = {}, std::string dependency = {}) {
    auto spec = batch_job(std::move(dependency));
    spec.clusters = std::move(clusters);
    const auto id = all_[cluster]->submit(spec);
    EXPECT_TRUE(id) << describe(id.error());
    return id.value_or(0);
  }
  JobPtr record(std::size_t cluster, JobId id) {
    const auto found = all_[cluster]->records(std::to_string(id));
    return found.empty() ? nullptr : found.front();
  }

 private:
  std::vector<std::unique_ptr<TestCluster>> all_;
  std::map<std::pair<std::size_t, std::size_t>, std::deque<wire::Letter>> lines_;
};

JobFilter only(JobId id) { return {.jobs = {{id}}}; }

TEST(Federation, JobsSpreadOverTheClustersThatHaveRoom) {
  Federation fed;
  for (int count = 0; count < 4; ++count) {
    fed.submit(0);
    fed.settle();
  }
  EXPECT_EQ(fed.place_of(kFirstOfA) + fed.place_of(kFirstOfA + 1) + fed.place_of(kFirstOfA + 2), "abc");
  EXPECT_EQ(shown_state(*fed.record(0, kFirstOfA + 1)), JobState::Revoked);
  EXPECT_EQ(fed.record(2, kFirstOfA + 1), nullptr);
  fed[2].exit(std::to_string(kFirstOfA + 2), 3);
  fed.settle();
  EXPECT_EQ(fed.place_of(kFirstOfA + 3), "c");
  EXPECT_EQ(fed.record(0, kFirstOfA + 2)->state, JobState::Failed);
  EXPECT_EQ(fed.record(0, kFirstOfA + 2)->exit.code, 3);
}

TEST(Federation, AGrantThatIsNotAnsweredKeepsEveryOtherClusterWaiting) {
  Federation fed;
  fed.submit(0, "a");
  const JobId id = fed.submit(0, "a,b");
  fed[0].settle();
  while (fed.send(0, 1)) fed.receive(0, 1);
  fed[1].settle();
  while (fed.send(1, 0)) fed.receive(1, 0);
  ASSERT_TRUE(fed.send(0, 1));
  fed.crash(0);
  fed[0].exit(std::to_string(kFirstOfA));
  fed.pass(100);
  fed.settle();
  EXPECT_EQ(fed.place_of(id), "");
  fed.heal();
  EXPECT_EQ(fed.place_of(id).size(), 1);
}

TEST(Federation, ACancellationReachesAHolderThatWasCutOff) {
  Federation fed;
  const JobId id = fed.submit(0, "b");
  fed.settle();
  fed.cut(0, 1);
  fed[0].run(cancel(fed[0].state(), kAlice, {only(id)}));
  fed.pass(100);
  fed.crash(0);
  EXPECT_EQ(fed.record(1, id)->state, JobState::Running);
  fed.heal();
  EXPECT_EQ(fed.record(1, id)->state, JobState::Cancelled);
}

TEST(Federation, AJobThatIsHeldOrDependsStaysAtItsOrigin) {
  Federation fed;
  const JobId first = fed.submit(1, "c");
  const JobId second = fed.submit(0, "", format("afterok:{}", first));
  fed.settle();
  fed.pass(1);
  EXPECT_EQ(fed.record(1, second), nullptr);
  fed[0].run(control_jobs(fed[0].state(), kAlice, {JobVerb::Hold, only(second)}));
  fed[2].exit(std::to_string(first));
  fed.settle();
  fed.pass(1);
  fed.settle();
  EXPECT_TRUE(fed.record(0, second)->dependencies.terms.empty());
  EXPECT_EQ(fed.record(1, second), nullptr);
  fed[0].run(control_jobs(fed[0].state(), kAlice, {JobVerb::Release, only(second)}));
  fed.settle();
  EXPECT_EQ(fed.place_of(second), "a");
}

TEST(Federation, ASingletonWaitsForItsNamesakeOnAnotherCluster) {
  Federation fed;
  const JobId first = fed.submit(1, "b");
  const JobId second = fed.submit(0, "a", "singleton");
  fed.settle();
  fed.pass(1);
  fed.settle();
  EXPECT_EQ(fed.place_of(second), "");
  fed[1].exit(std::to_string(first));
  fed.pass(1);
  fed.settle();
  EXPECT_EQ(fed.place_of(second), "a");
}

TEST(Federation, ARequeuedJobMayStartOnAnotherCluster) {
  Federation fed;
  fed.submit(0, "a");
  const JobId id = fed.submit(0, "a,b");
  fed.settle();
  fed[0].exit(std::to_string(kFirstOfA));
  fed[1].run(control_jobs(fed[1].state(), kRoot, {JobVerb::Requeue, only(id)}));
  fed.settle();
  EXPECT_EQ(fed.place_of(id, 0) + fed.place_of(id, 1), "ba");
}

TEST(Federation, AClusterThatDrainsKeepsItsJobsAndAnInactiveOneDoesNot) {
  Federation fed;
  const auto set_state = [&](const char* state) {
    fed.administer(
        {AccountChange::Verb::Modify, Entity::Cluster, {.names = {"b"}}, {{.key = "FedState", .value = state}}});
    fed.settle();
  };
  fed.submit(0, "b");
  const JobId waiting = fed.submit(0, "b");
  fed.settle();
  set_state("DRAIN");
  auto spec = batch_job();
  spec.clusters = "b";
  EXPECT_FALSE(fed[0].submit(spec));
  EXPECT_NE(fed.record(1, waiting), nullptr);
  set_state("INACTIVE");
  EXPECT_EQ(fed.record(1, waiting), nullptr);
  set_state("ACTIVE");
  EXPECT_NE(fed.record(1, waiting), nullptr);
}

TEST(Federation, AJobThatAnUnlinkedClusterHadClaimedIsHeld) {
  Federation fed;
  const JobId id = fed.submit(0, "b");
  fed[0].settle();
  while (fed.send(0, 1)) fed.receive(0, 1);
  fed[1].settle();
  while (fed.send(1, 0)) fed.receive(1, 0);
  fed.cut(0, 1);
  part_from_sibling(fed[0].state(), "b");
  EXPECT_EQ(fed.record(0, id)->hold, Hold::Admin);
}

class Chaos {
 public:
  explicit Chaos(unsigned seed) : dice_(seed) {}

  void act() {
    const auto one = roll(kClusters);
    const auto other = roll(kClusters);
    const auto kind = roll(200);
    auto& cluster = fed_[one];
    if (kind < 8) return submit(one);
    if (kind < 14) return command(cluster);
    if (kind < 17) return fed_.cut(one, other);
    if (kind < 19) return fed_.crash(one);
    if (kind < 21) return fed_.pass(roll(8));
    if (kind < 35) return fed_.link(one, other);
    if (kind < 45) return cluster.exit_one("n1", 0);
    if (kind < 60) return void(advance(cluster.state()));
    if (kind < 70) return cluster.commit();
    if (kind < 85) return void(cluster.deliver("n1"));
    kind < 140 ? fed_.send(one, other) : fed_.receive(one, other);
  }

  // Once the faults stop, every job ends. No attempt has started twice, and each job that nobody cancelled has run.
  void check_the_end() {
    const auto has_jobs = [&] { return !(fed_[0].queue() + fed_[1].queue() + fed_[2].queue()).empty(); };
    for (int round = 0; round < 200 && has_jobs(); ++round) {
      fed_.heal();
      for (std::size_t one = 0; one < kClusters; ++one) {
        fed_[one].run(control_jobs(fed_[one].state(), kRoot, {JobVerb::Release}));
        fed_[one].exit("");
      }
      fed_.pass(3);
    }
    for (std::size_t one = 0; one < kClusters; ++one) ASSERT_EQ(fed_[one].queue(), "") << name_of(one);
    const auto places = fed_.places();
    for (const auto& [attempt, where] : places) ASSERT_EQ(where.size(), 1) << attempt.first << " ran on " << where;
    for (const auto& [id, origin] : submitted_) {
      const auto stored = fed_[origin].stored_jobs();
      const auto job = std::ranges::find(stored, id, [](const JobPtr& record) { return record->id; });
      ASSERT_NE(job, stored.end()) << id;
      if ((*job)->state == JobState::Cancelled && cancelled_.contains(id)) continue;
      ASSERT_EQ((*job)->state, JobState::Completed) << id;
      ASSERT_TRUE(places.contains({id, (*job)->attempt})) << id;
      ran_elsewhere += runs_elsewhere(**job) ? 1 : 0;
    }
  }

  int ran_elsewhere = 0;

 private:
  std::size_t roll(std::size_t sides) { return dice_() % sides; }

  void submit(std::size_t origin) {
    const JobId id = fed_.submit(origin, roll(3) == 0 ? name_of((origin + 1) % kClusters) : "");
    fed_[origin].commit();
    submitted_[id] = origin;
  }

  void command(TestCluster& cluster) {
    if (submitted_.empty()) return;
    const JobId id = std::next(submitted_.begin(), static_cast<int>(roll(submitted_.size())))->first;
    constexpr JobVerb kVerbs[] = {JobVerb::Hold, JobVerb::Release, JobVerb::Requeue, JobVerb::RequeueHold};
    const bool cancels = roll(4) == 0;
    if (cancels) cancelled_.insert(id);
    auto sweep = cancels ? cancel(cluster.state(), kAlice, {only(id)})
                         : control_jobs(cluster.state(), kAlice, {kVerbs[roll(4)], only(id)});
    sweep.advance(cluster.state());
  }

  std::mt19937 dice_;
  Federation fed_;
  std::map<JobId, std::size_t> submitted_;
  std::set<JobId> cancelled_;
};

TEST(Federation, EachAttemptStartsOnOneClusterOnlyWhateverIsLost) {
  const char* wanted = std::getenv("SLUICE_FEDERATION_SEEDS");
  const auto seeds = parse_number<unsigned>(wanted != nullptr ? wanted : "").value_or(20);
  int ran_elsewhere = 0;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    SCOPED_TRACE(format("seed {}", seed));
    Chaos chaos(seed);
    for (int step = 0; step < 800; ++step) chaos.act();
    ASSERT_NO_FATAL_FAILURE(chaos.check_the_end());
    ran_elsewhere += chaos.ran_elsewhere;
  }
  EXPECT_GT(ran_elsewhere, 5 * seeds);
}

}  // namespace
}  // namespace sluice::core
