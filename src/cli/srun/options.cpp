#include "cli/srun/options.h"

#include <unistd.h>

#include <algorithm>

#include "base/process.h"
#include "base/signals.h"
#include "base/text.h"
#include "cli/srun/job_link.h"
#include "cli/submit/site_plugins.h"
#include "cli/submit/submission.h"
#include "model/job_environment.h"
#include "model/limits.h"
#include "mpi/types.h"
#include "steps/bind_options.h"

namespace sluice::cli {
namespace {

template <auto Member>
Verdict flag(SrunOptions& options, const OptionValue& value) {
  return read_flag(value, options.*Member);
}

template <auto Member>
Verdict text(SrunOptions& options, const OptionValue& value) {
  options.*Member = value.text;
  return {};
}

template <auto Member>
Verdict program(SrunOptions& options, const OptionValue& value) {
  options.*Member = iequals(value.text, "none") ? "" : value.text;
  return {};
}

template <auto Member>
Verdict count(SrunOptions& options, const OptionValue& value) {
  std::uint32_t number = 0;
  SLUICE_TRY(read_count(value, number, 0));
  options.*Member = number;
  return {};
}

Verdict job_id(SrunOptions& options, const OptionValue& value) {
  auto job = parse_one_job(value.text);
  if (!job || job->step) return refuse();
  options.job = std::move(*job);
  return {};
}

Verdict het_groups(SrunOptions& options, const OptionValue& value) {
  auto groups = IndexSet::parse(value.text, kMaxComponents - 1);
  if (!groups) return refuse();
  options.het_groups = std::move(*groups);
  return {};
}

Verdict cpu_bind(SrunOptions& options, const OptionValue& value) {
  if (value.text == "help") {
    return refuse(
        "--cpu-bind=[quiet|verbose,]TYPE, where TYPE is one of:\n"
        "  none                               all of the step's CPUs\n"
        "  threads, cores, sockets, ldoms     a task's CPUs, widened to that unit\n"
        "  rank, rank_ldom                    a CPU or NUMA domain for each task in turn\n"
        "  map_cpu:LIST, map_ldom:LIST        the numbers for a node's tasks, as 0,4*2\n"
        "  mask_cpu:LIST, mask_ldom:LIST      their hexadecimal masks, as 0x0f,0xf0*2",
        0);
  }
  if (const auto checked = steps::parse_cpu_bind(value.text); !checked) return refuse(describe(checked.error()), 1);
  options.cpu_bind = value.text;
  return {};
}

Verdict mpi_type(SrunOptions& options, const OptionValue& value) {
  if (value.text == "list") return refuse(std::string(mpi::type_listing()), 0);
  if (const auto checked = mpi::offers_servers(value.text); !checked) return refuse(describe(checked.error()), 1);
  options.mpi = value.text;
  return {};
}

Verdict terminal(SrunOptions& options, const OptionValue& value) {
  options.terminal_fd = value.present ? parse_number<int>(value.text) : STDIN_FILENO;
  return options.terminal_fd.value_or(-1) < 0 ? refuse() : Verdict();
}

Verdict kill_on_bad_exit(SrunOptions& options, const OptionValue& value) {
  return read_flag(value, options.kill_on_bad_exit.emplace());
}

Verdict ignored_signals(SrunOptions& options, const OptionValue& value) {
  for (const auto name : split(value.text)) {
    const auto signal = parse_signal(name);
    if (!signal || *signal == SIGKILL || *signal == SIGSTOP) return refuse();
    options.ignored_signals.push_back(*signal);
  }
  return {};
}

Verdict send_libraries(SrunOptions& options, const OptionValue& value) {
  return options.libraries.choose_sending(value);
}

Verdict excluded_libraries(SrunOptions& options, const OptionValue& value) {
  const auto read = options.libraries.exclude(value.text);
  return read ? Verdict() : refuse(describe(read.error()));
}

Verdict compression(SrunOptions& /*options*/, const OptionValue& value) {
  return is_compression(value.text) ? Verdict() : refuse();
}

Verdict unneeded(SrunOptions& /*options*/, const OptionValue& /*value*/) { return {}; }
Verdict unsupported(SrunOptions& /*options*/, const OptionValue& value) { return refuse_unsupported(value); }

using O = SrunOptions;
// clang-format off
constexpr OwnOption<SrunOptions> kSrunOptions[] = {
    {{"jobid", 0, "JOB", "SLURM_JOBID SLURM_JOB_ID", "run a step in this job"}, job_id},
    {{"het-group pack-group", 0, "OFFSETS", "", "components of a heterogeneous job to run in"}, het_groups},
    {{"exact", 0, "", "SLURM_EXACT", "take only the CPUs that the tasks need"}, flag<&O::exact>},
    {{"whole", 0, "", "SLURM_WHOLE", "take all of the job's CPUs on the step's nodes"}, flag<&O::whole>},
    {{"overlap", 0, "", "SLURM_OVERLAP", "share CPUs and memory with other steps"}, flag<&O::overlap>},
    {{"external-launcher", 0, "", "", "share all that the job has on the step's nodes"}, flag<&O::external_launcher>},
    {{"interactive", 0, "", "", ""}, flag<&O::interactive>},
    {{"relative", 'r', "NODE", "", "start at this node of the job, counted from 0"}, count<&O::relative>},
    {{"multi-prog", 0, "", "", "the command is a file with a program for each rank"}, flag<&O::multi_prog>},
    {{"preserve-env preserve-slurm-env", 'E', "", "", "leave SLURM_NTASKS and SLURM_NNODES as they are"},
     flag<&O::preserve_env>},
    {{"cpu-bind cpu_bind", 0, "TYPE", "SLURM_CPU_BIND", "bind tasks to CPUs; see --cpu-bind=help"}, cpu_bind},
    {{"mpi", 0, "TYPE", "SLURM_MPI_TYPE", "none turns PMI and PMIx off; see --mpi=list"}, mpi_type},

    {{"label", 'l', "", "SLURM_LABELIO", "start each line of output with its task's rank"}, flag<&O::label>},
    {{"unbuffered", 'u', "", "SLURM_UNBUFFEREDIO", "pass on output as it is written"}, flag<&O::unbuffered>},
    {{"pty", 0, "[FD]", "", "give task 0 a terminal"}, terminal},

    {{"kill-on-bad-exit", 'K', "[0|1]", "SLURM_KILL_BAD_EXIT", "end the step when a task fails"}, kill_on_bad_exit},
    {{"wait", 'W', "SECONDS", "SLURM_WAIT", "end the step this long after its first task"}, count<&O::wait>},
    {{"wait-for-children", 0, "", "", "a task ends only with its last descendant"}, flag<&O::wait_for_children>},
    {{"disable-status", 'X', "", "SLURM_DISABLE_STATUS", "pass each Ctrl-C to the tasks"}, flag<&O::disable_status>},
    {{"quit-on-interrupt", 0, "", "", "end the step at the first Ctrl-C"}, flag<&O::quit_on_interrupt>},
    {{"ignore-signals", 0, "SIGNALS", "", "signals that srun neither acts on nor passes on"}, ignored_signals},

    {{"prolog", 0, "PROGRAM", "SLURM_PROLOG", "run this here before the step"}, program<&O::prolog>},
    {{"epilog", 0, "PROGRAM", "SLURM_EPILOG", "run this here after the step"}, program<&O::epilog>},
    {{"task-prolog", 0, "PROGRAM", "SLURM_TASK_PROLOG", "run this before each task"}, program<&O::task_prolog>},
    {{"task-epilog", 0, "PROGRAM", "SLURM_TASK_EPILOG", "run this after each task"}, program<&O::task_epilog>},

    {{"bcast", 0, "[PATH]", "SLURM_BCAST", "copy the program to the nodes, and run the copy"}, text<&O::broadcast>},
    {{"send-libs", 0, "[yes|no]", "SLURM_SEND_LIBS", "with --bcast, copy its shared libraries too"}, send_libraries},
    {{"bcast-exclude", 0, "FOLDERS", "SLURM_BCAST_EXCLUDE", "libraries not to copy, or NONE"}, excluded_libraries},

    {{"compress", 0, "[lz4]", "SLURM_COMPRESS", "no effect: files travel as they are"}, compression},
    {{"msg-timeout", 0, "SECONDS", "", "no effect: srun waits out a daemon's restart"}, unneeded},
    {{"treewidth", 0, "SIZE", "", "no effect: the width of a launch's tree is fixed"}, unneeded},
    {{"threads", 'T', "COUNT", "SLURM_THREADS", "no effect: the job's nodes launch the tasks"}, unneeded},
    {{"slurmd-debug", 0, "LEVEL", "", "no effect: errors always reach the task's output"}, unneeded},

    {{"accel-bind", 0, "KINDS", "", ""}, unsupported},
    {{"async", 0, "", "", ""}, unsupported},
    {{"parsable", 0, "", "", ""}, unsupported},
    {{"no-allocate", 'Z', "", "", ""}, unsupported},
};
// clang-format on

// Options of the whole step, in which its parts cannot differ.
constexpr std::string_view kSharedFlags[] = {"input", "output", "error", "jobid", "mpi", "pty"};

std::unexpected<int> fatal(std::string message) { return report({std::move(message), 1, true}); }

// The flags that a job's own variables set.
bool describes_the_job(const GivenOption& option) {
  const auto flag = option.value.flag;
  return flag == "nodes" || flag == "distribution" || flag == "overcommit" || flag == "job-name" ||
         flag.starts_with("ntasks") || flag.starts_with("mem-per-") || flag == "mem" || flag.contains("-per-");
}

// A job's variables give its totals, of which a step gets all unless it asks for less. They also give what each task
// has, which holds unless the step has options of its own.
void drop_job_gres(std::vector<GivenOption>& variables, std::span<const GivenOption> typed) {
  const auto is_total = [](const GivenOption& option) {
    return option.value.flag == "gpus" || option.value.flag == "gpus-per-node" ||
           option.value.flag == "gpus-per-socket";
  };
  const auto is_per_task = [](const GivenOption& option) {
    return option.value.flag == "gpus-per-task" || option.value.flag == "tres-per-task" ||
           option.value.flag == "ntasks-per-gpu";
  };
  const bool has_own = std::ranges::any_of(typed, [&](const GivenOption& option) {
    return is_total(option) || is_per_task(option) || option.value.flag == "gres";
  });
  std::erase_if(variables, [&](const GivenOption& option) {
    return is_total(option) || option.value.flag == "mem-per-gpu" || (has_own && is_per_task(option));
  });
}

class CommandReader {
 public:
  CommandReader() : reader_(kSrun, own_syntax()), variables_(reader_.read_environment()) {
    // A job's SLURM_TRES_PER_TASK repeats its SLURM_CPUS_PER_TASK, and must not outweigh what the user has changed.
    std::ranges::stable_partition(variables_, [](const auto& option) { return option.value.flag == "tres-per-task"; });
  }

