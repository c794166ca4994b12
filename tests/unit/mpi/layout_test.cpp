#include "mpi/layout.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "base/text.h"
#include "mpi/types.h"

namespace sluice::mpi {
namespace {

std::string mapping_of(std::vector<NodeId> nodes) { return process_mapping({.node_of_rank = std::move(nodes)}); }

// As a client reads it: the blocks repeat until every rank has a node.
std::vector<NodeId> expand(std::string_view mapping, std::size_t ranks) {
  const auto words = split(mapping, "(,)");
  const auto number = [&](std::size_t place) { return parse_number<NodeId>(words.at(place)).value(); };
  std::vector<NodeId> nodes;
  for (std::size_t block = 1; nodes.size() < ranks; block = block + 3 == words.size() ? 1 : block + 3) {
    for (NodeId node = 0; node < number(block + 1); ++node)
      nodes.insert(nodes.end(), number(block + 2), number(block) + node);
  }
  nodes.resize(ranks);
  return nodes;
}

TEST(ProcessMapping, HasTheFormsOfTheSpecification) {
  EXPECT_EQ(mapping_of({0}), "(vector,(0,1,1))");
  EXPECT_EQ(mapping_of({0, 0, 1, 1}), "(vector,(0,2,2))");
  EXPECT_EQ(mapping_of({0, 1, 0, 1}), "(vector,(0,2,1),(0,2,1))");
  EXPECT_EQ(mapping_of({0, 0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3}), "(vector,(0,2,2),(2,2,4))");
  EXPECT_EQ(mapping_of({2, 0, 1}), "(vector,(0,3,1))");
}

TEST(ProcessMapping, GivesOneRoundOfALongCycle) {
  std::vector<NodeId> nodes(4096 * 256 - 7);
  for (std::size_t rank = 0; rank < nodes.size(); ++rank) nodes[rank] = rank % 4096;
  EXPECT_EQ(mapping_of(nodes), "(vector,(0,4096,1))");
}

TEST(ProcessMapping, IsUnknownRatherThanCutShort) {
  std::vector<NodeId> nodes;
  for (NodeId node = 0; node < 500; ++node) nodes.insert(nodes.end(), 1 + node % 2, node);
  EXPECT_EQ(mapping_of(nodes), "");
}

RC_GTEST_PROP(ProcessMapping, SaysWhichRanksShareANode, ()) {
  const auto round =
      *rc::gen::resize(20, rc::gen::nonEmpty(rc::gen::container<std::vector<NodeId>>(rc::gen::inRange(0U, 5U))));
  std::vector<NodeId> nodes(*rc::gen::inRange(1, 600));
  for (std::size_t rank = 0; rank < nodes.size(); ++rank) nodes[rank] = round[rank % round.size()];
  const auto read = expand(mapping_of(nodes), nodes.size());
  for (std::size_t rank = 0; rank < nodes.size(); ++rank) {
    RC_ASSERT(std::ranges::find(nodes, nodes[rank]) - nodes.begin() ==
              std::ranges::find(read, read[rank]) - read.begin());
  }
}

TEST(Layout, GivesTwoPlacesOnANodeDifferentHostNames) {
  EXPECT_EQ(join(distinct_host_names({.node_names = {"a", "b", "a", "a"}})), "a,b,a+1,a+2");
}

TEST(Types, AllButNoneOfferTheServers) {
  for (const auto* type : {"", "pmi2", "pmix", "pmix_v4", "mpi/pmix"})
    EXPECT_TRUE(offers_servers(type).value()) << type;
  EXPECT_FALSE(offers_servers("none").value());
  EXPECT_FALSE(offers_servers("cray_shasta").has_value());
}

}  // namespace
}  // namespace sluice::mpi
