#include "config/site.h"

namespace sluice::config {
namespace {

class NodeLines : public Site {
 protected:
  // CPUs, then boards:sockets:cores:threads.
  std::string shape(std::string_view keys) const {
    const NodeConfig node = accept(format("NodeName=a {}", keys)).nodes.at(0);
    return format("{} {}:{}:{}:{}", node.cpus, node.boards, node.sockets, node.cores_per_socket, node.threads_per_core);
  }
};

// The values are those that Slurm 22.05 shows.
TEST_F(NodeLines, CompletesShapesAsSlurmDoes) {
  EXPECT_EQ(shape(""), "1 1:1:1:1");
  EXPECT_EQ(shape("CPUs=4"), "4 1:4:1:1");
  EXPECT_EQ(shape("Procs=8 CoresPerSocket=2"), "8 1:4:2:1");
  EXPECT_EQ(shape("CPUs=8 ThreadsPerCore=2"), "8 1:4:1:2");
  EXPECT_EQ(shape("CPUs=4 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2"), "4 1:2:2:2");
  EXPECT_EQ(shape("Boards=2 Sockets=4 CoresPerSocket=2"), "8 2:4:2:1");
  EXPECT_EQ(shape("Boards=2 SocketsPerBoard=2"), "4 2:4:1:1");
  EXPECT_EQ(shape("Boards=2 CPUs=8"), "8 2:8:1:1");
  EXPECT_EQ(shape("CPUs=8 Sockets=2"), "2 1:2:1:1");
  EXPECT_EQ(shape("CPUs=7 CoresPerSocket=2"), "2 1:1:2:1");
}

TEST_F(NodeLines, WarnsOfACpuCountThatFitsNoShape) {
  EXPECT_EQ(problems("NodeName=a CPUs=5 Sockets=2 ThreadsPerCore=2"),
            "slurm.conf:1: warning: CPUs=5 is neither the node's 2 cores nor its 4 threads; CPUs=4 is used");
}

TEST_F(NodeLines, DefaultLinesAccumulateAndApplyToLaterNodes) {
  const auto nodes = accept(
                         "NodeName=a\nNodeName=DEFAULT CPUs=2 RealMemory=10\nNodeName=b\n"
                         "NodeName=default RealMemory=20\nNodeName=c\nNodeName=d CPUs=4")
                         .nodes;
  std::string found;
  for (const auto& node : nodes) found += format("{}:{}:{} ", node.name, node.cpus, node.memory);
  EXPECT_EQ(found, "a:1:0 b:2:10 c:2:20 d:4:20 ");
}

TEST_F(NodeLines, PairsHostsAndAddressesBeforeSorting) {
  const auto nodes = accept("NodeName=n[10,2] NodeAddr=10.0.0.[1-2]\nNodeName=v[1-2] NodeHostname=big").nodes;
  EXPECT_EQ(nodes.at(0).name, "n2");
  EXPECT_EQ(nodes.at(0).host_name, "n2");
  EXPECT_EQ(nodes.at(0).address, "10.0.0.2");
  EXPECT_EQ(nodes.at(3).address, "big");
}

TEST_F(NodeLines, SetsAndDownNodesMayComeBeforeTheirNodes) {
  const auto config = accept(
      "NodeSet=fast Feature=ib Nodes=c\nDownNodes=a,c State=DRAIN Reason=\"new disk\"\nDownNodes=d\n"
      "NodeName=a,b Features=ssd,ib\nNodeName=c,d");
  EXPECT_EQ(fold_nodes(config, resolve_nodes(config, "fast,a").value()), "a,b,c");
  EXPECT_EQ(resolve_nodes(config, "all").value().size(), 4);
  EXPECT_EQ(resolve_nodes(config, "a,e").error().code, ErrorCode::InvalidNodeName);
  EXPECT_EQ(config.nodes.at(1).state, InitialNodeState::Unknown);
  EXPECT_EQ(config.nodes.at(2).state, InitialNodeState::Drain);
  EXPECT_EQ(config.nodes.at(2).reason, "new disk");
  EXPECT_EQ(config.nodes.at(3).state, InitialNodeState::Down);
}

TEST_F(NodeLines, RefusesWrongLines) {
  EXPECT_EQ(problems("NodeName=n[2-3]"), "slurm.conf:2: error: node n2 is already defined at slurm.conf:1");
  EXPECT_EQ(problems("NodeName=a[1-3] NodeAddr=x,y"),
            "slurm.conf:1: error: NodeName=a[1-3]: NodeAddr has 2 entries for 3 nodes");
  EXPECT_EQ(problems("DownNodes=n[3-6]"), "slurm.conf:1: error: DownNodes=n[3-6]: no NodeName line defines n[5-6]");
  EXPECT_EQ(problems("NodeSet=n1 Nodes=n2"), "slurm.conf:1: error: NodeSet=n1: a node or another set has that name");
  for (const char* line :
       {"NodeName=../etc", "NodeName=ALL", "NodeName=\"\"", "NodeName=a[1-2000000]", "NodeName=a CPUs=0",
        "NodeName=a Boards=65533 SocketsPerBoard=65533 CoresPerSocket=65533 ThreadsPerCore=65533"}) {
    EXPECT_TRUE(problems(line).starts_with("slurm.conf:1: error: ")) << line;
  }
}

TEST_F(NodeLines, RefusesAShortFileThatWouldFillTheMemory) {
  EXPECT_EQ(problems(format("NodeName=a[1-20000] Reason={}", std::string(100'000, 'x'))),
            "slurm.conf:1: error: the nodes, node sets and partitions expand to more than 1024 MiB");
}

TEST_F(NodeLines, LoadsAHundredThousandNodes) {
  const auto config = accept("NodeName=r[1-100]n[0001-1000] CPUs=64\nPartitionName=p Nodes=r[1-100]n[0001-1000]");
  EXPECT_EQ(config.partitions.at(0).nodes.size(), 100'000);
  EXPECT_EQ(find_node(config, "r10n0001"), 9000);
}

}  // namespace
}  // namespace sluice::config
