#include "kube/worker_plan.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "samples.h"

namespace sluice::kube {
namespace {

constexpr Milliseconds kNow = 10'000'000;
constexpr Instant kWallTime = 100'000;

// Four idle workers, each on a host of its own.
struct Scene {
  explicit Scene(std::string_view spec = "{}") : blueprint(cluster_with(spec)) {
    sets["w"] = {.replicas = 4, .revision = "1"};
    for (const std::string index : {"0", "1", "2", "3"}) {
      nodes["w-" + index] = {.is_ours = true, .is_responding = true, .silent_since = kNow};
      hosts["h" + index].labels = "{}";
      auto& pod = pods["w-" + index];
      pod.role = "worker";
      pod.state = "idle";
      pod.revision = "1";
      pod.host = "h" + index;
      pod.phase = Pod::Phase::Running;
      pod.is_ready = true;
    }
  }

  WorkerPlan plan() const { return plan_workers({blueprint, sets, nodes, pods, hosts, "us", kNow, kWallTime}); }

  // All that it would do, in words.
  std::string steps() const {
    const auto made = plan();
    Texts all;
    const auto add = [&](std::string_view verb, const Texts& names) {
      if (!names.empty()) all.push_back(format("{} {}", verb, join(names)));
    };
    for (const auto& [text, definition] : made.to_create) add("create", definition.nodes);
    for (const auto& [text, definition] : made.to_redefine) add("redefine " + text, definition.nodes);
    for (const auto& [reason, names] : made.to_hold) add("hold", names);
    for (const auto& [name, state] : made.to_label) add("label " + state, {name});
    for (const auto& [name, reason] : made.to_flag) add("flag", {name});
    for (const auto& [verb, names] : {std::pair("lift", made.to_lift),
                                      {"resume", made.to_resume},
                                      {"forget", made.to_forget},
                                      {"start", made.to_start},
                                      {"destroy", made.to_destroy},
                                      {"discard", made.to_discard},
                                      {"delete", made.to_delete}}) {
      add(verb, names);
    }
    return join(all, "; ");
  }

  void put_holds() {
    for (const auto& [reason, names] : plan().to_hold) {
      for (const auto& name : names) nodes[name].own_hold = reason;
    }
  }

  void make_busy(const std::string& name) {
    nodes[name].is_busy = true;
    pods[name].state = "busy";
  }

