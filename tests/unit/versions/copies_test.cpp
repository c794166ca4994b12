#include <sys/stat.h>

#include "../config/site.h"
#include "config/secrets.h"
#include "model/hooks.h"
#include "model/plugin_settings.h"
#include "versions/definition.h"
#include "versions/differences.h"

namespace sluice::versions {
namespace {

class Copies : public config::Site {
 protected:
  // Where none of the files is.
  Definition elsewhere(std::string_view home = {}) const {
    auto original = read_files(path(), home);
    EXPECT_TRUE(config::check_for_daemon(original.loaded));
    auto copy = read_copies(original.reading.sources, "/missing/other.conf", "/scripts");
    const auto sound = config::check_for_daemon(copy.loaded);
    EXPECT_TRUE(sound) << sound.error().detail;
    EXPECT_EQ(copy.loaded.text, original.loaded.text);
    return copy;
  }

  // "kind name" of each change that writing this file makes.
  std::string changes_by(std::string_view name, std::string_view text) const {
    const auto before = elsewhere();
    write(name, text);
    const auto after = elsewhere();
    Changes changes;
    add_differences(before.loaded.config, after.loaded.config, changes);
    add_differences(before.reading, after.reading, changes);
    std::vector<std::string> names;
    for (const auto& change : changes) names.push_back(format("{} {}", change.kind, change.name));
    return join(names, "; ");
  }
};

TEST_F(Copies, HaveAllThatIsIncluded) {
  write("slurm.conf", format("Include conf.d/*.conf\nInclude {}\nInclude /etc/site/p*.conf\n", "./two.conf"));
  write("conf.d/a.conf", "NodeName=a\nInclude inner\n");
  write("conf.d/inner", "NodeName=b\n");
  write("two.conf", "NodeName=c\n");
  write("partitions.conf", "PartitionName=p Nodes=ALL\n");
  EXPECT_EQ(elsewhere("/etc/site").loaded.config.partitions.at(0).node_list, "a,b,c");
}

TEST_F(Copies, NeverSendAHostToItsOwnFiles) {
  write("slurm.conf", "CliFilterPlugins=lua\nJobSubmitPlugins=lua\nProlog=start\nEpilog=/opt/end\n");
  write("cli_filter.lua", "-- filter");
  write("job_submit.lua", "-- submit");
  write("plugstack.conf", "include more.conf\n");
  write("more.conf", "optional x.so b a\n");
  write("start", "#!/bin/sh\n");
  const auto config = elsewhere().loaded.config;
  const auto& hosts = config.plugins->hosts;
  EXPECT_EQ(hosts.cli_filter.path + hosts.plugstack->path, "");
  EXPECT_EQ(hosts.cli_filter.text, "-- filter");
  EXPECT_EQ(hosts.plugstack->text, "optional x.so b a\n");
  EXPECT_EQ(config.plugins->job_submit.text, "-- submit");
  EXPECT_EQ(hooks_of(config).prolog, std::vector<std::string>{"/scripts/start"});
  EXPECT_EQ(hooks_of(config).epilog, std::vector<std::string>{"/opt/end"});
}

TEST_F(Copies, DifferWhereverTheirMeaningDoes) {
  write("slurm.conf", format("{}Include more\nGresTypes=gpu\nJobSubmitPlugins=lua\n", config::kSmallCluster));
  write("job_submit.lua", "");
  write("more", "");
  EXPECT_EQ(changes_by("more", "# nothing\nKillWait=30\n"), "");
  EXPECT_EQ(changes_by("more", "NodeSet=s Nodes=n1\n"), "node set s");
  EXPECT_EQ(changes_by("more", "LuaTimeout=9\n"), "node set s; file other.conf");
  EXPECT_EQ(changes_by("more", "DownNodes=n[2-3] State=DOWN\nLuaTimeout=9\n"), "node n[2-3]");
  EXPECT_EQ(changes_by("cgroup.conf", "ConstrainCores=yes\n"), "file cgroup.conf");
  EXPECT_EQ(changes_by("cgroup.conf", "constraincores = yes # again\r\n"), "");
  EXPECT_EQ(changes_by("job_submit.lua", "x = 1"), "file job_submit.lua");
  EXPECT_EQ(changes_by("topology.yaml", "- topology: t\n  flat: true\n"), "file topology.yaml");
}

TEST(Secrets, AreMasked) {
  EXPECT_EQ(config::without_secret("storagepass", "x"), "(secret)");
  EXPECT_EQ(config::without_secret("Environment", "A=1,API_TOKEN=x"), "(secret)");
  EXPECT_EQ(config::without_secret("JobCompLoc", "https://me:p@ss@host:9200/x"), "https://me:(secret)@host:9200/x");
  EXPECT_EQ(config::without_secret("StoreUrl", "postgresql://me@host:5432/db"), "postgresql://me@host:5432/db");
}

}  // namespace
}  // namespace sluice::versions
