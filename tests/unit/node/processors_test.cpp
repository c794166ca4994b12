#include "node/processors.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <tuple>

#include "base/file.h"
#include "base/text.h"
#include "node/hardware.h"
#include "scratch_folder.h"

namespace sluice::node {
namespace {

using Shape = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>;

std::vector<Processor> found_with(const char* variable, const std::string& value) {
  ::setenv(variable, value.c_str(), 1);
  auto found = find_processors();
  ::unsetenv(variable);
  return std::move(found).value();
}

Shape shape_of(const std::vector<Processor>& cpus, std::string_view parameters) {
  Hardware hardware = describe_hardware(cpus, {});
  apply_view(hardware, with_parameters({}, parameters));
  return {hardware.sockets, hardware.cores_per_socket, hardware.threads_per_core};
}

// Four performance cores of two threads, of which two are faster, and then four efficiency cores.
std::vector<Processor> hybrid(unsigned allowed) {
  const auto sets = [](unsigned cpus) {
    return format(R"(cpuset="{0:#x}" complete_cpuset="{0:#x}" nodeset="0x1" complete_nodeset="0x1")", cpus);
  };
  std::string xml = format(R"(<?xml version="1.0" encoding="UTF-8"?>
<topology version="2.0"><object type="Machine" os_index="0" {0} allowed_cpuset="{1:#x}" allowed_nodeset="0x1">
<object type="Package" os_index="0" {0}><object type="NUMANode" os_index="0" {0}/>)",
                           sets(0xfff), allowed);
  for (unsigned core = 0, thread = 0; core < 8; ++core) {
    const unsigned end = thread + (core < 4 ? 2 : 1);
    xml += format(R"(<object type="Core" os_index="{}" {}>)", core, sets((1U << end) - (1U << thread)));
    for (; thread < end; ++thread) xml += format(R"(<object type="PU" os_index="{}" {}/>)", thread, sets(1U << thread));
    xml += "</object>";
  }
  xml += "</object></object>";
  for (const auto& [cpus, megahertz, type] : {std::tuple(0xf00, 3900, "IntelAtom"), std::tuple(0xf0, 5100, "IntelCore"),
                                              std::tuple(0xf, 5200, "IntelCore")}) {
    xml += format(
        R"(<cpukind cpuset="{:#x}"><info name="FrequencyMaxMHz" value="{}"/><info name="CoreType" value="{}"/></cpukind>)",
        cpus, megahertz, type);
  }
  const ScratchFolder folder;
  EXPECT_TRUE(replace_file(folder.file("host.xml"), xml + "</topology>\n", 0600, Durability::ProcessCrash));
  return found_with("HWLOC_XMLFILE", folder.file("host.xml"));
}

TEST(Processors, FollowHwlocsOrderAndKeepTheKernelsNumbers) {
  const std::vector<Processor> expected{{0, 0, 0, 0, 0, 0}, {0, 0, 4, 0, 0, 0}, {0, 1, 1, 0, 0, 0}, {0, 1, 5, 0, 0, 0},
                                        {1, 2, 2, 1, 1, 1}, {1, 2, 6, 1, 1, 1}, {1, 3, 3, 1, 1, 1}, {1, 3, 7, 1, 1, 1}};
  EXPECT_EQ(found_with("HWLOC_SYNTHETIC", "pack:2 numa:1 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)"), expected);
}

TEST(Processors, CachesOrNumaNodesMayCountAsSockets) {
  const auto cpus = found_with("HWLOC_SYNTHETIC", "pack:2 numa:2 l3:2 core:4 pu:2");
  EXPECT_EQ(shape_of(cpus, ""), Shape(2, 16, 2));
  EXPECT_EQ(shape_of(cpus, "numa_node_as_socket"), Shape(4, 8, 2));
  EXPECT_EQ(shape_of(cpus, "config_overrides,L3CACHE_AS_SOCKET"), Shape(8, 4, 2));
}

TEST(Processors, RowN6EveryPerformanceCoreCountsAndNoEfficiencyCore) {
  EXPECT_EQ(shape_of(hybrid(0xfff), ""), Shape(1, 4, 2));
  EXPECT_EQ(shape_of(hybrid(0xfff), "allow_ecores"), Shape(1, 12, 1));
}

TEST(Processors, RowN6AlsoInARestrictedCpuset) {
  EXPECT_EQ(shape_of(hybrid(0x3fc), ""), Shape(1, 3, 2));
  EXPECT_EQ(shape_of(hybrid(0x3f0), ""), Shape(1, 2, 2));
  EXPECT_EQ(shape_of(hybrid(0x700), ""), Shape(1, 3, 1));
}

}  // namespace
}  // namespace sluice::node
