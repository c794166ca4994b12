#include "mpi/layout.h"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "base/text.h"

namespace sluice::mpi {
namespace {

// MPICH reads a whole answer into 1,024 bytes.
constexpr std::size_t kMaxMappingBytes = 960;

// Each of `nodes` consecutive nodes takes `ranks` consecutive ranks.
struct Block {
  NodeId first_node = 0;
  std::size_t nodes = 0;
  std::size_t ranks = 0;
};

std::string write_blocks(std::span<const NodeId> nodes) {
  std::vector<Block> blocks;
  for (auto run = nodes.begin(); run != nodes.end();) {
    const auto end = std::find_if(run, nodes.end(), [&](NodeId node) { return node != *run; });
    const std::size_t ranks = end - run;
    if (!blocks.empty() && blocks.back().ranks == ranks && blocks.back().first_node + blocks.back().nodes == *run) {
      ++blocks.back().nodes;
    } else {
      blocks.push_back({*run, 1, ranks});
    }
    run = end;
  }
  std::string text = "(vector";
  for (const auto& block : blocks) text += format(",({},{},{})", block.first_node, block.nodes, block.ranks);
  return text + ")";
}

// The length of the shortest beginning that gives all of `nodes` when it is repeated (Knuth, Morris and Pratt).
std::size_t period_of(std::span<const NodeId> nodes) {
  std::vector<std::size_t> border(nodes.size());
  for (std::size_t end = 1, length = 0; end < nodes.size(); ++end) {
    while (length > 0 && nodes[end] != nodes[length]) length = border[length - 1];
    if (nodes[end] == nodes[length]) ++length;
    border[end] = length;
  }
  return nodes.size() - border.back();
}

}  // namespace

std::vector<Rank> ranks_on(const Layout& layout, NodeId node) {
  std::vector<Rank> ranks;
  for (Rank rank = 0; rank < layout.node_of_rank.size(); ++rank) {
    if (layout.node_of_rank[rank] == node) ranks.push_back(rank);
  }
  return ranks;
}

std::string world_name(const Layout& layout) { return format("sluice.{}.{}", layout.job, layout.step); }

std::vector<std::string> distinct_host_names(const Layout& layout) {
  std::unordered_map<std::string_view, int> uses;
  std::vector<std::string> names;
  names.reserve(layout.node_names.size());
  for (const auto& name : layout.node_names) {
    const int earlier = uses[name]++;
    names.push_back(earlier == 0 ? name : format("{}+{}", name, earlier));
  }
  return names;
}

std::string rank_list(const std::vector<Rank>& ranks) {
  std::string text;
  for (const Rank rank : ranks) text += format("{}{}", text.empty() ? "" : ",", rank);
  return text;
}

std::string process_mapping(const Layout& layout) {
  // Clients take the nodes to be numbered in the order of their first ranks.
  std::unordered_map<NodeId, NodeId> numbers;
  std::vector<NodeId> nodes;
  nodes.reserve(layout.node_of_rank.size());
  for (const NodeId node : layout.node_of_rank) nodes.push_back(numbers.emplace(node, numbers.size()).first->second);

  if (auto whole = write_blocks(nodes); whole.size() <= kMaxMappingBytes) return whole;
  // Clients repeat a mapping that ends too soon.
  const auto round = write_blocks(std::span(nodes).first(period_of(nodes)));
  return round.size() <= kMaxMappingBytes ? round : "";
}

}  // namespace sluice::mpi
