#include "cli/submit/directives.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "base/text.h"

namespace sluice::cli {
namespace {

std::string sbatch_words(std::string_view lines) {
  const auto components = read_sbatch_directives(format("#!/bin/sh\n{}", lines));
  if (!components) return components.error().message;
  std::vector<std::string> texts;
  for (const auto& words : *components) texts.push_back(join(words, "|"));
  return join(texts, " : ");
}

std::string translated(std::string_view lines) {
  const auto foreign = read_foreign_directives(format("#!/bin/sh\n{}", lines));
  return foreign ? join(foreign->words, " ") : foreign.error().message;
}

TEST(Directives, EndAtTheFirstCommand) {
  EXPECT_EQ(sbatch_words("\n  # note\n#SBATCH -n1\n #SBATCH -n2\n##SBATCH -n3\ntrue\n#SBATCH -n4\n"), "-n1");
  EXPECT_EQ(sbatch_words("#SBATCH -n1"), "-n1");
  EXPECT_EQ(sbatch_words(""), "");
}

TEST(Directives, SplitIntoWords) {
  EXPECT_EQ(sbatch_words(R"(#SBATCH -J "a #b" --comment='say "x"' -w "" -o a\#b # it's over)"),
            R"(-J|a #b|--comment=say "x"|-w||-o|a#b)");
  EXPECT_EQ(sbatch_words("#SBATCH -J a\\\n#SBATCH -H \\\n"), "-J|a|-H");
  EXPECT_EQ(sbatch_words("\n#SBATCH -J 'a\n"), "line 3: Unmatched `'` in [ -J 'a]");
}

TEST(Directives, HetjobSeparatesOnlyAsAFirstWord) {
  EXPECT_EQ(sbatch_words("#SBATCH -J hetjob\n#SBATCH hetjob\n#SBATCH -n2\n#SBATCH packjob -n3\n"),
            "-J|hetjob : -n2 : -n3");
}

RC_GTEST_PROP(Directives, AQuotedWordComesBackWhole, (std::string word)) {
  std::erase(word, '\n');
  std::string quoted;
  for (const char each : word) quoted += each == '"' || each == '\\' ? std::string{'\\', each} : std::string{each};
  RC_ASSERT(sbatch_words(format("#SBATCH -J \"{}\"\n", quoted)) == "-J|" + word);
}

TEST(Directives, PbsIsTranslated) {
  EXPECT_EQ(translated("#PBS -l nodes=2:ppn=3+big:ppn=1,walltime=1:00:00,arch=x\n"),
            "--nodes=3 --ntasks=7 --nodelist=big --time=1:00:00");
  EXPECT_EQ(translated("#PBS -l select=2:ncpus=4:mpiprocs=2:mem=1gb\n"),
            "--mem=1gb --mincpus=4 --ntasks-per-node=2 --cpus-per-task=2 --nodes=2");
  EXPECT_EQ(translated("#PBS -Nx -j oe -V -h -m ae\n#PBS -W depend=afterok:1 -v A=1\n#PBS_O_HOME isn't one\n"),
            "--job-name=x --hold --mail-type=END,FAIL --dependency=afterok:1 --export=ALL,A=1");
  EXPECT_EQ(translated("#PBS -N\n"), "#PBS -N needs a value");
}

TEST(Directives, LsfIsTranslated) {
  EXPECT_EQ(translated("#BSUB -n 2,4 -W 1:30 -M 2048 -m 'a b' -cwd /x -x\n"),
            "--ntasks=4 --time=1:30:00 --mem-per-cpu=2048K --nodelist=a,b --chdir=/x --exclusive");
  EXPECT_EQ(translated("#BSUB -R span\n"), "Unrecognized #BSUB option -R; --ignore-pbs passes over such lines");
}

}  // namespace
}  // namespace sluice::cli
