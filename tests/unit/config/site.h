// A folder of configuration files for one test.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/file.h"
#include "base/text.h"
#include "config/config.h"

namespace sluice::config {

// With these lines a file has no problem of its own.
constexpr std::string_view kSmallCluster = "NodeName=n[1-4]\nPartitionName=main Nodes=ALL Default=YES\n";

class Site : public testing::Test {
 protected:
  Site() { EXPECT_NE(::mkdtemp(folder_.data()), nullptr); }
  ~Site() override { std::filesystem::remove_all(folder_); }

  std::string path(std::string_view name = "slurm.conf") const { return resolve_path(folder_, name); }

  void write(std::string_view name, std::string_view text) const {
    ASSERT_TRUE(make_folders(std::string(folder_of(path(name))), 0700));
    ASSERT_TRUE(replace_file(path(name), text, 0600, Durability::ProcessCrash));
  }

  Loaded read(std::string_view text) const {
    write("slurm.conf", text);
    return load(path());
  }

  // The configuration as a daemon would get it.
  ClusterConfig accept(std::string_view text) const {
    write("slurm.conf", text);
    const auto loaded = load_for_daemon(path());
    EXPECT_TRUE(loaded) << loaded.error().detail;
    return loaded ? loaded->config : ClusterConfig();
  }

  // The problems of `text` followed by kSmallCluster, a line each, without the folder's path.
  std::string problems(std::string_view text) const {
    std::vector<std::string> lines;
    for (const auto& problem : read(format("{}\n{}", text, kSmallCluster)).problems) lines.push_back(describe(problem));
    std::string all = join(lines, "\n");
    const std::string prefix = folder_ + "/";
    for (auto at = all.find(prefix); at != std::string::npos; at = all.find(prefix, at)) all.erase(at, prefix.size());
    return all;
  }

 private:
  std::string folder_ = testing::TempDir() + "sluice-config[1]-XXXXXX";  // Its brackets are no glob.
};

inline std::string shown(const ClusterConfig& config, std::string_view key) {
  const auto found = std::ranges::find(config.shown, key, &Setting::key);
  return found == config.shown.end() ? "not shown" : found->value;
}

}  // namespace sluice::config