  Blueprint blueprint;
  std::map<std::string, SetTerms, std::less<>> sets;
  Nodes nodes;
  Pods pods;
  Hosts hosts;
};

TEST(WorkerPlan, IsEmptyWhileAllIsWell) {
  EXPECT_EQ(Scene().steps(), "");
  EXPECT_EQ(Scene().plan().wake_time, kNever);
}

TEST(WorkerPlan, ScalesInByHoldingEmptyingDestroyingAndForgetting) {
  Scene scene;
  scene.sets["w"].replicas = 3;
  scene.make_busy("w-3");
  EXPECT_EQ(scene.steps(), "hold w-3");
  scene.put_holds();
  EXPECT_EQ(scene.steps(), "");
  scene.nodes["w-3"].is_busy = false;
  EXPECT_EQ(scene.steps(), "destroy w-3");
  scene.pods["w-3"].is_terminating = true;
  EXPECT_EQ(scene.steps(), "");
  scene.pods.erase("w-3");
  EXPECT_EQ(scene.steps(), "forget w-3");
}

TEST(WorkerPlan, UpdatesIdleWorkersFirstAndReopensOnlyAfterRegistration) {
  Scene scene;
  scene.sets["w"].revision = "2";
  scene.make_busy("w-0");
  EXPECT_EQ(scene.steps(), "hold w-1");
  scene.put_holds();
  EXPECT_EQ(scene.steps(), "destroy w-1");
  auto pod = scene.pods.extract("w-1");
  scene.nodes["w-1"].is_responding = false;
  EXPECT_EQ(scene.steps(), "start w-1");
  pod.mapped().revision = "2";
  scene.pods.insert(std::move(pod));
  EXPECT_EQ(scene.steps(), "");
  scene.nodes["w-1"].is_responding = true;
  EXPECT_EQ(scene.steps(), "lift w-1");
  scene.nodes["w-1"].own_hold.clear();
  EXPECT_EQ(scene.steps(), "hold w-2");
}

TEST(WorkerPlan, DoesNotTakeARestartedControllersSilenceForLeaveToUpdateAll) {
  Scene scene;
  scene.sets["w"].revision = "2";
  for (auto& [name, node] : scene.nodes) node.is_responding = false;
  EXPECT_EQ(scene.steps(), "");
  scene.pods["w-2"].is_ready = false;
  EXPECT_EQ(scene.steps(), "hold w-2");
}

TEST(WorkerPlan, FollowsPowerWithoutAnOutageAndStartsAJobsPodFirst) {
  Scene scene;
  scene.nodes["w-0"].power = PowerStage::Stopping;
  scene.nodes["w-2"] = {.is_ours = true, .power = PowerStage::Starting, .is_busy = true};
  scene.nodes["w-3"] = {.is_ours = true, .power = PowerStage::Off};
  for (const auto* name : {"w-1", "w-2", "w-3"}) scene.pods.erase(name);
  EXPECT_EQ(scene.steps(), "start w-2,w-1; destroy w-0");
}

TEST(WorkerPlan, ResumesANodeWhosePodNeverCameButNotOneThatIsDrained) {
  Scene scene;
  scene.pods.erase("w-0");
  scene.nodes["w-0"] = {.is_ours = true, .power = PowerStage::Off, .is_down = true, .needs_resume = true};
  EXPECT_EQ(scene.steps(), "resume w-0");
  scene.nodes["w-0"].is_drained = true;
  EXPECT_EQ(scene.steps(), "");
}

TEST(WorkerPlan, ReplacesAPodThatHasEndedOrIsLongSilent) {
  Scene scene;
  scene.pods["w-0"].phase = Pod::Phase::Ended;
  scene.nodes["w-1"] = {.is_ours = true, .silent_since = 0};
  EXPECT_EQ(scene.steps(), "hold w-1; hold w-0; discard w-0");
}

TEST(WorkerPlan, LeavesForeignNodesAndFaultySetsAlone) {
  Scene scene;
  scene.nodes["metal-0"] = scene.nodes["w-4"] = {};
  scene.sets["w"].replicas = 6;
  EXPECT_EQ(scene.steps(), "create w-5");
  scene.sets["w"] = {.replicas = 0, .is_faulty = true};
  EXPECT_EQ(scene.steps(), "");
}

TEST(WorkerPlan, KeepsAnOutdatedPodsResourcesButFollowsItsHost) {
  Scene scene(R"({"topology": {"labels": ["rack"]}})");
  scene.sets["w"] = {.replicas = 4, .max_unavailable = 0, .revision = "2", .keys = {{"CPUs", "8"}}};
  for (auto& [name, node] : scene.nodes) node.topology = "kubernetes:unknown";
  scene.hosts["h0"].labels = R"({"rack": "r"})";
  scene.pods["w-1"].revision = "2";
  EXPECT_EQ(scene.steps(),
            R"(redefine CPUs="8" Topology="kubernetes:unknown" w-1; redefine Topology="kubernetes:r" w-0)");
}

TEST(Hosts, AreOnlyDrainedUnlessTheSiteAsksForMore) {
  Scene scene(R"({"hosts": {"maintenanceConditions": ["Upkeep"]}})");
  scene.hosts["h0"].conditions = {"Upkeep"};
  scene.hosts["h1"].unready_since = 1;
  scene.put_holds();
  EXPECT_EQ(scene.nodes["w-0"].own_hold, "its host has the condition Upkeep");
  EXPECT_EQ(scene.steps(), "");
}

TEST(Hosts, AreReplacedOneAtATimeAndDeletedOnceEmpty) {
  Scene scene(
      R"({"hosts": {"maintenanceConditions": ["Upkeep"], "replacement": "Delete", "exemptLabels": {"keep": "1"}}})");
  for (const auto* name : {"h0", "h1", "h2"}) scene.hosts[name].conditions = {"Upkeep"};
  scene.hosts["h0"].labels = R"({"keep": "1"})";
  EXPECT_EQ(scene.steps(), "hold w-1,w-2; flag h1");
  scene.hosts["h1"].replacer = "us";
  scene.put_holds();
  EXPECT_EQ(scene.steps(), "destroy w-1");
  scene.sets["w"].is_faulty = true;
  EXPECT_EQ(scene.steps(), "");
  scene.sets["w"].is_faulty = false;
  scene.pods.erase("w-1");
  scene.nodes["w-1"].is_responding = false;
  EXPECT_EQ(scene.steps(), "start w-1; delete h1");
}

TEST(Hosts, ThatAreNotReadyAreReplacedInTimeUnlessManyAre) {
  Scene scene(R"({"hosts": {"replacement": "Cordon", "maxReplacing": 9}})");
  scene.hosts["h0"].unready_since = kWallTime - 899;
  EXPECT_EQ(scene.steps(), "");
  EXPECT_EQ(scene.plan().wake_time, kNow + 1000);
  scene.hosts["h0"].unready_since = scene.hosts["h1"].unready_since = kWallTime - 900;
  EXPECT_EQ(scene.steps(), "flag h0; flag h1");
  scene.hosts["h2"].unready_since = kWallTime;
  EXPECT_EQ(scene.steps(), "");
}

TEST(Hosts, AreCordonedBeforeACuredPodGoesAndOnlyOnce) {
  Scene scene(R"({"hosts": {"replacement": "Cordon"}})");
  scene.nodes["w-0"].cure = 5;
  scene.nodes["w-0"].power = PowerStage::Stopping;
  EXPECT_EQ(scene.steps(), "flag h0");
  scene.hosts["h0"].replacer = "us";
  EXPECT_EQ(scene.steps(), "destroy w-0");
  scene.nodes["w-0"].power = PowerStage::On;
  scene.pods["w-0"].cure = 5;
  scene.pods["w-0"].host = "h1";
  EXPECT_EQ(scene.steps(), "");
}

TEST(WorkerPlan, NeverDestroysAnOpenOrBusyWorkerNorUpdatesTooMany) {
  EXPECT_TRUE(rc::check([] {
    const auto flip = [] { return *rc::gen::arbitrary<bool>(); };
    Scene scene(flip() ? R"({"hosts": {"replacement": "Delete"}})" : R"({"maintenance": "None"})");
    scene.sets["w"] = {
        .replicas = *rc::gen::inRange(0, 6), .max_unavailable = *rc::gen::inRange(1, 3), .revision = "2"};
    std::int64_t unavailable = 0;
    for (auto& [name, node] : scene.nodes) {
      auto& pod = scene.pods[name];
      node.power = *rc::gen::element(PowerStage::On, PowerStage::On, PowerStage::Off, PowerStage::Starting,
                                     PowerStage::Stopping);
      node.is_busy = flip();
      node.is_responding = flip() || flip();
      node.own_hold = *rc::gen::element<std::string>("", "", "other", std::string(kUpdateReason));
      pod.revision = flip() ? "1" : "2";
      scene.hosts[pod.host].replacer = flip() && flip() ? "us" : "";
      const bool counts = name.back() - '0' < scene.sets["w"].replicas &&
                          (node.power == PowerStage::On || node.power == PowerStage::Starting);
      unavailable += counts && (!node.is_responding || node.own_hold == kUpdateReason) ? 1 : 0;
    }
    auto plan = scene.plan();
    for (const auto& name : plan.to_destroy) {
      const auto& node = scene.nodes[name];
      RC_ASSERT(!node.is_busy && (!node.own_hold.empty() || node.power == PowerStage::Stopping));
      RC_ASSERT(node.power == PowerStage::Stopping || std::ranges::count(plan.to_lift, name) == 0);
    }
    RC_ASSERT(plan.to_delete.empty());
    const auto room = std::max<std::int64_t>(scene.sets["w"].max_unavailable - unavailable, 0);
    RC_ASSERT(std::ssize(plan.to_hold[std::string(kUpdateReason)]) <= room);
  }));
}

}  // namespace
}  // namespace sluice::kube
