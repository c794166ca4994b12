// Random commands, with crashes, lost messages and reboots between any two steps.
#include <gtest/gtest.h>

#include <random>

#include "core/cancel.h"
#include "core/control.h"
#include "core/listing.h"
#include "core/test_cluster.h"

namespace sluice::core {
namespace {

constexpr std::uint32_t kNodes = 3;
constexpr std::uint32_t kCpus = 2;

class Chaos {
 public:
  explicit Chaos(unsigned seed) : dice_(seed), cluster_(config()) {}

  void act() {
    const auto node = format("n{}", roll(kNodes) + 1);
    const auto kind = roll(100);
    if (kind < 10) return submit();
    if (kind < 16) return command();
    if (kind < 32) return commit();
    if (kind < 45) return cluster_.exit_one(node, roll(8));
    if (kind < 57) return cluster_.connect(node);
    if (kind < 60) return cluster_.disconnect(node);
    if (kind < 61) return cluster_.reboot(node);
    if (kind < 62) {
      commit();
      return cluster_.pass(roll(200));
    }
    if (kind < 65) {
      unacknowledged_.clear();
      return cluster_.crash();
    }
    cluster_.deliver(node);
  }

  void check_invariants() {
    std::map<std::string, std::uint32_t> busy;
    std::map<JobId, std::uint32_t> running_tasks;
    for (const auto& job : cluster_.records()) {
      if (job->state != JobState::Running) continue;
      for (const auto& share : job->allocation.shares) ASSERT_LE(busy[share.node] += share.cpus, kCpus);
      if (job->array && job->array->throttle != 0) {
        ASSERT_LE(++running_tasks[job->array->id], job->array->throttle);
      }
    }
  }

  // Once the faults stop, every acknowledged task is there once, is over, and no attempt has started twice.
  void check_the_end() {
    commit();
    for (std::uint32_t node = 1; node <= kNodes; ++node) cluster_.connect(format("n{}", node));
    for (int round = 0; round < 400 && !cluster_.state().jobs.all().empty(); ++round) {
      cluster_.run(control_jobs(cluster_.state(), kRoot, {JobVerb::Release}));
      cluster_.exit("");
      cluster_.pass(10);
    }
    ASSERT_EQ(cluster_.queue(), "");
    std::map<JobId, std::multiset<std::uint32_t>> found;
    std::set<JobId> ids;
    for (const auto& job : cluster_.stored_jobs()) {
      ASSERT_TRUE(is_finished(*job));
      ASSERT_TRUE(ids.insert(job->id).second);
      if (job->state == JobState::Completed) {
        ASSERT_TRUE(cluster_.starts().contains(attempt_of(*job)));
      }
      auto& tasks = found[job->array ? job->array->id : job->id];
      (job->array ? job->array->tasks : IndexSet::of(0)).for_each([&](auto task) { tasks.insert(task); });
    }
    ASSERT_EQ(found, acknowledged_);
    for (const auto& [attempt, times] : cluster_.starts()) ASSERT_EQ(times, 1);
  }

 private:
  static ClusterConfig config() {
    auto config = small_config(kNodes, kCpus);
    config.min_job_age = 30;
    config.kill_invalid_dependencies = true;
    return config;
  }

  std::uint32_t roll(std::size_t sides) { return dice_() % sides; }
  JobId some_job() {
    return acknowledged_.empty() ? 1 : std::next(acknowledged_.begin(), roll(acknowledged_.size()))->first;
  }

  void commit() {
    cluster_.commit();
    acknowledged_.merge(unacknowledged_);
  }

  void submit() {
    constexpr std::array kKinds = {"after", "afterany", "afterok", "afternotok", "aftercorr"};
    const auto last_task = roll(3) == 0 ? roll(6) + 1 : 0;
    auto spec = batch_job(roll(3) == 0 ? format("{}:{}", kKinds.at(roll(kKinds.size())), some_job()) : "",
                          last_task != 0 ? format("0-{}%{}", last_task, roll(3)) : "");
    spec.resources.min_nodes = spec.resources.max_nodes = roll(4) == 0 ? 2 : 1;
    spec.time_limit = roll(2) * 120;
    spec.no_kill = roll(2) == 0;
    const auto id = cluster_.submit(spec);
    if (!id) return;
    for (std::uint32_t task = 0; task <= last_task; ++task) unacknowledged_[*id].insert(task);
  }

  void command() {
    const auto filter = jobs_named(roll(2) == 0 ? format("{}", some_job()) : format("{}_[{}-3]", some_job(), roll(4)));
    constexpr std::array kVerbs = {JobVerb::Hold, JobVerb::Release, JobVerb::Requeue, JobVerb::RequeueHold};
    auto& state = cluster_.state();
    cluster_.run(roll(4) == 0 ? cancel(state, kAlice, {filter})
                              : control_jobs(state, kAlice, {kVerbs.at(roll(4)), filter}));
  }

  std::mt19937 dice_;
  TestCluster cluster_;
  std::map<JobId, std::multiset<std::uint32_t>> unacknowledged_;
  std::map<JobId, std::multiset<std::uint32_t>> acknowledged_;
};

TEST(Faults, NoJobIsLostOrStartedTwice) {
  for (unsigned seed = 1; seed <= 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Chaos chaos(seed);
    for (int step = 0; step < 400 && !HasFailure(); ++step) {
      chaos.act();
      chaos.check_invariants();
    }
    chaos.check_the_end();
  }
}

}  // namespace
}  // namespace sluice::core
