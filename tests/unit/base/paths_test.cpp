#include "base/paths.h"

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "scratch_folder.h"

namespace sluice {
namespace {

TEST(GuardedFolders, TakeOnlyFoldersWhereAllMayWrite) {
  const ScratchFolder folder;
  ASSERT_EQ(::chmod(folder.path().c_str(), 01777), 0);
  std::ofstream(folder.file("file")).put('x');
  std::filesystem::create_directory_symlink("/", folder.file("link"));
  EXPECT_FALSE(make_guarded_folders(folder.file("file")));
  EXPECT_FALSE(make_guarded_folders(folder.file("link")));
  EXPECT_EQ(make_guarded_folders(folder.file("new/folder")).has_value(), ::geteuid() < kFirstOrdinaryUser);
}

}  // namespace
}  // namespace sluice
