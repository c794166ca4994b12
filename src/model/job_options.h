// The one table of job options. Flags, directives, environment variables, help, REST, Lua and `scontrol update` all
// come from it.
#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/job_spec.h"

namespace sluice {

// A set of the commands that submit jobs.
using Takers = std::uint8_t;
constexpr Takers kSbatch = 1;
constexpr Takers kSalloc = 2;
constexpr Takers kSrun = 4;
constexpr Takers kAllTakers = kSbatch | kSalloc | kSrun;

struct OptionSyntax {
  std::string_view name;      // The long flag. Other spellings follow after blanks: "ntasks tasks".
  char letter = 0;            // The short flag, if any.
  std::string_view argument;  // Its name in help. Empty if there is none, in brackets if it is optional.
  // Separated by blanks; of several that are set, the last wins. sbatch reads those that start with SBATCH_, salloc
  // SALLOC_, and srun the rest. All three read one that is marked with a leading "*".
  std::string_view variables;
  std::string_view help;  // Empty: left out of --help.
  Takers takers = kAllTakers;

  constexpr std::string_view flag() const { return name.substr(0, name.find(' ')); }
};

// "--hold", "--time=TIME" or "--nice[=AMOUNT]"
std::string long_form(const OptionSyntax& option);

// By rising precedence.
enum class Origin : std::uint8_t { Directive, Environment, CommandLine };

struct OptionValue {
  std::string_view flag;
  std::string text;
  bool present = true;  // False for a flag without an argument, and for an optional argument that was left out.
  Origin origin = Origin::CommandLine;
  Instant now = 0;  // What a relative time is counted from.
};

struct Refusal {
  std::string message;  // Empty: "Invalid --FLAG specification". It may have several lines.
  int status = 255;     // 0 for an answer to a value such as "help", which goes to standard output.
  bool fatal = false;   // Slurm labels some of its messages "fatal" instead of "error".
};
using Verdict = std::expected<void, Refusal>;

inline std::unexpected<Refusal> refuse(std::string message = {}, int status = 255) {
  return std::unexpected(Refusal{std::move(message), status});
}
// For an option that would change what a job gets and is not implemented.
std::unexpected<Refusal> refuse_unsupported(const OptionValue& value);
// A number of at least `least`, or Slurm's "Invalid numeric value".
Verdict read_count(const OptionValue& value, std::uint32_t& count, std::uint32_t least = 1);
// A flag is on when it is given. A variable or an update may also turn it off, with "0" or "no".
Verdict read_flag(const OptionValue& value, bool& flag);

enum class Hint : std::uint8_t { None, ComputeBound, MemoryBound, Multithread, NoMultithread };

// One component of a submission as its options describe it: the job, and what the command itself is to do.
struct JobRequest {
  JobSpec spec;
  Hint hint = Hint::None;
  std::string node_file;
  std::string exports;  // --export, as typed.
  std::string export_file;
  std::optional<std::string> propagate;
  bool get_user_env = false;
  std::string user;  // --uid and --gid, as typed.
  std::string group;
  std::string memory_binding;  // --mem-bind, already checked.
  std::string accounting_frequency;
  std::optional<std::string> wrap;
  Seconds immediate = 0;  // -I: how long to wait for the allocation.
  bool test_only = false;
  bool wait = false;
  bool parsable = false;
  bool ignore_pbs = false;
  bool quiet = false;
  std::uint32_t verbosity = 0;
  std::vector<OptionValue> given;  // In the order applied.

  // The value in force of an option, named by its long flag, and where it came from. Null or unset if not given.
  const OptionValue* find(std::string_view flag) const;
  std::optional<Origin> origin(std::string_view flag) const;
};

// How `scontrol update` reaches an option.
struct UpdateKey {
  std::string_view name;  // Other spellings follow after blanks. Empty: it cannot be updated.
  bool pending_only = true;
  bool admin_only = false;
};

// Whether the later components of a heterogeneous job keep an option's value.
enum class Reach : std::uint8_t { Component, Onward };

// The member of a REST job description that sets an option by itself. api/job_description.cpp has the other members.
struct RestField {
  // Number is {set, infinite, number}, and Moment such a number of seconds since 1970. Words is a list.
  enum class Form : std::uint8_t { Text, Integer, Boolean, Number, Moment, Words };

  std::string_view name;
  Form form = Form::Text;
};

// The field of job_submit.lua's job_desc that is an option's member as it stands. lua/job_fields.cpp has the others.
struct LuaField {
  enum class Form : std::uint8_t {
    Plain,
    Short,  // NO_VAL16 while unset, and not NO_VAL.
    Minutes,
    Moment,
    Tres,  // A list whose entries start with "gres/".
  };

  std::string_view name;  // Other spellings follow after blanks.
  std::variant<std::string JobSpec::*, std::string Resources::*, std::uint32_t Resources::*, Seconds JobSpec::*,
               bool JobSpec::*, bool Resources::*, std::optional<bool> JobSpec::*,
               std::optional<std::uint32_t> Resources::*, std::optional<Megabytes> Resources::*>
      member;
  Form form = Form::Plain;
};

struct JobOption {
  OptionSyntax syntax;  // Without a name, only an update can set it.
  Verdict (*set)(JobRequest&, const OptionValue&) = nullptr;
  UpdateKey update;
  Reach reach = Reach::Component;
  RestField rest;
  LuaField lua;
};

std::span<const JobOption> job_options();

// Runs the row's setter, and notes the value in `given`.
Verdict apply_job_option(JobRequest& request, const JobOption& option, const OptionValue& value);

// Gives a component of a heterogeneous job the options of the one before that reach onward, unless it has its own.
Verdict inherit_job_options(JobRequest& request, const JobRequest& previous);

// Slurm's rules between options, once all are applied: those of memory, of --hint and -B, and of the counts of nodes
// and tasks. They are for a new job; a step has rules of its own. Returns the warnings to print.
std::expected<std::vector<std::string>, Refusal> reconcile_job_options(JobRequest& request);

}  // namespace sluice
