// The keys of slurm.conf that describe the cluster as a whole.
#pragma once

#include <vector>

#include "config/cluster_keys.h"

namespace sluice::config {

class Settings {
 public:
  explicit Settings(Report& report) : report_(report), given_(cluster_keys().size()) {}

  // False if there is no such key. A later entry replaces an earlier one.
  bool add(const Entry& entry);
  // Stores every key's value or default, and fills ClusterConfig::shown. The nodes must be there already.
  void finish(ClusterConfig& config);

 private:
  const Entry* find(std::string_view key) const;
  void check_combinations(const ClusterConfig& config);
  void check_select_parameters(const ClusterConfig& config);

  Report& report_;
  std::vector<std::vector<Entry>> given_;  // By position in cluster_keys().
};

}  // namespace sluice::config
