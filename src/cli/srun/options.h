// srun's command line and variables, read into one component for each part of the step.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/sbcast/broadcast.h"
#include "cli/submit/option_reader.h"
#include "wire/step_spec.h"

namespace sluice::cli {

// Those that sbatch and salloc lack.
struct SrunOptions {
  std::optional<JobRef> job;
  IndexSet het_groups;
  bool exact = false;
  bool whole = false;
  bool overlap = false;
  bool external_launcher = false;
  bool interactive = false;
  std::optional<std::uint32_t> relative;
  bool multi_prog = false;
  bool preserve_env = false;
  std::string cpu_bind;
  std::string mpi;
  bool label = false;
  bool unbuffered = false;
  std::optional<int> terminal_fd;  // --pty
  std::optional<bool> kill_on_bad_exit;
  std::optional<Seconds> wait;
  bool wait_for_children = false;
  bool disable_status = false;
  bool quit_on_interrupt = false;
  std::vector<int> ignored_signals;
  std::string prolog;
  std::string epilog;
  std::string task_prolog;
  std::string task_epilog;
  std::optional<std::string> broadcast;
  LibraryChoice libraries;
};

struct SrunPart : Component<SrunOptions> {
  std::optional<std::uint32_t> het_offset;
};

struct SrunCommand {
  std::vector<SrunPart> parts;
  // The options of all parts together, for what concerns the whole step. The job is unset if srun must ask for one.
  Component<SrunOptions> whole;
  std::string submit_line;
};

OrExit<SrunCommand> read_srun_command(int argc, char** argv);

}  // namespace sluice::cli
