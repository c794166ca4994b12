// Writes docs/configuration-keys.md from the tables of keys, and holds the committed page to them.
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <set>

#include "base/file.h"
#include "config/cloud_lines.h"
#include "config/cluster_keys.h"
#include "config/dbd_file.h"
#include "config/nodes.h"
#include "config/partitions.h"
#include "config/power_keys.h"

namespace sluice::config {
namespace {

constexpr std::string_view kIntroduction = R"(# Configuration keys

Every key of `slurm.conf` and `slurmdbd.conf`, and what Sluice does with it. [Configuration](configuration.md) has the syntax, and explains
"not needed", "no effect" and "refused". A key at its default value is never refused.

This page is written from the tables in `src/config`: run `SLUICE_UPDATE_DOCS=1 build/tests/config_test` after changing them.
)";

std::string code(std::string_view text) { return text.empty() ? "" : format("`{}`", text); }

std::string names(const KeyInfo& key) {
  const auto [name, old] = split_once(key.names, '|');
  return old ? format("`{}` (formerly `{}`)", name, *old) : code(name);
}

// Those of the key's words that have `support`.
std::string words_with(const KeyInfo& key, Support support) {
  std::vector<std::string> words;
  for (const auto& word : words_of(key.syntax)) {
    if (word.support.value_or(key.use.support) == support) words.push_back(code(first_name(word.names)));
  }
  return join(words, ", ");
}

template <class Target>
std::string implemented_table(Keys<Target> keys) {
  std::string table = "| key | value | default | meaning |\n| --- | --- | --- | --- |\n";
  for (const auto& key : keys) {
    if (key.use.support != Support::Implemented) continue;
    const std::string words = words_with(key, Support::Implemented);
    table += format("| {} | {} | {} | {} |\n", names(key), words.empty() ? describe(key.syntax) : words,
                    code(key.fallback), key.use.about);
  }
  return table;
}

template <class Target>
std::string other_table(Keys<Target> keys, Support support, std::string_view title, std::string_view column) {
  std::map<std::string_view, std::vector<std::string>> by_cause;
  std::string single_values;
  for (const auto& key : keys) {
    if (key.use.support == support) {
      by_cause[key.use.about].push_back(names(key));
    } else if (const std::string words = words_with(key, support); !words.empty()) {
      single_values += format("| these values of `{}` | {} |\n", key.name(), words);
    }
  }
  if (by_cause.empty() && single_values.empty()) return {};
  std::string table = format("\n### {}\n\n| {} | keys |\n| --- | --- |\n", title, column);
  for (const auto& [cause, listed] : by_cause) table += format("| {} | {} |\n", cause, join(listed, ", "));
  return table + single_values;
}

template <class Target>
std::string section(std::string_view title, Keys<Target> keys) {
  return format("\n## {}\n\n{}{}{}{}", title, implemented_table(keys),
                other_table(keys, Support::Unenforced, "Refused", "Sluice has no"),
                other_table(keys, Support::Inert, "No effect", "Sluice has no"),
                other_table(keys, Support::Unneeded, "Not needed", "because"));
}

template <class Target>
void expect_sound(Keys<Target> keys) {
  std::set<std::string> seen;
  for (const auto& key : keys) {
    for (const auto name : split(key.names, "|")) EXPECT_TRUE(seen.insert(to_lower(name)).second) << name;
    EXPECT_TRUE(key.fallback.empty() || parse_value(key.syntax, key.fallback)) << key.names;
    EXPECT_TRUE(key.use.support != Support::Implemented || key.store != nullptr) << key.names;
  }
}

TEST(KeyTables, NamesAreUniqueDefaultsParseAndImplementedKeysAreStored) {
  expect_sound(cluster_keys());
  expect_sound(node_keys());
  expect_sound(node_set_keys());
  expect_sound(down_node_keys());
  expect_sound(partition_keys());
  expect_sound(power_action_keys());
  expect_sound(cloud_provider_keys());
  expect_sound(cloud_set_keys());
  expect_sound(cloud_mount_keys());
  expect_sound(dbd_keys());
}

TEST(KeyTables, TheReferencePageIsCurrent) {
  const std::string page =
      std::string(kIntroduction) + section("The cluster", cluster_keys()) + section("NodeName lines", node_keys()) +
      section("NodeSet lines", node_set_keys()) + section("DownNodes lines", down_node_keys()) +
      section("PartitionName lines", partition_keys()) + section("PowerAction lines", power_action_keys()) +
      section("The CloudProvider line", cloud_provider_keys()) + section("CloudNodeSet lines", cloud_set_keys()) +
      section("CloudMount lines", cloud_mount_keys()) + section("slurmdbd.conf", dbd_keys());
  const std::string path = resolve_path(SLUICE_SOURCE_DIR, "docs/configuration-keys.md");
  if (std::getenv("SLUICE_UPDATE_DOCS") != nullptr) {
    ASSERT_TRUE(replace_file(path, page, 0644, Durability::ProcessCrash));
  }
  EXPECT_EQ(read_file(path).value_or(""), page) << "run again with SLUICE_UPDATE_DOCS=1";
}

}  // namespace
}  // namespace sluice::config