  OrExit<SrunCommand> read(int argc, char** argv) {
    SrunCommand command{.submit_line = submit_line(argc, argv)};
    auto words = reader_.read_command_line(argc, argv);
    if (!words) return std::unexpected(words.error());
    SLUICE_TRY(check_component_count(words->size()));
    SLUICE_TRY(settle(*words));
    SLUICE_TRY(apply(variables_, command.whole));
    for (const auto& component : *words) SLUICE_TRY(apply(component.options, command.whole));
    SLUICE_TRY(check_shared(*words));
    for (std::size_t at = words->size() - 1; at-- > 0;) {
      if ((*words)[at].operands.empty()) (*words)[at].operands = (*words)[at + 1].operands;
    }
    for (std::uint32_t at = 0; at < words->size(); ++at) SLUICE_TRY(add_parts(command, *words, at));
    return command;
  }

 private:
  static std::vector<const OptionSyntax*> own_syntax() {
    std::vector<const OptionSyntax*> syntax;
    for (const auto& row : kSrunOptions) syntax.push_back(&row.syntax);
    return syntax;
  }

  static OrExit<> apply(std::span<const GivenOption> options, Component<SrunOptions>& component) {
    return apply_options<SrunOptions>(options, kSrunOptions, component);
  }

  // Of the variables, what is left for the first component holds for all.
  OrExit<> settle(std::span<ComponentWords> words) {
    const auto variables = variables_;
    for (std::uint32_t at = 0; at < words.size(); ++at) {
      auto& options = words[at].options;
      options.insert(options.begin(), variables.begin(), variables.end());
      SLUICE_TRY(settle_options(reader_, options, at, words[at].operands));
      const auto rest = std::ranges::stable_partition(
          options, [](const auto& option) { return option.value.origin != Origin::Environment; });
      if (at == 0) variables_.assign(rest.begin(), rest.end());
      options.erase(rest.begin(), rest.end());
    }
    return finish_plugin_options();
  }

