// These verbs need TLS, the store or the core, so the sluiced beside this program carries them out.
#include <unistd.h>

#include <array>
#include <climits>
#include <vector>

#include "base/file.h"
#include "cli/command.h"

namespace sluice::cli {
namespace {

int run_in_sluiced(int argc, char** argv) {
  std::array<char, PATH_MAX> self{};
  const bool located = ::readlink("/proc/self/exe", self.data(), self.size() - 1) > 0;
  auto program = located ? resolve_path(folder_of(self.data()), "sluiced") : "/proc/self/exe";
  std::vector<char*> words{program.data()};
  words.insert(words.end(), argv, argv + argc + 1);
  if (located) ::execv(program.c_str(), words.data());
  print_error(describe(fail_errno(program).error()));
  return 1;
}

const Command kUp{"up", run_in_sluiced, "start a cluster on this host"};
const Command kDown{"down", run_in_sluiced, "stop this host's daemons; the cluster keeps its queue and history"};
const Command kJoin{"join", run_in_sluiced, "make this host a node or login host of a cluster"};
const Command kBackup{"backup", run_in_sluiced, "copy the queue, accounts and history to a file while jobs run"};
const Command kRestore{"restore", run_in_sluiced, "replace the queue, accounts and history with a backup"};
const Command kImport{"import", run_in_sluiced, "add a Slurm site's accounts, QOS and job history"};
const Command kMigrate{"migrate", run_in_sluiced, "bring a running Slurm cluster over, with its pending jobs"};
const Command kMoveStore{"move-store", run_in_sluiced,
                         "move the queue, accounts and history from SQLite to PostgreSQL"};
const Command kSetup{"setup", run_in_sluiced, "prepare this host for its roles: folders, keys, units"};
const Command kFacts{"facts", run_in_sluiced, "print this host's release, roles and hardware"};
const Command kDoctor{"doctor", run_in_sluiced, "look for the usual causes of a sick cluster"};
const Command kSimulate{"simulate", run_in_sluiced, "replay a log of jobs through the scheduler, to try a policy"};

}  // namespace
}  // namespace sluice::cli
