#include "base/site_program.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "scratch_folder.h"

namespace sluice {
namespace {

// The search for this pattern has ten billion paths, and so stands in for a folder on a dead file server.
TEST(SiteProgram, TimesOutOnAPatternThatCannotBeListed) {
  const ScratchFolder folder;
  std::string pattern = folder.path();
  for (int link = 0; link < 10; ++link) {
    std::filesystem::create_directory_symlink(".", folder.file(std::to_string(link)));
    pattern += "/*";
  }
  const auto result = run_site_program({.timeout = 1, .patterns = {pattern}});
  EXPECT_TRUE(result.timed_out);
  EXPECT_EQ(result.failure, pattern + " timed out after 1 s");
}

TEST(SiteProgram, RunsEveryMatchHoweverLittleOutputItKeeps) {
  const ScratchFolder folder;
  std::filesystem::create_symlink("/bin/false", folder.file("a[1]"));
  std::filesystem::create_symlink("/bin/true", folder.file("b"));
  const auto result = run_site_program({.patterns = {folder.file("none*"), folder.file("*")}, .kept_bytes = 1});
  EXPECT_EQ(result.failure, folder.file("a[1]") + " exited with status 1");
  EXPECT_TRUE(run_site_program({.patterns = {folder.file("none*")}}).succeeded());
}

}  // namespace
}  // namespace sluice
