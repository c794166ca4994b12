// The SPANK plugins of this process. Their interface has no room for more than one stack, and none is ever unloaded.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/job_environment.h"
#include "model/plugins.h"
#include "spank/plugstack.h"

namespace sluice::spank {

// A job has each variable of its control environment under this prefix, and so hands it on to its steps.
constexpr std::string_view kJobPrefix = "SLURM_SPANK_";
constexpr std::string_view kPrologPrefix = "SPANK_";
// The value of an option that was given without one.
constexpr std::string_view kNoArgument = "(null)";

enum class Context : std::uint8_t { Local, Remote, Allocator, Slurmd, JobScript };

enum class Hook : std::uint8_t {
  Init,
  InitPostOpt,
  LocalUserInit,
  UserInit,
  TaskInitPrivileged,
  TaskInit,
  TaskPostFork,
  TaskExit,
  Exit,
  JobProlog,
  JobEpilog,
  SlurmdExit,
};
bool is_hook(std::string_view symbol);

struct Task {
  std::uint32_t rank = 0;
  pid_t pid = 0;
  int status = 0;
};

// What a step has on this node.
struct PlaceFacts {
  std::uint32_t node_index = 0;
  std::uint32_t cpus = 0;
  std::uint32_t cpus_per_task = 0;
  std::string job_cores;
  std::string step_cores;
  Megabytes job_memory = 0;
  Megabytes step_memory = 0;
  std::vector<gid_t> groups;
  std::vector<Task> tasks;
};

struct JobFacts {
  JobId id = 0;
  UserId uid = 0;
  GroupId gid = 0;
  JobId array_id = 0;
  std::uint32_t array_task = kUnlimited - 1;
  std::uint32_t restarts = 0;
  std::optional<StepId> step;  // The next three are known with it.
  std::uint32_t nodes = 0;
  std::uint32_t tasks = 0;
  std::vector<std::string> command;
  std::optional<PlaceFacts> place;
};

struct Plugin {
  PluginLine line;
  std::string name;
  void* library = nullptr;
  std::vector<char*> arguments;
};

struct Option {
  std::string name;
  std::string argument;  // In help.
  std::string help;
  int takes = 0;  // As getopt_long's has_arg.
  int value = 0;
  int (*callback)(int value, const char* argument, int remote) = nullptr;
  std::string plugin;
  std::string variable;  // Of the control environment.
};

struct Failure {
  std::string message;
  bool blames_job = false;  // slurm_spank_init_failure_mode
};

class Stack {
 public:
  // Lines go to standard error, after `speaker` and ": ".
  static Result<Stack*> load(const HostPlugins& site, Context context, std::string speaker);
  static Stack* loaded();

  // Each plugin in turn, until a required one fails. One that crashes or runs out of time says so, and ends the
  // process.
  std::optional<Failure> call(Hook hook);
  bool has(Hook hook) const;

  // Notes the option in `control`, and lets its plugin judge it.
  Result<> give(const Option& option, const std::optional<std::string>& argument);
  // The same for each option that `control` has already.
  Result<> give_noted();
  // Takes `control` from those of `all` that start with `prefix`.
  void inherit_control(const Variables& all, std::string_view prefix);
  // The first plugin with a name keeps it.
  void add_option(const Plugin& plugin, Option option);
  void say(std::string_view line) const;

  Context context = Context::Local;
  std::deque<Option> options;
  std::optional<JobFacts> job;
  std::optional<std::size_t> task;  // Into the place's tasks, during a hook about one.
  std::optional<Hook> hook;         // That runs now.
  Variables variables;              // The job's, in Context::Remote.
  Variables control;
  std::vector<std::string> command_prefix;
  int verbosity = 0;  // Lines of slurm_info need 0, of slurm_verbose 1, and so on.

 private:
  Result<> add(const PluginLine& line, std::string_view folders);

  std::string speaker_;
  Seconds timeout_ = 0;
  std::deque<Plugin> plugins_;
};

std::string option_variable(const Plugin& plugin, std::string_view option);
std::optional<std::string_view> find_variable(const Variables& variables, std::string_view name);

}  // namespace sluice::spank
