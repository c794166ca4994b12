// Starts one process as a job's user. The child shares the supervisor's memory until it executes its program, which
// saves a fork; unlike with vfork the supervisor goes on meanwhile, so a path that hangs cannot hold it up.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/job_environment.h"
#include "supervisor/fence.h"
#include "wire/attendant.h"
#include "wire/supervisor.h"

namespace sluice::supervisor {

struct StreamFile {
  std::string path;
  int flags = 0;             // With O_CREAT, missing folders are made too.
  std::vector<int> streams;  // The descriptors that it becomes; with none it is only opened.
};

struct Limit {
  int resource = 0;
  rlimit value{};
};

struct ProcessPlan {
  std::array<int, 3> streams{-1, -1, -1};  // The supervisor's descriptors; -1 is /dev/null.
  int kept_descriptor = -1;                // Inherited under its own number.
  bool terminal = false;                   // Standard input becomes its controlling terminal.
  std::uint32_t umask = 0;
  std::string work_dir;  // Empty: the root.
  std::vector<StreamFile> files;
  std::vector<Limit> limits;
  std::vector<std::uint32_t> cpus;
  std::vector<std::uint32_t> memory_nodes;
  bool memory_preferred = false;
  std::string greeting;               // For its standard error.
  std::vector<std::string> programs;  // Tried in turn. With none, it exits once it has done the above.
  std::vector<std::string> arguments;
  std::shared_ptr<const Variables> shared_variables;
  Variables variables;  // These win. SLURM_TASK_PID is added.
};

// Where to look for a command: on the PATH of `variables`, and then in the working folder.
std::vector<std::string> program_candidates(const std::string& command, const Variables& variables);

// Call it once, before any fork. It raises the limit on open files.
void learn_own_limits();
// The submitter's soft limits that the site passes on, as far as the hard limits here, or those of a PAM session,
// allow.
std::vector<Limit> propagated_limits(const std::vector<ResourceLimit>& submitted, const NodeSettings& settings,
                                     std::span<const wire::SessionLimit> session = {});

// Gives up privilege for good. A negated error number, or 0.
long become_user(const wire::Identity& user);

// For a process that was forked in full, and so may run any code on its way to its program.
class Interlude {
 public:
  virtual ~Interlude() = default;
  // It must close the supervisor's descriptors.
  virtual void while_privileged(const ProcessPlan& plan) = 0;
  virtual void before_program(ProcessPlan& plan) = 0;
};

inline const Fence kNoFence;

// It must last, like `user` and `fence`, until the process has been reaped.
class Process {
 public:
  Process(ProcessPlan plan, const wire::Identity& user, const Fence& fence = kNoFence);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  Result<pid_t> start();
  // In place of start(): the first before a fork, and the second in a descendant that is to become the process.
  Result<> share_memory();
  [[noreturn]] void run_here(Interlude& interlude);
  // Once it has ended: the path and error that kept it from its program, if any. A program that cannot be executed
  // is not among these: the process says so on its standard error, and exits with the error's number.
  std::string setup_failure() const;

 private:
  struct Setback {
    const char* what;
    const char* path;
    long error;
  };
  static constexpr std::size_t kStackBytes = 32 << 10;
  struct alignas(16) ChildMemory {
    Setback setback;
    alignas(16) std::array<char, kStackBytes> stack;
  };

  void point_at_plan();
  long spawn();
  static int enter(void* process);
  void check(long result, const char* what, const char* path = "");
  void take_descriptors();
  void bind();
  void open_file(StreamFile& file);
  [[noreturn]] void execute();

  ProcessPlan plan_;
  const wire::Identity& user_;
  const Fence& fence_;
  bool joins_groups_;  // By itself. One that runs no program stays outside, where it cannot run out of memory.
  pid_t parent_;
  std::vector<const char*> arguments_;
  std::vector<const char*> variables_;
  std::array<char, 32> pid_variable_{"SLURM_TASK_PID="};
  std::vector<unsigned long> cpu_mask_;
  std::vector<unsigned long> memory_mask_;
  std::shared_ptr<ChildMemory> memory_;
  Interlude* interlude_ = nullptr;
};

}  // namespace sluice::supervisor
