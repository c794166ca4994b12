// The NodeName, NodeSet and DownNodes lines of slurm.conf.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "config/key.h"
#include "model/cluster.h"

namespace sluice::config {

// A NodeName line. Counts are 0 where it is silent; the host name and the address are still lists.
struct NodeLine : NodeConfig {
  std::uint32_t sockets_per_board = 0;
  std::string specialized_list;
};

struct NodeSetLine {
  std::string nodes;
  std::string feature;
};

constexpr Syntax kCpuBind = flags("none sockets|socket ldoms|ldom cores|core threads|thread verbose off");

// The Store of a node's or a partition's CpuBind.
template <class Target>
void set_binding(Target& target, const Value& value) {
  target.cpu_bind = value.has("off") ? "" : value.text;
}

Keys<NodeLine> node_keys();
Keys<NodeSetLine> node_set_keys();
Keys<NodeLine> down_node_keys();

class Nodes {
 public:
  explicit Nodes(Report& report) : report_(report), defaults_(with_defaults(node_keys())) {}

  void add_nodes(Statement statement);
  void add_set(Statement statement) { sets_.emplace_back(statement.begin(), statement.end()); }
  void add_down(Statement statement) { down_.emplace_back(statement.begin(), statement.end()); }
  // A NodeName line, if there is one, for which no DEFAULT counts, and a set that all others may name.
  void add_generated(Statement nodes, Statement set);
  void finish(ClusterConfig& config);

 private:
  struct Defined {
    NodeConfig node;
    Place place;
  };

  void define_set(Statement statement, ClusterConfig& config);
  void mark_down(Statement statement, ClusterConfig& config);

  Report& report_;
  NodeLine defaults_;
  std::deque<Defined> defined_;
  // These wait for the last node, since they may come before the nodes that they name.
  std::vector<std::vector<Entry>> sets_;
  std::vector<std::vector<Entry>> down_;
};

// Whether a node or a set could be called that.
bool is_free_name(std::string_view name);
// resolve_nodes(), with an error that names the cause.
Result<std::vector<NodeIndex>> resolve_listed(const ClusterConfig& config, std::string_view list);

}  // namespace sluice::config
