#include "config/site.h"

namespace sluice::config {
namespace {

// "leaf:0:n[1-2]" for each unit.
std::string units_of(const ClusterConfig& config, std::string_view name = {}) {
  std::vector<std::string> units;
  for (const auto& unit : find_topology(config, name)->units) {
    units.push_back(format("{}:{}:{}", unit.name, unit.level, fold_nodes(config, unit.nodes)));
  }
  return join(units, " ");
}

using Topologies = Site;

TEST_F(Topologies, ComeFromTheConfFile) {
  write("topology.conf", "SwitchName=top Switches=s[0-1]\nSwitchName=s0 Nodes=n[1,3]\nSwitchName=s1 Nodes=n2,gone\n");
  EXPECT_EQ(units_of(accept(format("TopologyPlugin=topology/tree\n{}", kSmallCluster))),
            "top:1:n[1-3] s0:0:n[1,3] s1:0:n2");
  EXPECT_EQ(units_of(accept(kSmallCluster)), "");
  write("topology.conf", "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\n");
  const auto config = accept(format("TopologyPlugin=topology/block\n{}", kSmallCluster));
  EXPECT_EQ(config.topologies.at(0).block_sizes, (std::vector<std::uint32_t>{2, 4}));
}

TEST_F(Topologies, ANodesOwnIsItsWholeMembership) {
  write("topology.yaml",
        "- topology: racks\n  block:\n    block_sizes: [2, 8]\n    blocks:\n      - {block: b1, nodes: 'n[1-3]'}\n"
        "- topology: net\n  cluster_default: true\n  tree:\n    switches:\n"
        "      - {switch: top, children: s1}\n      - {switch: s1, nodes: 'n[1-3]'}\n"
        "- topology: none\n  flat: true\n");
  const auto config = accept(
      "NodeName=n[1-2]\nNodeName=n3 Topology=net:top:s2\nNodeName=n4 Topology=racks:b2,net:s1\n"
      "PartitionName=p Nodes=ALL Topology=racks\n");
  EXPECT_EQ(units_of(config), "top:1:n[1-4] s1:0:n[1-2,4] s2:0:n3");
  EXPECT_EQ(units_of(config, "racks"), "b1:0:n[1-2] b2:0:n4");
  EXPECT_TRUE(problems("PartitionName=p Topology=mesh").contains("error: partition p: there is no topology mesh"));
  EXPECT_TRUE(problems("NodeName=x Topology=racks:a:b").contains("error: node x: Topology=racks:a:b: expected one"));
  EXPECT_TRUE(problems("NodeName=x Topology=net:top").contains("gives switch top both nodes and switches"));
}

TEST_F(Topologies, MistakesAreNamed) {
  const auto of = [&](std::string_view plugin, std::string_view file) {
    write("topology.conf", file);
    return problems(format("TopologyPlugin=topology/{}", plugin));
  };
  EXPECT_TRUE(of("tree", "SwitchName=a Switches=b\nSwitchName=b Switches=a\n").contains("a is below itself"));
  EXPECT_TRUE(
      of("block", "BlockName=a Nodes=n1\nBlockName=b Nodes=n1\n").contains(":2: error: node n1 is in two blocks"));
  EXPECT_TRUE(of("block", "BlockSizes=2,6\n").contains("times a power of two"));
  EXPECT_TRUE(of("block", "SwitchName=a Nodes=n1\n").contains("no effect without TopologyPlugin=topology/tree"));
  EXPECT_TRUE(of("ring", "").contains("the daemons refuse it"));
}

}  // namespace
}  // namespace sluice::config
