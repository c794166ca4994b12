#include "config/site.h"

namespace sluice::config {
namespace {

class GresConf : public Site {
 protected:
  // What the first node has.
  std::vector<Gres> layout(std::string_view gres, std::string_view file) {
    write("gres.conf", file);
    config = accept(
        format("GresTypes=gpu,shard,mps,nic,scratch\nNodeName=n[1-2] Sockets=2 CoresPerSocket=4 Gres={}\n", gres));
    return config.gres_layouts.at(config.nodes.at(0).gres_layout);
  }
  std::string held(std::string_view gres, std::string_view file) { return describe_held_gres(layout(gres, file)); }

  ClusterConfig config;
};

TEST_F(GresConf, JoinsBothFiles) {
  EXPECT_EQ(held("scratch:10G,gpu:4,shard:9",
                 "Name=gpu Type=a100 File=/g[0-1] Cores=0-1\nNodeName=n[1-2] Name=gpu Type=t4 File=/g[2-3] Cores=4\n"),
            "gpu:a100:2(IDX:0-1),gpu:t4:2(IDX:2-3),scratch:10737418240,shard:a100:5(IDX:0-1),shard:t4:4(IDX:2-3)");
  EXPECT_EQ(config.nodes[1].gres, "gpu:a100:2(S:0),gpu:t4:2(S:1),scratch:10G,shard:a100:5(S:0),shard:t4:4(S:1)");
  EXPECT_EQ(config.gres_layouts.size(), 2U);
}

TEST_F(GresConf, NumbersDevicesAsTheirDriverDoes) {
  EXPECT_EQ(held("gpu:2,mps:100", "Name=gpu File=/dev/nvidia[5,2]\nName=mps Count=100 File=/dev/nvidia5\n"),
            "gpu:2(IDX:2,5),mps:100(IDX:5)");
  EXPECT_EQ(held("gpu:a:1,gpu:b:2,nic:1", "Name=nic File=/dev/mlx5\n"), "gpu:a:1(IDX:0),gpu:b:2(IDX:1-2),nic:1(IDX:0)");
}

TEST_F(GresConf, ChoosesTheVendorsVariables) {
  EXPECT_EQ(layout("gpu:1", "").at(0).variables, kCudaVariable | kRocmVariable | kOneApiVariable | kOpenClVariable);
  EXPECT_EQ(layout("gpu:1", "AutoDetect=rsmi\n").at(0).variables, kRocmVariable);
  EXPECT_EQ(layout("gpu:2", "Name=gpu File=/a Flags=intel_gpu_env\nName=gpu File=/b\n").at(1).variables,
            kOneApiVariable);
}

TEST_F(GresConf, ReportsFilesThatDisagree) {
  EXPECT_EQ(held("gpu:4", "Name=gpu File=/g[0-1]\n"), "gpu:2(IDX:0-1)");
  const auto said = problems("GresTypes=gpu\nNodeName=g[1-9] Gres=gpu:4,fpga:1\nNodeName=h1 Gres=gpu:1");
  EXPECT_EQ(said,
            "slurm.conf:2: warning: node g1: fpga is not among GresTypes, and is left out\n"
            "gres.conf:1: warning: node g1: slurm.conf gives 4 of gpu, but there are only 2; the node gets those\n"
            "gres.conf:1: warning: node h1: gres.conf has more of gpu than slurm.conf gives it; the rest is not used");
  EXPECT_EQ(held("gpu:99999999999", ""), "gpu:1024(IDX:0-1023)");
}

TEST_F(GresConf, SpecializedCpusAreWholeCores) {
  const auto nodes = accept(
                         "NodeName=DEFAULT Sockets=2 CoresPerSocket=4 ThreadsPerCore=2\n"
                         "NodeName=a CoreSpecCount=3\nNodeName=b CpuSpecList=1,4-5\n")
                         .nodes;
  EXPECT_EQ(nodes.at(0).specialized_cpus.to_string(), "6-7,12-15");
  EXPECT_EQ(nodes.at(1).specialized_cpus.to_string(), "0-1,4-5");
  EXPECT_TRUE(problems("NodeName=a CPUs=2 CoreSpecCount=2").contains("error: NodeName=a: no CPU is left for jobs"));
  EXPECT_TRUE(problems("NodeName=a CPUs=2 CpuSpecList=2").contains("CPUs from 0 to 1"));
}

}  // namespace
}  // namespace sluice::config
