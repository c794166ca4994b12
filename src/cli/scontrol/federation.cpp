#include "cli/command.h"
#include "cli/query/clusters.h"
#include "cli/scontrol/shell.h"
#include "model/federation_state.h"

namespace sluice::cli::scontrol {

int show_federation(Shell& shell, Words /*words*/) {
  const auto list = list_clusters(shell.client);
  if (!list) return shell.complain("slurm_load_federation error", list.error());
  if (list->federation.empty()) return 0;
  print(format("Federation: {}\n", list->federation));
  for (const auto& one : federation_in(*list)) {
    const bool is_self = one.relation == wire::Relation::Self;
    print(format("{:11} {}:{}:{} ID:{} FedState:{} Features:{}", is_self ? "Self:" : "Sibling:", one.name, one.address,
                 one.port, one.federation_index, state_name(one.federation_state), join(one.features)));
    print(is_self ? "\n" : format(" PersistConnSend/Recv:{0}/{0} Synced:{0}\n", one.is_up ? "Yes" : "No"));
  }
  return 0;
}

}  // namespace sluice::cli::scontrol
