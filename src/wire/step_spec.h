// What an srun asks of a job, and what the job's batch node makes of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/job.h"

namespace sluice::wire {

enum class StepKind : std::uint8_t {
  Tasks,
  Interactive,  // salloc's shell: kInteractiveStep, which holds nothing.
  // Runs the `sluice` beside the supervisor's program, for sbcast. It holds nothing, uses up no step id, is in no
  // listing or report, and its end does not end a JobKind::Srun job.
  Helper,
};

enum class StepSharing : std::uint8_t {
  Default,
  Overlap,           // Neither waits for other steps nor keeps them waiting.
  ExternalLauncher,  // The same, with all that the job has on its nodes.
};

enum class Route : std::uint8_t {
  Srun,
  Nowhere,
  File,  // On the task's node.
};

struct StreamSpec {
  Route route = Route::Srun;
  std::string pattern;                     // With Route::Srun, a file that srun opens.
  std::optional<std::uint32_t> only_rank;  // The other tasks get Route::Nowhere.
};

struct TerminalSize {
  std::uint16_t rows = 0;
  std::uint16_t columns = 0;
};

// A line of a --multi-prog file.
struct RankProgram {
  IndexSet ranks;  // Empty: every rank that no other line has.
  std::vector<std::string> words;
};

// The request for one component of a job.
struct PartSpec {
  std::optional<std::uint32_t> het_offset;  // Unset: the component that OpenJob named.
  Resources resources;
  bool exact = false;
  bool whole = false;
  StepSharing sharing = StepSharing::Default;
  std::optional<std::uint32_t> relative;
  std::vector<std::string> command;  // With `programs`, the arguments to add to each.
  std::vector<RankProgram> programs;
  std::string program_file;
  std::string work_dir;
  std::vector<std::string> variables;  // NAME=value, after --export.
  std::string cpu_bind;                // As typed, already checked.
  std::string memory_bind;
  std::string hint;
  std::string task_prolog;  // Run as the user before each task; its output may export, unset and print.
  std::string task_epilog;
  bool preserve_env = false;
  bool tasks_inherited = false;  // resources.tasks came from the job's variables, and not from an option.
  bool nodes_inherited = false;
  bool memory_inherited = false;
  std::string gres_binding;   // As in JobSpec.
  std::string cpu_frequency;  // These three as in JobSpec. Empty: the job's.
  std::string gpu_frequency;
  std::string profile;
  std::string container;  // These three as in JobSpec.
  std::string container_id;
  std::string container_type;
};

struct StepSpec {
  StepKind kind = StepKind::Tasks;
  std::vector<PartSpec> parts;  // More than one: a heterogeneous step.
  std::string name;
  Seconds time_limit = 0;
  StreamSpec input;
  StreamSpec output;
  StreamSpec error;
  bool append = false;  // To files on the nodes; also if NodeSettings::append_output and not `truncate`.
  bool truncate = false;
  bool label = false;       // srun labels what it gets; files on the nodes go through steps::LineLabeller.
  bool unbuffered = false;  // Standard output is a raw pseudo-terminal, so that libc does not hold it back.
  std::optional<TerminalSize> terminal;  // --pty: rank 0 has all three streams on its controlling terminal.
  std::string mpi;
  bool no_kill = false;  // The step goes on when one of its nodes fails.
  std::uint32_t umask = 0;
  std::vector<ResourceLimit> limits;
  std::string submit_line;
  std::string srun_host;
  std::string srun_address;
  std::uint32_t srun_pid = 0;
  bool wait_for_children = false;  // A task has ended only once its descendants have.
  bool kill_on_out_of_memory = false;
  std::int32_t srun_priority = 0;
  bool outlast_out_of_memory = false;  // --oom-kill-step=0
};

// The part of a step that one supervisor runs. Two components may have a place each on the same node.
struct StepPlace {
  std::string node;
  std::uint32_t part = 0;
  IndexSet ranks;
  std::uint32_t cpus = 0;
  IndexSet cpu_ids;      // As in NodeShare.
  Megabytes memory = 0;  // Its limit.
  bool holds_cpus = false;
  bool holds_memory = false;
  std::vector<Gres> gres;
  bool holds_gres = false;
  std::string switches;  // These two as in NodeShare.
  bool in_block = false;
};

struct PartLayout {
  AttemptId attempt;
  JobId job = 0;
  std::uint32_t het_offset = 0;
  std::string node_list;
  std::uint32_t first_rank = 0;
  std::uint32_t tasks = 0;
  std::uint32_t cpus_per_task = 0;
  std::string distribution;  // As scontrol shows it.
};

// Messages name a place by its index here.
struct StepLayout {
  StepId id = 0;
  std::uint32_t tasks = 0;
  std::vector<PartLayout> parts;  // As StepSpec::parts.
  std::vector<StepPlace> places;
  // The files that srun opens, with their patterns replaced.
  std::string input_path;
  std::string output_path;
  std::string error_path;
  bool append = false;
};

// All that a supervisor needs, the same for each.
struct StepLaunch {
  StepSpec spec;  // Each part's variables now describe the job and the step.
  StepLayout layout;
};

}  // namespace sluice::wire
