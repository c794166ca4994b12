// The CloudProvider, CloudNodeSet and CloudMount lines of slurm.conf.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/key.h"
#include "config/nodes.h"
#include "model/cloud.h"

namespace sluice::config {

Keys<CloudSettings> cloud_provider_keys();
Keys<CloudNodeSet> cloud_set_keys();
Keys<CloudMount> cloud_mount_keys();

class CloudLines {
 public:
  CloudLines(std::string folder, Reader& reader, Report& report)
      : folder_(std::move(folder)), reader_(reader), report_(report) {}

  // False if the statement is none of these lines.
  bool add(Statement statement);
  // Hands each set's nodes to `nodes`, which has not yet finished.
  void finish(std::string_view cluster_name, Nodes& nodes, ClusterConfig& config);

 private:
  using Line = std::vector<Entry>;

  CloudSettings read_provider(const Line& line);
  CloudNodeSet read_set(const Line& line, const CloudSettings& cloud, std::string_view cluster_name);
  CloudMount read_mount(const Line& line, const CloudSettings& cloud);
  void load_script(std::string& path, Place place);
  void complain(const Line& line, std::string_view cause);

  std::string folder_;
  Reader& reader_;
  Report& report_;
  std::vector<Line> providers_;
  std::vector<Line> sets_;
  std::vector<Line> mounts_;
};

// Whether the set's own keys say what CPUs its nodes have.
bool gives_cpus(const CloudNodeSet& set);
// Gives the set's nodes that shape, where its own keys are silent.
Result<> shape_nodes(ClusterConfig& config, const CloudNodeSet& set, const MachineShape& shape);

}  // namespace sluice::config
