#include "model/confinement.h"

#include "config/site.h"

namespace sluice::config {
namespace {

class ConfinementFiles : public Site {
 protected:
  NodeConfinement node(std::string_view text, std::size_t index = 0) const {
    const ClusterConfig config = accept(format("{}\n{}", text, kSmallCluster));
    return confinement_of(config, config.nodes.at(index));
  }
};

TEST_F(ConfinementFiles, LimitsNeedBothTheirKeysAndTheirPlugin) {
  EXPECT_EQ(node("").cgroups.demand, CgroupDemand::SafeDefault);
  EXPECT_EQ(node("TaskPlugin=task/none").cgroups.demand, CgroupDemand::None);
  EXPECT_EQ(node("TaskPlugin=affinity,cgroup").cgroups.demand, CgroupDemand::Tracking);
  write("cgroup.conf",
        "\xef\xbb\xbf\r\nconstrainramspace = YES \r\nAllowedRamSpace=97.5\r\nCgroupPlugin=cgroup/v2\r\n");
  EXPECT_EQ(problems(""), "cgroup.conf:2: warning: nothing is constrained, since TaskPlugin lacks task/cgroup");
  EXPECT_FALSE(node("ProctrackType=proctrack/cgroup").cgroups.memory);
  const CgroupSettings cgroups = node("TaskPlugin=task/cgroup").cgroups;
  EXPECT_EQ(cgroups.demand, CgroupDemand::Required);
  EXPECT_EQ(cgroups.version, CgroupVersion::Two);
  EXPECT_TRUE(cgroups.memory && !cgroups.cores);
  EXPECT_EQ(cgroups.allowed_memory_percent, 97.5);
}

TEST_F(ConfinementFiles, ANodesLineOverridesDefaultsWhereverThoseStand) {
  constexpr std::string_view kType = "NamespaceType=namespace/tmpfs";
  EXPECT_EQ(problems(kType), "slurm.conf:1: error: NamespaceType needs a base path in job_container.conf");
  write("job_container.conf",
        "NodeName=n[2,3] Dirs=/var/tmp\nNodeName=n4 BasePath=none\nBasePath=/local Shared=true\n");
  EXPECT_EQ(node(kType, 0).namespaces.folders.size(), 2U);
  const NamespaceSettings second = node(kType, 1).namespaces;
  EXPECT_EQ(second.folders.at(0).path, "/var/tmp");
  EXPECT_TRUE(second.shared && second.base_path == "/local");
  EXPECT_EQ(node(kType, 3).namespaces.base_path, "");
  EXPECT_EQ(problems(""),
            "job_container.conf:1: warning: job_container.conf has no effect: NamespaceType does not ask for it");
}

TEST_F(ConfinementFiles, FaultsAreNamed) {
  const auto expect = [&](std::string_view file, std::string_view text, std::string_view complaint) {
    write(file, text);
    const std::string found = problems("NamespaceType=namespace/linux");
    EXPECT_TRUE(found.contains(complaint)) << complaint << " is not in\n" << found;
  };
  expect("namespace.yaml", "defaults: {base_path: /tmp/}", "the base path /tmp/ is itself one of the private folders");
  expect("namespace.yaml", "defaults: {base_path: local}", "must be absolute paths");
  expect("namespace.yaml", "defaults: {base_path: /a, dirs: /}", "must be absolute paths beneath /");
  expect("namespace.yaml", "defaults:\n  clone_ns_flags: [CLONE_NEWNET]", "namespace.yaml:2: error: clone_ns_flags");
  expect("namespace.yaml", "defaults: {basepath: /a}", "basepath");
  expect("namespace.yaml", "node_confs: [{options: {base_path: /a}}]", "is no list of nodes");
  expect("oci.conf", "RunTimeCreate=a", "oci.conf needs either RunTimeRun");
  expect("oci.conf", "RunTimeRun=a\nEnvExclude=(", "oci.conf:2: error: EnvExclude=(: expected a regular expression");
}

}  // namespace
}  // namespace sluice::config
