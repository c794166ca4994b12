#include "render/node_fields.h"

#include <gtest/gtest.h>

#include "render/node_state.h"

namespace sluice::render {
namespace {

NodeView idle_node(NodeIndex index, std::uint32_t cpus = 4) {
  return {.index = index,
          .config = {.name = "n" + std::to_string(index), .cpus = cpus},
          .registered = true,
          .responding = true};
}

std::string lines(const std::vector<PartitionConfig>& partitions, const std::vector<NodeView>& nodes,
                  std::string_view format, Grouping grouping = {}) {
  const auto layout = Layout::from_letters(format, node_fields());
  std::string text;
  std::string line;
  for (const auto& group : group_nodes(partitions, nodes, layout, grouping, "test")) {
    layout.write(group, line);
    text += line;
  }
  return text;
}

TEST(NodeGroups, FollowTheFieldsShown) {
  const std::vector<PartitionConfig> partitions{{"a", {1, 2, 3}}, {"b", {2, 3}}, {"empty", {9}}};
  const std::vector nodes{idle_node(1), idle_node(2), idle_node(3, 8), idle_node(4)};
  EXPECT_EQ(lines(partitions, nodes, "%N %D %c"), "n[1-3] 3 4+\n");
  EXPECT_EQ(lines(partitions, nodes, "%N %c", {.exact = true}), "n[1-2] 4\nn3 8\n");
  EXPECT_EQ(lines(partitions, nodes, "%R %D %t"), "a 3 idle\nb 2 idle\nempty 0 n/a\n");
  EXPECT_EQ(lines(partitions, nodes, "%N%R", {.per_node = true}), "n1a\nn2a\nn2b\nn3a\nn3b\n");
}

TEST(NodeGroups, AHundredThousandNodesFoldToTheirStates) {
  constexpr NodeIndex kCount = 100'000;
  std::vector<PartitionConfig> partitions{{"a"}};
  std::vector<NodeView> nodes;
  for (NodeIndex index = 0; index < kCount; ++index) {
    partitions[0].nodes.push_back(index);
    nodes.push_back(idle_node(index));
    nodes.back().record.down = index >= kCount / 2;
  }
  EXPECT_EQ(lines(partitions, nodes, "%N %t %C"),
            "n[0-49999] idle 0/200000/0/200000\nn[50000-99999] down 0/0/200000/200000\n");
}

TEST(NodeState, HasSlurmsWords) {
  const auto words = [](auto change) {
    auto node = idle_node(1);
    change(node);
    return long_state(node) + " " + compact_state(node) + " " + complete_state(node);
  };
  EXPECT_EQ(words([](auto& node) { node.allocated_cpus = 1; }), "mixed mix MIXED");
  EXPECT_EQ(words([](auto& node) { node.completing = true; }), "completing comp IDLE+COMPLETING");
  EXPECT_EQ(words([](auto& node) { node.completing = node.record.drain = true; }),
            "draining drng IDLE+COMPLETING+DRAIN");
  EXPECT_EQ(words([](auto& node) { node.record.down = node.record.drain = true; }), "drained drain DOWN+DRAIN");
  EXPECT_EQ(words([](auto& node) { node.record.fail = true; }), "fail fail IDLE+FAIL");
  EXPECT_EQ(words([](auto& node) { node.registered = node.responding = false; }),
            "unknown* unk* UNKNOWN+NOT_RESPONDING");
  EXPECT_EQ(words([](auto& node) { node.invalid_registration = true; }), "inval inval IDLE+INVALID_REG");
}

}  // namespace
}  // namespace sluice::render
