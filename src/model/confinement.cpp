#include "model/confinement.h"

#include <algorithm>
#include <set>

namespace sluice {

NodeConfinement confinement_of(const ClusterConfig& config, const NodeConfig& node) {
  const ConfinementConfig defaults;
  const ConfinementConfig& site = config.confinement ? *config.confinement : defaults;
  NodeConfinement own{site.tasks, site.cgroups, site.namespaces, site.oci};
  for (const NodeNamespaces& some : site.node_namespaces) {
    if (std::ranges::binary_search(some.nodes, node.name)) own.namespaces = some.settings;
  }
  std::set<std::string> files;
  for (const Gres& gres : config.gres_layouts[node.gres_layout]) files.insert(gres.files.begin(), gres.files.end());
  own.device_files.assign(files.begin(), files.end());
  return own;
}

}  // namespace sluice
