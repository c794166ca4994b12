#include <rapidcheck.h>
#include <sys/stat.h>

#include "config/site.h"

namespace sluice::config {
namespace {

using Syntaxes = Site;

TEST_F(Syntaxes, TakesAnyCaseSpacingAndSeveralKeysOnALine) {
  const auto config = accept("  KILLWAIT = 7\tminjobage= 9 WaitTime =3\n");
  EXPECT_EQ(config.node.kill_wait, 7);
  EXPECT_EQ(config.min_job_age, 9);
  EXPECT_EQ(config.node.wait_time, 3);
}

TEST_F(Syntaxes, TakesAnyLineEndAndAByteOrderMark) {
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const auto loaded = read(format("\xef\xbb\xbfNodeName=a \\{0} CPUs=2{0}{0}KillWait=x", end));
    EXPECT_EQ(loaded.config.nodes.at(0).cpus, 2);
    EXPECT_EQ(loaded.problems.back().line, 4);
  }
}

TEST_F(Syntaxes, StripsCommentsBeforeContinuingLines) {
  const auto config = accept(R"(# not continued \
NodeName=a Features=x,\
y \  # continued
  Reason="rack \#4 \\ b" # a comment
)");
  EXPECT_EQ(join(config.nodes.at(0).features), "x,y");
  EXPECT_EQ(config.nodes.at(0).reason, "rack #4 \\ b");
}

TEST_F(Syntaxes, NamesThePhysicalLineOfAFault) {
  EXPECT_EQ(problems("NodeName=a \\\n CPUs=2 \\\n RealMemroy=5"),
            "slurm.conf:3: error: unknown key 'RealMemroy' for a node; did you mean RealMemory?");
}

TEST_F(Syntaxes, ExplainsSlips) {
  EXPECT_EQ(problems("NodeName=a Reason=bad disk"),
            "slurm.conf:1: error: expected Key=value at 'disk'; a value with spaces needs double quotes");
  EXPECT_TRUE(problems("NodeName=a Reason=\"rack #4\"").contains("Reason: the quote is not closed"));
  EXPECT_EQ(problems("MaxTime=5"),
            "slurm.conf:1: error: MaxTime belongs on a PartitionName line; does the line before lack its \\?");
  EXPECT_EQ(problems("NodeNam=a CPUs=2"), "slurm.conf:1: error: unknown key 'NodeNam'; did you mean NodeName?");
  EXPECT_EQ(problems("NodeName=a Features=ib\u00a0Weight=5"),
            "slurm.conf:1: error: the line has a no-break space (U+00A0); type a plain one");
  EXPECT_EQ(problems("Zebra\x1b=1"), "slurm.conf:1: error: unknown key 'Zebra\\x1b'");
  EXPECT_EQ(problems(std::string_view("K\0i\0", 4)),
            "slurm.conf: error: the file holds NUL bytes; if it is UTF-16, save it as UTF-8");
}

TEST_F(Syntaxes, IncludesByNamePatternAndClusterName) {
  write("conf.d/2.conf", "PartitionName=second\n");
  write("conf.d/1.conf", "PartitionName=first\nInclude beside.inc\nInclude top.inc");
  write("conf.d/beside.inc", "KillWait=1");
  write("top.inc", "WaitTime=2");
  write("lab-nodes.conf", "NodeName=a");
  const auto config = accept(format("ClusterName=Lab\ninclude conf.d/*.conf\nINCLUDE \"{}\"\n", path("%c-nodes.conf")));
  EXPECT_EQ(config.partitions.at(0).name, "first");
  EXPECT_EQ(config.partitions.at(1).name, "second");
  EXPECT_EQ(config.nodes.size(), 1);
  EXPECT_EQ(config.node.kill_wait, 1);
  EXPECT_EQ(config.node.wait_time, 2);
}

TEST_F(Syntaxes, TextChangesWithAnIncludedFile) {
  write("more.conf", "KillWait=1");
  const std::string before = read("Include more.conf").text;
  write("more.conf", "KillWait=2");
  EXPECT_NE(load(path()).text, before);
}

TEST_F(Syntaxes, ReportsBadIncludesAtTheirLine) {
  EXPECT_EQ(problems("Include gone"), "slurm.conf:1: error: Include: cannot read gone: No such file or directory");
  EXPECT_EQ(problems("Include *.none"), "slurm.conf:1: warning: Include *.none: no file matches");
  EXPECT_EQ(problems("Include %c.conf"),
            "slurm.conf:1: error: Include %c.conf: %c needs ClusterName on an earlier line");
  write("loop.conf", "\nInclude slurm.conf");
  EXPECT_EQ(problems("Include loop.conf"), "loop.conf:2: error: Include: slurm.conf includes itself");
  ASSERT_EQ(::mkfifo(path("pipe").c_str(), 0600), 0);
  EXPECT_EQ(problems("Include pipe"), "slurm.conf:1: error: Include: pipe is not a regular file");
}

TEST_F(Syntaxes, LimitsTheDepthAndNumberOfIncludes) {
  for (int depth = 1; depth <= 20; ++depth) write(format("deep{}", depth), format("Include deep{}", depth + 1));
  EXPECT_EQ(problems("Include deep1"), "deep16:1: error: Include: includes nest more than 16 deep");
  for (int depth = 1; depth < 15; ++depth)
    write(format("wide{}", depth), format("Include wide{0}\nInclude wide{0}", depth + 1));
  write("wide15", "");
  EXPECT_TRUE(problems("Include wide1").contains("more than 10000 files are read"));
}

TEST_F(Syntaxes, GarbageGivesLocatedProblemsAndASoundModel) {
  const auto piece = rc::gen::weightedOneOf<std::string>(
      {{8, rc::gen::element<std::string>(
               "\nNodeName=", "\nPartitionName=", "\nNodeSet=", "\nDownNodes=", "\nInclude ",
               " Nodes=", " CPUs=", " Sockets=", " Boards=", " ThreadsPerCore=", " Feature=", " NodeAddr=", " MaxTime=",
               " OverSubscribe=", "\nSchedulerParameters=", "\nSlurmctldHost=", "DEFAULT", "ALL", "n", "n[1-3]", "0",
               "2", "65533", "4294967296", "-1", "[", "]", ",", ":", "(", "\"", "\\", "#", "=", "%", " ", "\r", "\n")},
       {1, rc::gen::resize(3, rc::gen::container<std::string>(
                                  rc::gen::suchThat<char>([](char c) { return c != '/' && c != '.'; })))}});
  EXPECT_TRUE(rc::check([&] {
    const std::string text = join(*rc::gen::container<std::vector<std::string>>(piece), "");
    const auto [config, problems, read_text] = read(text);
    for (const auto& problem : problems) {
      RC_ASSERT(problem.file == path() && problem.line <= text.size());
      RC_ASSERT(!problem.message.empty() && problem.message == printable(problem.message));
    }
    for (const auto& partition : config.partitions) {
      RC_ASSERT(resolve_nodes(config, partition.node_list).value() == partition.nodes);
    }
    if (std::ranges::count(problems, Severity::Error, &Problem::severity) > 0) return;
    for (const auto& node : config.nodes) {
      const std::uint32_t cores = node.sockets * node.cores_per_socket;
      RC_ASSERT(cores > 0U && (node.cpus == cores || node.cpus == cores * node.threads_per_core));
    }
  }));
}

}  // namespace
}  // namespace sluice::config