  static OrExit<> check_shared(std::span<const ComponentWords> words) {
    for (const auto flag : kSharedFlags) {
      const OptionValue* earlier = nullptr;
      for (const auto& component : words) {
        const auto given = std::ranges::find(component.options, flag, [](auto& each) { return each.value.flag; });
        if (given == component.options.end()) continue;
        if (earlier != nullptr && earlier->text != given->value.text) {
          return fatal(format("--{} must be the same for all components of a step", flag));
        }
        earlier = &given->value;
      }
    }
    return {};
  }

  std::vector<GivenOption> variables_for(const SrunCommand& command, std::optional<std::uint32_t> offset) const {
    auto variables = variables_;
    // Variables that describe one job are no defaults for another, nor for each of several parts.
    const bool other_job = command.whole.request.origin("jobid") == Origin::CommandLine && enclosing_job() != nullptr &&
                           command.whole.request.find("jobid")->text != enclosing_job();
    if (!command.whole.own.job || (!offset && !other_job)) return variables;
    std::erase_if(variables, describes_the_job);
    if (other_job) return variables;
    auto own = reader_.read_environment(format("_HET_GROUP_{}", *offset));
    std::ranges::copy_if(own, std::back_inserter(variables), describes_the_job);
    return variables;
  }

  OrExit<> add_parts(SrunCommand& command, std::span<const ComponentWords> words, std::uint32_t at) const {
    if (words[at].operands.empty() && !command.whole.request.test_only) return fatal("No command given to execute.");
    std::vector<std::optional<std::uint32_t>> offsets = {words.size() > 1 ? std::optional(at) : std::nullopt};
    SrunOptions chosen;
    for (const auto& option : words[at].options) {
      if (option.value.flag == "het-group") std::ignore = het_groups(chosen, option.value);
    }
    if (!chosen.het_groups.empty()) {
      if (!command.whole.own.job) return fatal("--het-group option invalid for job allocation request");
      offsets.clear();
      chosen.het_groups.for_each([&](std::uint32_t offset) { offsets.emplace_back(offset); });
    }
    for (const auto offset : offsets) {
      auto& part = command.parts.emplace_back();
      part.het_offset = offset;
      part.operands = words[at].operands;
      auto variables = variables_for(command, offset);
      if (command.whole.own.job) drop_job_gres(variables, words[at].options);
      SLUICE_TRY(apply(variables, part));
      SLUICE_TRY(apply(words[at].options, part));
    }
    return {};
  }

  OptionReader reader_;
  std::vector<GivenOption> variables_;
};

}  // namespace

OrExit<SrunCommand> read_srun_command(int argc, char** argv) { return CommandReader().read(argc, argv); }

}  // namespace sluice::cli
