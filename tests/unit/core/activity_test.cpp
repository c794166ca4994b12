#include "core/activity.h"

#include <gtest/gtest.h>

#include <random>

#include "core/cancel.h"
#include "core/control.h"
#include "core/figure_listing.h"
#include "core/node_update.h"
#include "core/notice_listing.h"
#include "core/test_cluster.h"

namespace sluice::core {
namespace {

using wire::NoticeKind;

constexpr std::uint64_t kStream = 7;

NoticeListing reader_after(State& state, std::uint64_t serial) {
  return {Sight(state, kRoot), 0, std::make_shared<wire::NoticeQuery>(wire::StreamPlace{kStream, serial})};
}

wire::Notices next_page(State& state, NoticeListing& reader) {
  return reader.next_page(state.activity->journal, state.activity->journal.newest());
}

wire::Figures all_figures(State& state, const Actor& actor, const wire::FigureQuery& query) {
  wire::Figures all;
  FigureListing listing(state, Sight(state, actor), query);
  for (bool more = true; more;) {
    wire::Figures page;
    more = listing.next_page(state, page).value();
    all.jobs.insert(all.jobs.end(), page.jobs.begin(), page.jobs.end());
    all.nodes.insert(all.nodes.end(), page.nodes.begin(), page.nodes.end());
  }
  return all;
}

void act_at_random(TestCluster& cluster, std::mt19937& dice, JobId& last) {
  const auto some_jobs = [&] {
    const auto id = dice() % (last + 1) + 1;
    return jobs_named(dice() % 2 == 0 ? format("{}", id) : format("{}_[{}-3]", id, dice() % 4));
  };
  const auto node = format("n{}", dice() % 2 + 1);
  constexpr std::array kVerbs = {JobVerb::Hold, JobVerb::Release, JobVerb::Requeue, JobVerb::Suspend, JobVerb::Resume};
  switch (dice() % 8) {
    case 0:
    case 1: {
      auto spec = batch_job("", dice() % 3 == 0 ? "0-4" : "");
      spec.resources.min_nodes = spec.resources.max_nodes = dice() % 2 + 1;
      spec.account = dice() % 2 == 0 ? "a" : "b";
      last = cluster.submit(spec, dice() % 2 == 0 ? kAlice : kBob).value();
      break;
    }
    case 2: cluster.run(cancel(cluster.state(), kRoot, {some_jobs()})); break;
    case 3: cluster.run(control_jobs(cluster.state(), kRoot, {kVerbs.at(dice() % kVerbs.size()), some_jobs()})); break;
    case 4: cluster.exit_one(node, dice()); break;
    case 5: cluster.pass(dice() % 200); break;
    default: cluster.deliver(node);
  }
  if (dice() % 2 == 0) cluster.commit();
}

TEST(Activity, EventsAndCountsFollowTheQueue) {
  for (unsigned seed = 1; seed <= 20 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 dice(seed);
    TestCluster cluster;
    open_journal(cluster.state(), kStream);
    auto reader = reader_after(cluster.state(), 0);
    std::map<JobId, std::pair<JobState, std::uint32_t>> told;
    JobId last = 0;
    for (int round = 0; round < 30; ++round) {
      for (int step = 0; step < 5; ++step) act_at_random(cluster, dice, last);
      cluster.commit();
      for (const auto& notice : next_page(cluster.state(), reader).all) {
        if (!notice.job) continue;
        const auto& job = *notice.job;
        if (told.contains(job.id)) {
          ASSERT_EQ(told[job.id].first, job.previous_state);
        }
        told[job.id] = {job.state, job.tasks};
        if (notice.kind == NoticeKind::JobForgotten) told.erase(job.id);
      }
      decltype(told) queue;
      // By owner and state: tasks, and CPUs held.
      std::map<std::tuple<std::string, std::string, JobState>, std::pair<std::uint64_t, std::uint64_t>> walked, counted;
      for (const auto& job : cluster.records()) {
        queue[job->id] = {shown_state(*job), task_count(*job)};
        auto& [tasks, cpus] = walked[{job->owner.user, job->spec->account, shown_state(*job)}];
        tasks += task_count(*job);
        cpus += job->state == JobState::Running ? allocated_cpus(job->allocation) : 0;
      }
      ASSERT_EQ(told, queue);
      for (const auto& count : all_figures(cluster.state(), kRoot, {.jobs = wire::FigureQuery::Jobs::ByOwner}).jobs) {
        for (std::size_t index = 0; index < count.sums.states.counts.size(); ++index) {
          const auto state = static_cast<JobState>(index);
          if (count.sums.states[state] == 0) continue;
          counted[{count.user, count.account, state}] = {count.sums.states[state],
                                                         state == JobState::Running ? count.sums.cpus : 0};
        }
      }
      ASSERT_EQ(counted, walked);
    }
  }
}

TEST(Activity, CohortsComeInPagesAndLeaveWithTheirJobs) {
  auto config = small_config(1, 1);
  config.private_data.jobs = true;
  TestCluster cluster(config);
  auto spec = batch_job();
  spec.hold = true;
  for (int account = 0; account < 1100; ++account) {
    spec.account = std::to_string(account);
    ASSERT_TRUE(cluster.submit(spec, account < 1099 ? kAlice : kBob));
  }
  const wire::FigureQuery query{.jobs = wire::FigureQuery::Jobs::ByPartition};
  EXPECT_EQ(all_figures(cluster.state(), kRoot, query).jobs.at(0).sums.held, 1100);
  EXPECT_EQ(all_figures(cluster.state(), kAlice, query).jobs.size(), 1099);
  EXPECT_EQ(all_figures(cluster.state(), kBob, query).jobs.size(), 1);
  cluster.run(cancel(cluster.state(), kRoot, {}));
  cluster.pass(1000);
  cluster.pass(10);
  EXPECT_EQ(cluster.state().activity->census.cohorts().size(), 1);
}

TEST(Activity, AReaderIsToldOfEveryGap) {
  TestCluster cluster;
  auto& state = cluster.state();
  announce(state, NoticeKind::ClusterChanged);
  EXPECT_EQ(state.activity->journal.newest(), 0) << "nothing is kept before the first reader";
  open_journal(state, kStream);
  for (std::size_t count = 0; count < Journal::kCapacity + 5; ++count) announce(state, NoticeKind::ClusterChanged);
  const auto first_page = [&](std::uint64_t serial) {
    auto reader = reader_after(state, serial);
    return next_page(state, reader);
  };
  EXPECT_EQ(first_page(5).all.front().serial, 6);
  EXPECT_FALSE(first_page(5).caught_up);
  EXPECT_EQ(first_page(4).gap, wire::StreamGap::TooOld);
  EXPECT_EQ(first_page(4).reached.serial, Journal::kCapacity + 5);
  EXPECT_EQ(first_page(Journal::kCapacity + 6).gap, wire::StreamGap::OtherStream);
  EXPECT_EQ(reader_after(state, 5).next_page(state.activity->journal, 8).all.size(), 3) << "only what is durable";
}

TEST(Activity, ANodesTallyOutlastsRestarts) {
  auto config = small_config(1, 2);
  config.node.node_timeout = 0;
  config.gres_types = {"gpu"};
  config.gres_layouts.push_back(
      {{.name = "gpu", .count = 1, .whole = 1, .device = 0}, {.name = "gpu", .count = 1, .whole = 1, .device = 1}});
  config.nodes[0].gres_layout = 1;
  TestCluster cluster(config);
  const auto restart_after = [&](Seconds seconds) {
    cluster.settle();
    cluster.stay_away(seconds);
    cluster.crash();
    cluster.connect("n1");
    cluster.settle();
  };
  const auto set_state = [&](std::string word) {
    ASSERT_TRUE(update_nodes(cluster.state(), kRoot, {"n1", {{"State", std::move(word)}, {"Reason", "fan"}}}));
  };
  cluster.pass(10);
  auto spec = batch_job();
  spec.resources.tres_per_node = "gres/gpu:1";
  ASSERT_TRUE(cluster.submit(spec));
  restart_after(100);
  set_state("DRAIN");
  restart_after(40);
  cluster.exit("1");
  restart_after(1000);
  set_state("RESUME");
  restart_after(5);

  const auto& tally = **all_figures(cluster.state(), kRoot, {.nodes = true}).nodes.at(0).tally;
  EXPECT_EQ(tally.failures, 1);
  EXPECT_EQ(tally.draining.seconds, 40);
  EXPECT_EQ(tally.draining.by_length.at(1), 1);
  EXPECT_EQ(tally.unavailable.seconds, 1000);
  EXPECT_EQ(tally.unavailable.since, 0);
  EXPECT_EQ(gpu_seconds_until(tally, cluster.state().now),
            (GpuSplit{.allocated = 140, .idle = 20 + 100 + 10, .unavailable = 40 + 2000}));
}

}  // namespace
}  // namespace sluice::core
