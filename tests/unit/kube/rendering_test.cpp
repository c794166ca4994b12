#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "config/config.h"
#include "kube/config_files.h"
#include "kube/operator.h"
#include "kube/pod_templates.h"
#include "kube/scratch_folder.h"
#include "model/health.h"
#include "samples.h"

namespace sluice::kube {
namespace {

Result<ClusterConfig> load(const Blueprint& blueprint) {
  const auto files = render_files(blueprint);
  if (!files) return fail(files.error());
  const ScratchFolder folder;
  for (const auto& [name, text] : *files)
    SLUICE_TRY(replace_file(folder.file(name), text, 0600, Durability::ProcessCrash));
  auto loaded = config::load_for_daemon(folder.file("slurm.conf"));
  return loaded ? Result<ClusterConfig>(std::move(loaded->config)) : fail(loaded.error());
}

std::string refusal_of(std::string_view spec) {
  const auto loaded = load(cluster_with(spec));
  return loaded ? "accepted" : loaded.error().detail;
}

TEST(Json, AValueStaysAValue) {
  const auto made = shape(R"({"a": $1, "b": $2, "c": [$2, $3]})", {"\", \"b\": $1", Json(), 7});
  EXPECT_EQ(made.dump(), R"({"a":"\", \"b\": $1","c":[7]})");
  EXPECT_FALSE(made.at("a.no.such"));
}

TEST(Json, IncludesWhatTheServerHasFilledInOrLeftOut) {
  const auto live = shape(R"({"ports": [{"port": 22, "protocol": "TCP"}], "type": "ClusterIP"})");
  EXPECT_TRUE(live.includes(shape(R"({"ports": [{"port": 22}], "suspend": false, "volumes": [], "labels": {}})")));
  EXPECT_FALSE(live.includes(shape(R"({"ports": [{"port": 23}]})")));
  EXPECT_FALSE(live.includes(shape(R"({"ports": []})")));
}

// Were it to change, a new release would replace every pod.
TEST(Json, HasAStableDigest) { EXPECT_EQ(shape(R"({"a": 1})").digest(), "82dd6fca748f"); }

TEST(Timestamps, HaveSixDigitsAndAreReadBack) {
  EXPECT_EQ(timestamp(86'400'000'000), "1970-01-02T00:00:00.000000Z");
  EXPECT_EQ(parse_timestamp("1970-01-02T00:00:01Z"), 86'401);
}

TEST(Files, DoNotDependOnTheOrderOfTheValues) {
  EXPECT_EQ(
      *render_files(cluster_with(R"({"settings": {"KillWait": 1, "MinJobAge": 2}, "partitions": {"a": {}, "b": {}}})")),
      *render_files(
          cluster_with(R"({"partitions": {"b": {}, "a": {}}, "settings": {"MinJobAge": 2, "KillWait": 1}})")));
}

TEST(Files, GiveAnyValueBackWholeOrRefuseIt) {
  EXPECT_TRUE(rc::check([] {
    const auto letters = rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab =#\\,%$;'")));
    const auto value = "x" + *letters + *rc::gen::element<std::string>("x", "\\", "#");
    auto blueprint = cluster_with("{}");
    blueprint.cluster =
        resource("demo", shape(R"({"healing": {"cures": {"c": {"steps": ["drain"], "reason": $1}}}})", {value}));
    const auto config = load(blueprint);
    RC_ASSERT(config.has_value());
    RC_ASSERT(health_of(*config).find_rule("c")->reason == value);
  }));
}

TEST(Files, RefuseTextThatWouldReachBeyondItsKey) {
  EXPECT_EQ(refusal_of(R"({"settings": {"KillWait": "1\nSlurmUser=mallory"}})"),
            "slurm.conf: the value of KillWait has a double quote or a control character");
  EXPECT_EQ(refusal_of(R"({"settings": {"KillWait=1 SlurmUser": "mallory"}})"),
            "slurm.conf: 'KillWait=1 SlurmUser' is no key");
  EXPECT_EQ(refusal_of(R"({"partitions": {"p": {"settings": {"Topology": ""}}}})"),
            "slurm.conf: Topology has no value");
  EXPECT_EQ(refusal_of(R"({"plugins": [{"path": "/a.so", "arguments": ["x\nrequired"]}]})"),
            "plugstack.conf: plugins: 'x\\nrequired' is not one plain word");
}

TEST(Files, RefuseWhatTheOperatorOwns) {
  EXPECT_EQ(refusal_of(R"({"settings": {"storeurl": "x"}})"),
            "slurm.conf: settings: the operator sets storeurl itself");
  EXPECT_EQ(refusal_of(R"({"files": {"slurm.conf": ""}})"), "files: the operator writes slurm.conf itself");
  EXPECT_EQ(refusal_of(R"({"files": {"../x": ""}})"), "files: '../x' is no plain name of a file");
}

TEST(Files, HaveEachFieldOfACheck) {
  auto blueprint = cluster_with(R"({"healing": {"maxHealing": "5%"}})");
  blueprint.checks = {
      resource("burn", shape(R"({"type": "active", "script": "exit 0 # all well", "when": ["join", "boot"],
      "gate": true, "arguments": ["-n", "2"], "environment": {"A": "b#c"}, "nodeSets": ["a", "b"], "schedule": "0 3 * * *"})")),
      resource("disk-full", shape(R"({"suspend": false, "when": []})"))};
  const auto config = load(blueprint);
  ASSERT_TRUE(config) << config.error().detail;
  const auto& check = *health_of(*config).find_check("burn");
  EXPECT_EQ(check.command.script, "exit 0 # all well");
  EXPECT_EQ(check.command.arguments, (Texts{"-n", "2"}));
  EXPECT_EQ(check.command.variables, Texts{"A=b#c"});
  EXPECT_EQ(check.constraint + " " + check.schedule, "a|b 0 3 * * *");
  EXPECT_TRUE(check.gates && check.when.join && check.when.boot);
  EXPECT_TRUE(health_of(*config).find_check("disk-full")->when.periodic);
  EXPECT_EQ(health_of(*config).max_healing.of(100), 5);
  blueprint.checks = {resource("dos", Json::member("script", "true\r\n"))};
  EXPECT_TRUE(load(blueprint).error().detail.contains("Windows line ends"));
}

TEST(Topology, KeepsFabricsApartThoughTheirLeavesAreNamedAlike) {
  const auto tree = cluster_with(R"({"topology": {"labels": ["tier-0", "tier-1"]}})");
  Host host;
  host.labels = R"({"tier-0": "east", "tier-1": "s1"})";
  EXPECT_EQ(topology_of(tree, &host), "kubernetes:east:east+s1");
  host.labels = R"({"tier-0": "west", "tier-1": "s1"})";
  EXPECT_EQ(topology_of(tree, &host), "kubernetes:west:west+s1");
  host.labels = R"({"tier-1": "s1"})";
  EXPECT_EQ(topology_of(tree, &host), "kubernetes:unknown");
  EXPECT_EQ(topology_of(cluster_with("{}"), &host), "");
  EXPECT_EQ(load(tree).value().topologies.front().kind, TopologyKind::Tree);
  const auto blocks = cluster_with(R"({"topology": {"kind": "Block", "labels": ["rack"]}})");
  EXPECT_EQ(load(blocks).value().topologies.front().block_sizes, std::vector<std::uint32_t>{18});
}

TEST(Pods, AreReplacedOnlyForWhatTheyWereMadeWith) {
  const auto revision = [](std::string_view cluster, std::string_view change) {
    const auto spec = shape(R"({"cpus": 2, "memoryMiB": 100})").with(*Json::parse(change));
    return worker_template(cluster_with(cluster), resource("cpu", spec)).digest();
  };
  const auto usual = revision("{}", "{}");
  EXPECT_EQ(revision(R"({"settings": {"KillWait": 1}})", R"({"replicas": 9, "features": ["new"]})"), usual);
  EXPECT_NE(revision(R"({"image": "newer"})", "{}"), usual);
  EXPECT_NE(revision("{}", R"({"settings": {"ThreadsPerCore": 2}})"), usual);
}

TEST(Pods, GetCapabilitiesOnlyForASharedRootAndKeepTheirLabels) {
  const auto set = resource("cpu", shape(R"({"pod": {"labels": {"sluice.hpc/role": "login"}}})"));
  const auto plain = worker_template(cluster_with("{}"), set);
  const auto shared = cluster_with(R"({"sharedRoot": {"size": "1Gi"}})");
  EXPECT_EQ(plain.at("metadata.labels")[kRoleLabel].text(), "worker");
  EXPECT_FALSE(plain.dump().contains("SYS_ADMIN") || controller_template(shared).dump().contains("SYS_ADMIN"));
  EXPECT_TRUE(worker_template(shared, set).dump().contains("SYS_ADMIN"));
}

TEST(Pods, CloseTheDirectorysSocketsToUsersBeforeItStarts) {
  const auto pod = login_template(cluster_with(R"({"directory": {"sssdSecret": "s"}})"));
  const auto sidecar = pod.at("spec.initContainers").items().at(0);
  const auto folder = sidecar["volumeMounts"].items().at(0)["mountPath"].text();
  const auto script = sidecar["command"].texts().at(2);
  EXPECT_TRUE(script.starts_with("chmod 755 " + folder + " && mkdir -p -m 700 " + folder + "/private && ")) << script;
}

TEST(Controllers, AreChosenByAList) {
  EXPECT_EQ(*parse_controllers("-hosts,*,-notices"), (Controllers{"checks", "cluster", "logins", "workers"}));
  EXPECT_EQ(*parse_controllers("workers"), Controllers{"workers"});
  EXPECT_FALSE(parse_controllers("-*"));
}

}  // namespace
}  // namespace sluice::kube
