#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "core/configure.h"
#include "core/control.h"
#include "core/node_update.h"
#include "core/reserving.h"
#include "core/update.h"

namespace sluice::core {
namespace {

constexpr std::string_view kReserved = "(ReqNodeNotAvail, May be reserved for other job)";
constexpr std::string_view kMaintenance = "(ReqNodeNotAvail, Reserved for maintenance)";
constexpr std::string_view kDenied = "Access denied to requested reservation";
constexpr std::string_view kOverlaps = "Requested reservation overlaps with another reservation";
constexpr std::string_view kBusy = "Requested nodes are busy";

void drain(ReservingCluster& cluster, const std::string& node) {
  ASSERT_TRUE(update_nodes(cluster.state(), kRoot, {node, {{"State", "DRAIN"}, {"Reason", "test"}}}));
  cluster.pass(1);
}

TEST(Reservations, OnlyJobsThatEndInTimeStartBeforeOne) {
  for (const bool backfill : {true, false}) {
    auto config = small_config(1, 4);
    config.scheduling.backfill = backfill;
    ReservingCluster cluster(config);
    ASSERT_EQ(cluster.create("r", "StartTime=now+30minutes Nodes=ALL Users=root Flags=MAINT"), "n1");
    EXPECT_EQ(cluster.ask({30}), "n1");
    EXPECT_EQ(cluster.ask({31}), kMaintenance);
    EXPECT_EQ(cluster.ask({.reservation = "r"}, kRoot), "(Reservation)");
    EXPECT_EQ(cluster.minutes_to_start(2), 90);
    EXPECT_EQ(cluster.minutes_to_start(3), 30);
    cluster.pass(30 * kMinute);
    EXPECT_EQ(cluster.queue("2,3"), "2 PD ReqNodeNotAvail, 3 R");
    cluster.pass(60 * kMinute);
    EXPECT_EQ(cluster.status(2), "n1");
  }
}

TEST(Reservations, NodesAreSetAddedAndRemoved) {
  ReservingCluster cluster(small_config(5, 1));
  ASSERT_EQ(cluster.create("r", "Nodes=n1 Users=alice"), "n1");
  EXPECT_EQ(cluster.update("r", "Nodes=n[1,3],n2"), "n[1-3]");
  EXPECT_EQ(cluster.update("r", "Nodes-=n[1,3]"), "n2");
  EXPECT_EQ(cluster.update("r", "Nodes=+n[1,4],n5,-n2"), "n[1,4-5]");
  EXPECT_EQ(cluster.update("r", "NodeCnt=2"), "n[1,4]");
  EXPECT_EQ(cluster.update("r", "NodeCnt=3"), "n[1-2,4]");
  EXPECT_EQ(cluster.update("r", "Nodes="), "n[1-3]");
  EXPECT_FALSE(cluster.find("r")->has(ReservationFlag::NamedNodes));
  EXPECT_EQ(cluster.update("r", "Nodes=n9 Users=bob"), code_text(ErrorCode::InvalidNodeName));
  EXPECT_EQ(join(cluster.find("r")->users), "alice");
}

TEST(Reservations, NodesAreChosenByCountFeatureAndPartition) {
  auto config = small_config(6, 1);
  for (const auto node : {2, 3, 4}) config.nodes[node].features = {"big"};
  config.nodes[5].features = {"fast"};
  ReservingCluster cluster(config);
  EXPECT_EQ(cluster.ask({}), "n1");
  EXPECT_EQ(cluster.create("a", "Features=[big*1&fast*1] Users=alice"), "n[3,6]");
  EXPECT_EQ(cluster.create("b", "NodeCnt=3 Features=big Users=alice"), kBusy);
  EXPECT_EQ(cluster.create("b", "TRES=node=3 Users=alice"), "n[2,4-5]");
  EXPECT_EQ(cluster.create("c", "Nodes=n1 Users=alice"), kBusy);
  EXPECT_EQ(cluster.create("c", "NodeCnt=1 Features=slow Users=alice"), code_text(ErrorCode::InvalidFeature));
  EXPECT_EQ(cluster.create("c", "StartTime=now+1hour PartitionName=main Users=alice"), "n[1-6]");
}

TEST(Reservations, OfCoresLeaveTheRestOfTheNode) {
  ReservingCluster cluster(small_config(2, 4));
  ASSERT_EQ(cluster.create("r", "Nodes=n[1-2] CoreCnt=3,1 Users=alice"), "n[1-2]");
  EXPECT_EQ(cluster.create("s", "Nodes=n1 CoreCnt=2 Users=bob"), kOverlaps);
  EXPECT_EQ(cluster.create("s", "CoreCnt=3 Users=bob"), "n[1-2]");
  EXPECT_EQ(cluster.ask({}), "n2");
  EXPECT_EQ(cluster.view(1).job->allocation.shares[0].cpu_ids.to_string(), "3");
  for (int job = 0; job < 4; ++job) EXPECT_EQ(cluster.ask({.reservation = "r"}).front(), 'n');
  EXPECT_EQ(cluster.ask({.reservation = "r"}), "(Resources)");
  EXPECT_EQ(list_reservations(cluster.state()).at(0).cores, 4);
}

TEST(Reservations, ListsAllowOrDeny) {
  ReservingCluster cluster(small_config(1, 8));
  ASSERT_EQ(cluster.create("r", "Nodes=n1 Users=-bob"), "n1");
  EXPECT_EQ(cluster.ask({.reservation = "r"}), "n1");
  EXPECT_EQ(cluster.ask({.reservation = "r"}, kBob), kDenied);
  EXPECT_EQ(cluster.update("r", "Users=alice,-bob"), "Users either allows or denies, not both");
  ASSERT_EQ(cluster.update("r", "Users+=bob Accounts=Lab"), "n1");
  auto spec = ReservingCluster::job({.reservation = "r"});
  EXPECT_FALSE(cluster.submit(spec, kBob));
  spec.account = "lab";
  EXPECT_TRUE(cluster.submit(spec, kBob));
  ASSERT_EQ(cluster.update("r", "AllowedPartitions-=main"), "n1");
  EXPECT_FALSE(cluster.submit(spec, kBob));
  EXPECT_EQ(cluster.ask({.reservation = "r"}, kRoot), "n1");
}

TEST(Reservations, AnyGroupOfAUserCounts) {
  ReservingCluster cluster(small_config(1, 1));
  Actor member = kBob;
  member.groups.emplace_back("root");
  ASSERT_EQ(cluster.create("r", "StartTime=now+1minute Nodes=n1 Groups=root"), "n1");
  EXPECT_EQ(cluster.ask({.reservation = "r"}, member), "(Reservation)");
  EXPECT_EQ(cluster.ask({.reservation = "r"}), kDenied);
  cluster.crash();
  cluster.connect("n1");
  cluster.pass(kMinute);
  EXPECT_EQ(cluster.status(1), "n1");
  EXPECT_EQ(cluster.ask({.reservation = "r"}, kBob), kDenied);
}

TEST(Reservations, AJobsListSurvivesARestart) {
  ReservingCluster cluster(small_config(2, 1));
  ASSERT_EQ(cluster.create("a", "Nodes=n1 Users=alice"), "n1");
  ASSERT_EQ(cluster.create("b", "StartTime=now+1minute Nodes=n2 Users=alice"), "n2");
  EXPECT_EQ(cluster.ask({.reservation = "a"}), "n1");
  EXPECT_EQ(cluster.ask({.reservation = "a"}), "(Resources)");
  EXPECT_FALSE(cluster.run(update_jobs(cluster.state(), kAlice, {jobs_named("2"), {{"ReservationName", "a,b"}}}, {})));
  cluster.settle();
  cluster.crash();
  for (const auto* node : {"n1", "n2"}) cluster.connect(node);
  cluster.pass(kMinute);
  EXPECT_EQ(cluster.status(2), "n2");
  EXPECT_EQ(reservation_of(*cluster.view(2).job), "b");
}

TEST(Reservations, AJobThatIsShutOutIsHeld) {
  ReservingCluster cluster;
  ASSERT_EQ(cluster.create("r", "StartTime=now+1hour Nodes=n1 Users=alice,bob"), "n1");
  EXPECT_EQ(cluster.ask({.reservation = "r"}), "(Reservation)");
  ASSERT_EQ(cluster.update("r", "Users-=alice"), "n1");
  EXPECT_EQ(cluster.status(1), "(Reservation r invalid)");
  EXPECT_EQ(cluster.view(1).job->priority, 0);
}

TEST(Reservations, TheirEndStopsAndHoldsJobs) {
  auto config = small_config(3, 1);
  config.reservation_overrun = 5 * kMinute;
  ReservingCluster cluster(config);
  ASSERT_EQ(cluster.create("a", "Nodes=n1 Users=alice"), "n1");
  ASSERT_EQ(cluster.create("b", "Nodes=n2 Users=alice Flags=NO_HOLD_JOBS_AFTER_END"), "n2");
  for (const auto* name : {"a", "a", "b", "b"}) cluster.ask({.minutes = 600, .reservation = name});
  EXPECT_EQ(cluster.remove("a"), code_text(ErrorCode::ReservationInUse));
  cluster.pass(60 * kMinute);
  EXPECT_EQ(cluster.queue(), "1 R, 2 RD Reservation, 3 R, 4 R");
  EXPECT_EQ(cluster.status(2), "(Reservation a was deleted)");
  cluster.pass(5 * kMinute);
  cluster.run(control_jobs(cluster.state(), kAlice, {JobVerb::Release, jobs_named("2")}));
  EXPECT_EQ(cluster.queue(), "1 TO, 2 R, 3 TO, 4 R");
}

TEST(Flags, FlexLetsJobsOutInTimeAndPlace) {
  ReservingCluster cluster(small_config(3, 1));
  ASSERT_EQ(cluster.create("r", "StartTime=now+1minute Nodes=n2 Users=alice Flags=FLEX"), "n2");
  ASSERT_EQ(cluster.create("other", "Nodes=n3 Users=bob"), "n3");
  EXPECT_EQ(cluster.ask({600, "", "r"}), "n2");
  EXPECT_EQ(cluster.ask({600, "", "r"}), "n1");
  EXPECT_EQ(cluster.ask({600, "", "r"}), "(Resources)");
  cluster.pass(61 * kMinute);
  EXPECT_EQ(cluster.queue("1,2"), "1 R, 2 R");
}

TEST(Flags, MagneticDrawsInJobsThatMayUseIt) {
  ReservingCluster cluster(small_config(2, 1));
  ASSERT_EQ(cluster.create("r", "Nodes=n2 Users=alice"), "n2");
  EXPECT_EQ(cluster.ask({}, kBob), "n1");
  EXPECT_EQ(cluster.ask({}, kBob), "(Resources)");
  EXPECT_EQ(cluster.ask({}), "(Priority)");
  ASSERT_EQ(cluster.update("r", "Flags+=MAGNETIC"), "n2");
  EXPECT_EQ(cluster.queue(), "1 R, 2 PD Resources, 3 R");
  EXPECT_EQ(reservation_of(*cluster.view(3).job), "r");
}

TEST(Flags, OverlapAndMaintenanceTakeFromOthers) {
  ReservingCluster cluster(small_config(1, 4));
  ASSERT_EQ(cluster.create("first", "Nodes=n1 Users=alice"), "n1");
  EXPECT_EQ(cluster.create("second", "Nodes=n1 Users=bob"), kOverlaps);
  ASSERT_EQ(cluster.create("second", "Nodes=n1 Users=bob Flags=OVERLAP"), "n1");
  EXPECT_EQ(cluster.ask({.reservation = "first"}), kReserved);
  EXPECT_EQ(cluster.ask({.reservation = "second"}, kBob), "n1");
  EXPECT_EQ(cluster.create("work", "Nodes=n1 Users=root Flags=MAINT"), kBusy);
  ASSERT_EQ(cluster.create("work", "Nodes=n1 Users=root Flags=MAINT,IGNORE_JOBS"), "n1");
  EXPECT_EQ(cluster.ask({.reservation = "second"}, kBob), kMaintenance);
  EXPECT_EQ(cluster.ask({.reservation = "work"}, kRoot), "n1");
}

TEST(Flags, NodesAreReplacedUnlessStatic) {
  ReservingCluster cluster(small_config(5, 1));
  ASSERT_EQ(cluster.create("usual", "NodeCnt=1 Users=alice"), "n1");
  ASSERT_EQ(cluster.create("static", "NodeCnt=1 Users=alice Flags=STATIC_ALLOC"), "n2");
  ASSERT_EQ(cluster.create("idle", "NodeCnt=1 Users=alice Flags=REPLACE"), "n3");
  drain(cluster, "n[1-2]");
  EXPECT_EQ(cluster.find("usual")->nodes + cluster.find("static")->nodes, "n4n2");
  EXPECT_EQ(cluster.ask({.reservation = "idle"}), "n3");
  cluster.pass(1);
  EXPECT_EQ(cluster.ask({.reservation = "idle"}), "n5");
  cluster.exit("1");
  cluster.pass(10);
  EXPECT_EQ(cluster.find("idle")->nodes, "n3");
}

TEST(Flags, PartNodesFollowsThePartition) {
  ReservingCluster cluster(small_config(3, 1));
  ASSERT_EQ(cluster.create("r", "Nodes=ALL PartitionName=main Users=alice Flags=PART_NODES"), "n[1-3]");
  ASSERT_TRUE(edit_partition(cluster.state(), kRoot, {PartitionVerb::Update, "main", {{"Nodes", "n[2-3]"}}}));
  EXPECT_EQ(cluster.find("r")->nodes, "n[2-3]");
}

TEST(Flags, AFloatingOneKeepsLongJobsOffForGood) {
  ReservingCluster cluster(small_config(1, 4));
  ASSERT_EQ(cluster.create("r", "StartTime=now+30minutes Nodes=n1 Users=alice Flags=TIME_FLOAT"), "n1");
  cluster.pass(600 * kMinute);
  EXPECT_EQ(cluster.ask({30}), "n1");
  EXPECT_EQ(cluster.ask({31}), kReserved);
  EXPECT_EQ(cluster.ask({.reservation = "r"}), code_text(ErrorCode::ReservationNotUsable));
  EXPECT_EQ(list_reservations(cluster.state()).at(0).reservation.period.begin, cluster.state().now + 30 * kMinute);
}

TEST(Flags, PurgeCompEndsAnIdleOne) {
  ReservingCluster cluster;
  ASSERT_EQ(cluster.create("r", "Nodes=n1 Users=alice Flags=PURGE_COMP=2"), "n1");
  EXPECT_EQ(cluster.ask({.reservation = "r"}), "n1");
  cluster.pass(5 * kMinute);
  cluster.exit("1");
  cluster.pass(1);
  cluster.pass(2 * kMinute - 1);
  EXPECT_NE(cluster.find("r"), nullptr);
  cluster.pass(1);
  EXPECT_EQ(cluster.find("r"), nullptr);
}

TEST(Flags, UserDeleteIsForItsUsers) {
  ReservingCluster cluster;
  ASSERT_EQ(cluster.create("r", "Nodes=n1 Users=alice"), "n1");
  EXPECT_EQ(cluster.remove("r", kAlice), code_text(ErrorCode::InvalidUser));
  ASSERT_EQ(cluster.update("r", "Flags=USER_DELETE"), "n1");
  EXPECT_EQ(cluster.remove("r", kBob), code_text(ErrorCode::InvalidUser));
  EXPECT_EQ(cluster.remove("r", kAlice), "gone");
}

TEST(Flags, ARecurringOneLeavesOnlyItsGaps) {
  ReservingCluster cluster(small_config(1, 4));
  ASSERT_EQ(cluster.create("r", "Duration=10 Nodes=n1 Users=alice Flags=HOURLY"), "n1");
  EXPECT_EQ(cluster.create("s", "StartTime=now+30days Duration=5 Nodes=n1 Users=bob"), kOverlaps);
  EXPECT_EQ(cluster.ask({51}, kBob), kReserved);
  EXPECT_EQ(cluster.ask({50}, kBob), kReserved);
  EXPECT_EQ(cluster.view(1).expected_start, 0);
  EXPECT_EQ(cluster.minutes_to_start(2), 10);
  cluster.pass(10 * kMinute);
  EXPECT_EQ(cluster.ask({.reservation = "r"}), "(Reservation)");
  EXPECT_EQ(cluster.queue("1,2"), "1 PD ReqNodeNotAvail, 2 R");
  ASSERT_EQ(cluster.update("r", "Skip"), "n1");
  EXPECT_EQ(cluster.minutes_to_start(3), 110);
  EXPECT_EQ(cluster.status(1), "n1");
}

TEST(MaxStartDelay, AGuestGivesWayAfterItsNotice) {
  ReservingCluster cluster(small_config(1, 1));
  ASSERT_EQ(cluster.create("r", "Nodes=n1 Users=alice MaxStartDelay=2"), "n1");
  auto guest = ReservingCluster::job({50});
  guest.warning = {.signal = 10, .before = 3 * kMinute, .reservation = true};
  ASSERT_TRUE(cluster.submit(guest, kBob));
  guest.warning.before = kMinute;
  ASSERT_TRUE(cluster.submit(guest, kBob));
  cluster.pass(5 * kMinute);
  EXPECT_EQ(cluster.ask({.reservation = "r"}), "(Resources)");
  cluster.pass(1);
  EXPECT_EQ(cluster.queue(), "1 PD ReqNodeNotAvail, 2 R, 3 PD Resources");
  EXPECT_TRUE(cluster.view(2).job->warned);
  cluster.pass(kMinute);
  EXPECT_EQ(cluster.queue("2,3"), "2 PR, 3 R");
}

TEST(Reservations, TheirJobsLeaveOthersTheirPlaceInThePlan) {
  ReservingCluster cluster(small_config(2, 1));
  ASSERT_EQ(cluster.create("r", "Duration=UNLIMITED Nodes=n1 Users=alice"), "n1");
  EXPECT_EQ(cluster.ask({}), "n2");
  EXPECT_EQ(cluster.ask({}), "(Resources)");
  for (int job = 0; job < 502; ++job) ASSERT_TRUE(cluster.submit(ReservingCluster::job({.reservation = "r"})));
  EXPECT_EQ(cluster.status(2), "(Resources)");
  for (int slice = 0; slice < 100 && cluster.view(2).expected_start == 0; ++slice) cluster.settle();
  EXPECT_EQ(cluster.minutes_to_start(2), 10);
}

TEST(Reservations, AreNeverEnteredByOthersAndStarveNobody) {
  EXPECT_TRUE(rc::check([] {
    ReservingCluster cluster(small_config(2, 2));
    const auto* held = *rc::gen::element<const char*>("n1", "n2", "n[1-2]");
    const auto words =
        format("StartTime=now+{}minutes Duration=3 Nodes={} Users=alice", *rc::gen::element(0, 1, 4), held);
    RC_ASSERT(cluster.create("r", words) == held);
    const auto period = cluster.find("r")->period;
    for (int job = 0; job < 6; ++job) {
      cluster.ask(
          {*rc::gen::element(1, 2, 5), "", *rc::gen::element<const char*>("", "", "r"), *rc::gen::element(1U, 2U)});
    }
    for (int minute = 0; minute < 37 && cluster.queue().contains("PD"); ++minute) cluster.pass(kMinute);
    RC_ASSERT_FALSE(cluster.queue().contains("PD"));
    for (const auto& job : cluster.stored_jobs()) {
      for (const auto& share : job->allocation.shares) {
        const bool on_its_nodes = share.node == held || std::string_view(held).contains('[');
        const bool inside = on_its_nodes && job->start_time < period.end && job->end_time > period.begin;
        RC_ASSERT(inside == (job->allocation.reservation == "r"));
      }
    }
  }));
}

TEST(Reservations, BadOnesAreRefusedByName) {
  ReservingCluster cluster;
  for (const auto& [words, named] : std::vector<std::pair<std::string, std::string>>{
           {"Nodes=n1", "Users"},
           {"Users=alice", "NodeCnt"},
           {"Users=alice Groups=physics Nodes=n1", "mutually exclusive"},
           {"Groups=-physics Nodes=n1", "cannot deny"},
           {"Users=alice BurstBuffer=1TB", "BurstBuffer"},
           {"Users=alice TRESPerNode=mem=1", "mem"},
           {"Users=alice TRES=gres/gpu=1", "Invalid generic resource"},
           {"Users=alice Nodes=n1 Flags=FIRST_CORES", "FIRST_CORES"},
           {"Users=alice Nodes=n1 Flags=DAILY,WEEKLY", "at most one"},
           {"Users=alice Nodes=n1 Flags=REPLACE", "REPLACE"},
           {"Users=alice Nodes=n1 Flags=PART_NODES", "PART_NODES"},
           {"Users=alice Nodes=n1 Flags=HOURLY Duration=61", "Invalid time"},
           {"Users=alice Nodes=n1 StartTime=now-1day", "Invalid time"},
           {"Users=alice Nodes=n1 Duration=0", "Invalid time"},
           {"Users=alice Nodes=n1 Skip", "recurs"},
           {"Users=alice NodeCnt=3", "ode count"},
           {"Users=alice Nodes=n1 CoreCnt=1,1", "CPU count"}}) {
    const auto refusal = cluster.create("r", words);
    EXPECT_NE(refusal.find(named), std::string::npos) << words << ": " << refusal;
  }
  EXPECT_EQ(cluster.create("a,b", "Users=alice Nodes=n1"), "a,b is not a valid name");
  EXPECT_TRUE(cluster.state().reservations.all.empty());
}

}  // namespace
}  // namespace sluice::core
