#include "config/found_gpus.h"

#include "config/site.h"
#include "model/host_devices.h"

namespace sluice::config {
namespace {

// A host of two sockets, with an A100 on each.
class FoundGpus : public Site {
 protected:
  // What the node has, "off", or why it is drained.
  std::string fit(std::string_view gres, std::string_view file) {
    write("gres.conf", file);
    config = accept(format("GresTypes=gpu,mps\nNodeName=n1 Sockets=2 CoresPerSocket=4 Gres={}\n", gres));
    const auto fitted = fit_found_gpus(config, config.nodes.at(0), hardware());
    if (!fitted) return fitted.error().detail;
    layout = fitted->value_or(std::vector<Gres>());
    return *fitted ? describe_node_gres(layout, 4) : "off";
  }

  Hardware hardware() const {
    return {
        .sockets = 2, .cores_per_socket = 4, .threads_per_core = 2, .devices = std::make_shared<HostDevices>(found)};
  }

  HostDevices found{
      .gpus = {{.type = "nvidia_a100", .files = {"/dev/nvidia1"}, .near = IndexSet::range(0, 7), .links = {0, 2}},
               {.type = "nvidia_a100", .files = {"/dev/nvidia0"}, .near = IndexSet::range(8, 15), .links = {2, 0}}}};
  ClusterConfig config;
  std::vector<Gres> layout;
};

TEST_F(FoundGpus, TakeTheTypeThatSlurmConfGivesThem) {
  EXPECT_EQ(fit("gpu:2", "AutoDetect=nvml\n"), "gpu:nvidia_a100:2(S:0-1)");
  EXPECT_EQ(fit("gpu:A100:2,mps:100", "autodetect=NVML\r\nName=mps Count=100 File=/dev/nvidia0\r\n"),
            "gpu:A100:2(S:0-1),mps:A100:100(S:1)");
  EXPECT_EQ(layout.at(0).files, std::vector<std::string>{"/dev/nvidia1"});
  EXPECT_EQ(layout.at(0).device, 0U);
  EXPECT_EQ(layout.at(0).variables, kCudaVariable);
}

TEST_F(FoundGpus, MustBeAsManyAndOfTheTypeDeclared) {
  EXPECT_EQ(fit("gpu:4", "AutoDetect=nvml\n"), "gres/gpu count reported lower than configured (2 < 4)");
  EXPECT_EQ(fit("gpu:1", "AutoDetect=nvml\n"), "gres/gpu count reported higher than configured (2 > 1)");
  EXPECT_EQ(fit("gpu:2", "AutoDetect=rsmi\n"), "gres/gpu count reported lower than configured (0 < 2)");
  EXPECT_EQ(fit("gpu:h100:2", "AutoDetect=full\n"), "gres/gpu:h100 count reported lower than configured (0 < 2)");
}

TEST_F(FoundGpus, WithoutAutoDetectATypeIsAnyLabelAndSomeMayBeLeftOut) {
  EXPECT_EQ(fit("gpu:fast:1", ""), "gpu:fast:1(S:0)");
  EXPECT_EQ(fit("gpu:2", "Name=gpu File=/dev/nvidia[0-1]\n"), "off");
  EXPECT_EQ(fit("gpu:2", "NodeName=n1 AutoDetect=off\nAutoDetect=nvml\n"), "off");
  found.gpus.clear();
  EXPECT_EQ(fit("gpu:2", ""), "off");
}

TEST_F(FoundGpus, LinesOfGresConfCheckThem) {
  EXPECT_EQ(
      fit("gpu:2", "AutoDetect=nvml\nName=gpu Type=a100 File=/dev/nvidia0 Cores=4-7 Links=2,-1 Flags=opencl_env\n"),
      "gpu:nvidia_a100:1(S:0),gpu:a100:1(S:1)");
  EXPECT_EQ(layout.at(1).variables, kOpenClVariable);
  for (const std::string key : {"Cores=0-3", "Links=1,-1", "Type=t4"}) {
    EXPECT_EQ(fit("gpu:2", format("AutoDetect=nvml\nName=gpu File=/dev/nvidia0 {}\n", key)),
              format("the {} of /dev/nvidia0 in gres.conf is not what was detected", split_once(key, '=').before));
  }
  EXPECT_EQ(fit("gpu:3", "AutoDetect=nvml\nName=gpu Type=other File=/dev/other\n"),
            "gpu:nvidia_a100:2(S:0-1),gpu:other:1");
}

TEST_F(FoundGpus, AHostThatJoinsBringsThem) {
  fit("gpu:2", "NodeName=plain AutoDetect=off\n");
  EXPECT_EQ(gres_of_newcomer(config, "new", hardware()), "gpu:nvidia_a100:2");
  EXPECT_EQ(gres_of_newcomer(config, "plain", hardware()), "");
}

}  // namespace
}  // namespace sluice::config
