#include "base/text.h"
#include "cli/command.h"
#include "cli/scontrol/shell.h"

namespace sluice::cli::scontrol {

int show_topology(Shell& shell, Words words) {
  wire::ShowTopology request;
  for (const auto& word : words) {
    const auto [key, value] = split_once(word, '=');
    if (!value) {
      request.topology = word;
    } else if (iequals(key, "node")) {
      request.node = *value;
    } else if (iequals(key, "unit") || iequals(key, "switch") || iequals(key, "block")) {
      request.unit = *value;
    } else {
      return shell.complain(format("Invalid input: {}", printable(word)));
    }
  }
  const auto reply = shell.client.ask<wire::TopologyUnits>(request);
  if (!reply) return shell.complain("slurm_load_topo error", reply.error());
  if (reply->all.empty()) print("No topology information available\n");
  for (const auto& unit : reply->all) {
    if (unit.block_size != 0) {
      print(format("BlockName={} BlockIndex={} Nodes={} BlockSize={}\n", unit.name, unit.index, unit.nodes,
                   unit.block_size));
    } else {
      print(format("SwitchName={} Level={} LinkSpeed={} Nodes={}{}{}\n", unit.name, unit.level, unit.link_speed,
                   unit.nodes, unit.switches.empty() ? "" : " Switches=", unit.switches));
    }
  }
  return 0;
}

}  // namespace sluice::cli::scontrol
