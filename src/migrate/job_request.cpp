#include "migrate/job_request.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/file.h"
#include "base/text.h"
#include "model/job_options.h"
#include "model/resource_limits.h"

namespace sluice::migrate {
namespace {

struct Counterpart {
  std::string_view field;
  std::string_view flag;
};

constexpr Counterpart kListed[] = {{"Name", "job-name"},       {"Account", "account"}, {"QOS", "qos"},
                                   {"Partition", "partition"}, {"Comment", "comment"}, {"Nice", "nice"},
                                   {"WorkDir", "chdir"},       {"STDIN", "input"},     {"Reservation", "reservation"}};
constexpr Counterpart kShown[] = {{"TimeLimit", "time"},
                                  {"TimeMin", "time-min"},
                                  {"ReqNodeList", "nodelist"},
                                  {"ExcNodeList", "exclude"},
                                  {"Features", "constraint"},
                                  {"Prefer", "prefer"},
                                  {"BatchFeatures", "batch"},
                                  {"Licenses", "licenses"},
                                  {"Network", "network"},
                                  {"Socks/Node", "sockets-per-node"},
                                  {"CoreSpec", "core-spec"},
                                  {"ThreadSpec", "thread-spec"},
                                  {"Switches", "switches"},
                                  {"KillOInInvalidDependent", "kill-on-invalid-dep"},
                                  {"MailUser", "mail-user"},
                                  {"MailType", "mail-type"},
                                  {"NtasksPerTRES", "ntasks-per-gpu"},
                                  {"MCS_label", "mcs-label"},
                                  {"Container", "container"}};
// Slurm shows none of these in a form that could be asked for, so they come from the script and the command line.
// None may read a file, as --bbf does: root would read it for the job's owner.
constexpr std::string_view kUnshown[] = {"signal",     "open-mode",      "distribution",  "overcommit", "no-kill",
                                         "spread-job", "use-min-nodes",  "gpu-bind",      "tres-bind",  "gres-flags",
                                         "cpu-freq",   "gpu-freq",       "profile",       "segment",    "context",
                                         "resv-ports", "wait-all-nodes", "oom-kill-step", "delay-boot"};
constexpr std::string_view kFreeText[] = {
    "JobId=", "Command=", "WorkDir=", "Comment=", "AdminComment=", "SystemComment=",
    "Extra=", "StdErr=",  "StdIn=",   "StdOut=",  "SubmitLine="};

Fields read_shown(std::string_view text) {
  std::string plain;
  for (const auto line : split(text, "\n")) {
    const auto starts = [&](auto start) { return trim(line).starts_with(start); };
    if (line.starts_with("   ") && std::ranges::none_of(kFreeText, starts)) plain += line;
  }
  return read_words(plain);
}

std::optional<std::string_view> variable(const Environment& environment, std::string_view name) {
  for (const auto& entry : environment.variables) {
    if (const auto [key, value] = split_once(entry, '='); key == name) return value;
  }
  return std::nullopt;
}

std::uint32_t count_in(std::string_view text) { return parse_number<std::uint32_t>(text).value_or(0); }

// From "1.50G"
std::string megabytes(std::string_view size) {
  constexpr std::string_view kUnits = "MGTP";
  const auto unit = size.empty() ? std::string_view::npos : kUnits.find(size.back());
  if (unit == std::string_view::npos) return std::string(size);
  const auto number = parse_number<double>(size.substr(0, size.size() - 1));
  return number ? std::to_string(std::llround(std::ldexp(*number, 10 * static_cast<int>(unit)))) : std::string(size);
}

// From "gres:gpu:a100:2,gres/shard=1", without `prefix` after the "gres".
std::string without_prefix(std::string_view list, std::string_view prefix = "") {
  std::vector<std::string> entries;
  for (auto entry : split_copy(list)) {
    std::ranges::replace(entry, '=', ':');
    if (entry.starts_with("gres:") || entry.starts_with("gres/")) entry.erase(0, 5);
    entries.push_back(entry.starts_with(prefix) ? entry.substr(prefix.size()) : entry);
  }
  return join(entries);
}

class Rebuilder {
 public:
  Rebuilder(const ShownJob& job, Instant now, std::vector<std::string>& doubts)
      : job_(job), shown_(read_shown(job.text)), now_(now), doubts_(doubts) {}

  Result<JobSpec> run() {
    if (!shown_.contains("NumNodes")) return fail("Slurm no longer shows it");
    set_command();
    set_unshown();
    for (const auto& [field, flag] : kListed) set(flag, listed(field));
    for (const auto& [field, flag] : kShown) {
      if (shown(field) != "Partition_Limit" && shown(field) != "NONE") set(flag, shown(field));
    }
    set_shape();
    set_memory_and_devices();
    set_files();
    set_flags();
    SLUICE_TRY(outcome_);
    if (const auto reconciled = reconcile_job_options(request_); !reconciled) return fail(reconciled.error().message);
    auto& spec = request_.spec;
    spec.submit_line = job_.submit_line;
    spec.submit_dir = variable(job_.environment, "SLURM_SUBMIT_DIR").value_or(spec.work_dir);
    spec.submit_host = variable(job_.environment, "SLURM_SUBMIT_HOST").value_or("");
    spec.hold = true;
    return std::move(spec);
  }

 private:
  std::string_view listed(std::string_view field) const { return value_of(job_.listed, field); }
  std::string_view shown(std::string_view field) const { return value_of(shown_, field); }

  static const JobOption& option_named(std::string_view flag) {
    return *std::ranges::find(job_options(), flag, [](const auto& option) { return option.syntax.flag(); });
  }

  void apply(std::string_view flag, std::optional<std::string_view> text = std::nullopt) {
    const OptionValue value{flag, std::string(text.value_or("")), text.has_value(), Origin::CommandLine, now_};
    const auto verdict = apply_job_option(request_, option_named(flag), value);
    if (verdict || !outcome_) return;
    const auto& cause = verdict.error().message;
    outcome_ = fail(format("--{}={}: {}", flag, printable(value.text), cause.empty() ? "not understood" : cause));
  }
  void set(std::string_view flag, std::string_view text) {
    if (!text.empty()) apply(flag, text);
  }
  void set_count(std::string_view flag, std::string_view text) {
    if (count_in(text) != 0) apply(flag, text);
  }

  // Slurm shows the script's path and its arguments with only blanks between them.
  void set_command() {
    const auto command = listed("Command");
    auto end = command.find(' ');
    while (end != std::string_view::npos && ::access(std::string(command.substr(0, end)).c_str(), F_OK) != 0)
      end = command.find(' ', end + 1);
    if (end == std::string_view::npos && ::access(std::string(command).c_str(), F_OK) != 0) end = command.find(' ');
    auto& spec = request_.spec;
    spec.command = command.substr(0, end);
    arguments_ = command.substr(spec.command.size());
    spec.arguments = split_copy(arguments_, " ");
    if (spec.arguments.size() > 1)
      doubts_.push_back(
          format("Slurm does not show how its arguments were quoted, so they are now {} words", spec.arguments.size()));
  }

  void scan(const std::vector<std::string_view>& words) {
    for (std::size_t at = 0; at < words.size(); ++at) {
      for (const auto flag : kUnshown) {
        const auto& syntax = option_named(flag).syntax;
        const bool needs_value = !syntax.argument.empty() && !syntax.argument.starts_with('[');
        auto [name, value] = split_once(words[at], '=');
        if (syntax.letter != 0 && words[at].starts_with(std::string{'-', syntax.letter})) {
          value = words[at].size() > 2 ? std::optional(words[at].substr(2)) : std::nullopt;
        } else if (name != format("--{}", flag)) {
          continue;
        }
        if (needs_value && !value && at + 1 < words.size()) value = words[++at];
        if (value && value->size() > 1 && (value->front() == '"' || value->front() == '\''))
          value = value->substr(1, value->size() - 2);
        apply(flag, value);
        break;
      }
    }
  }

  void set_unshown() {
    const auto component = count_in(listed("HetJobOffset"));
    std::uint32_t reached = 0;
    for (const auto line : split(job_.script, "\n")) {
      if (!trim(line).empty() && !trim(line).starts_with('#')) break;
      if (!line.starts_with("#SBATCH")) continue;
      const auto words = split(split_once(line.substr(7), '#').before, " \t");
      if (words.size() == 1 && (words[0] == "hetjob" || words[0] == "packjob")) ++reached;
      if (reached == component) scan(words);
    }
    for (const auto flag : kUnshown) {
      for (const auto name : split(option_named(flag).syntax.variables, " ")) {
        if (const auto value = variable(job_.environment, name); value && name.starts_with("SBATCH_"))
          apply(flag, value);
      }
    }
    std::string line(job_.submit_line);
    if (line.ends_with(arguments_)) line.resize(line.size() - arguments_.size());
    if (const auto wrap = line.find("--wrap"); wrap != std::string::npos) {
      const auto wrapped = trim(job_.script.substr(std::min(job_.script.find("\n\n"), job_.script.size())));
      const auto at = line.find(wrapped, wrap);
      line.erase(wrap, at == std::string::npos ? at : at + wrapped.size() - wrap);
    }
    if (const auto parts = cut_at(line, " : "); component < parts.size()) scan(split(parts[component], " "));
  }

  // Slurm fills in what was not asked for, which must not become a demand.
  void set_shape() {
    const auto asked = shown(shown_.contains("ReqTRES") ? "ReqTRES" : "TRES");
    auto [least, most] = split_once(shown("NumNodes"), '-');
    for (const auto entry : split(asked)) {
      if (entry.starts_with("node=") && count_in(entry.substr(5)) != 0) least = entry.substr(5);
    }
    if (most) set("nodes", format("{}-{}", least, *most));
    auto tasks_per = split(shown("NtasksPerN:B:S:C"), ":");
    auto shape = split(shown("ReqB:S:C:T"), ":");
    tasks_per.resize(4);
    shape.resize(4);
    set_count("ntasks-per-node", tasks_per[0]);
    set_count("ntasks-per-socket", tasks_per[2]);
    set_count("ntasks-per-core", tasks_per[3]);
    set_count("cores-per-socket", shape[2]);
    set_count("threads-per-core", shape[3]);
    const auto on_node = std::max(count_in(tasks_per[0]), 1U);
    const auto implied = on_node * (most ? count_in(least) : 1);
    if (variable(job_.environment, "SLURM_NTASKS") || count_in(shown("NumTasks")) != implied)
      set_count("ntasks", shown("NumTasks"));
    const auto per_task = std::max(count_in(shown("CPUs/Task")), 1U);
    if (per_task > 1) set("cpus-per-task", shown("CPUs/Task"));
    if (count_in(shown("MinCPUsNode")) > per_task * on_node) set("mincpus", shown("MinCPUsNode"));
  }

  void set_memory_and_devices() {
    const auto number_of = [&](std::string_view field) { return without_prefix(shown(field), "gpu:"); };
    set("mem-per-gpu", number_of("MemPerTres"));
    if (shown("MemPerTres").empty()) {
      set("mem", megabytes(shown("MinMemoryNode")));
      set("mem-per-cpu", megabytes(shown("MinMemoryCPU")));
    }
    set_count("tmp", megabytes(shown("MinTmpDiskNode")));
    set("cpus-per-gpu", number_of("CpusPerTres"));
    set("gres", without_prefix(shown("TresPerNode")));
    set("gpus", number_of("TresPerJob"));
    set("gpus-per-socket", number_of("TresPerSocket"));
    std::vector<std::string> per_task;
    for (const auto entry : split(shown("TresPerTask"))) {
      if (entry.starts_with("cpu")) continue;
      auto& added = per_task.emplace_back("gres/" + without_prefix(entry));
      if (const auto colon = added.rfind(':'); colon != std::string::npos && count_in(added.substr(colon + 1)) != 0)
        added[colon] = '=';
    }
    set("tres-per-task", join(per_task));
  }

  void set_files() {
    const auto output = listed("STDOUT");
    const auto name = file_name_of(output);
    const bool is_default = folder_of(output) == listed("WorkDir") &&
                            (name == format("slurm-{}.out", listed("JobID")) || name == "slurm-%j.out" ||
                             name == format("slurm-{}.out", listed("ArrayJobID")) || name == "slurm-%A_%a.out" ||
                             name.starts_with(format("slurm-{}_", listed("ArrayJobID"))));
    if (!is_default) set("output", output);
    if (listed("STDERR") != output) set("error", listed("STDERR"));
  }

  void set_flags() {
    if (!listed("WCKey").starts_with('*')) set("wckey", listed("WCKey"));
    if (listed("Reboot") == "1") apply("reboot");
    if (shown("Contiguous") == "1") apply("contiguous");
    apply(shown("Requeue") == "0" ? "no-requeue" : "requeue");
    const auto sharing = to_lower(shown("OverSubscribe"));
    // Newer releases show exclusive use apart.
    const auto exclusive = shown_.contains("Exclusive") ? to_lower(shown("Exclusive"))
                           : sharing == "no"            ? "node"
                                                        : sharing;
    if (sharing == "yes") apply("oversubscribe");
    if (exclusive == "node") apply("exclusive");
    if (exclusive == "user" || exclusive == "mcs" || exclusive == "topo") apply("exclusive", exclusive);
    if (const auto begin = parse_number<Instant>(shown("EligibleTime")); begin > now_) request_.spec.begin = *begin;
    request_.spec.deadline = parse_number<Instant>(shown("Deadline")).value_or(0);
  }

  const ShownJob& job_;
  Fields shown_;
  Instant now_;
  std::vector<std::string>& doubts_;
  std::string_view arguments_;
  JobRequest request_;
  Result<> outcome_;
};

}  // namespace

Result<JobSpec> request_of(const ShownJob& job, Instant now, std::vector<std::string>& doubts) {
  return Rebuilder(job, now, doubts).run();
}

// A count of 32 bits, and that many variables, each ended by a NUL.
std::optional<Environment> read_environment(const Slurm& slurm, JobId id) {
  const auto file = read_file(format("{}/hash.{}/job.{}/environment", slurm.setting("StateSaveLocation"), id % 10, id));
  std::uint32_t count = 0;
  if (!file || file->size() < sizeof count) return std::nullopt;
  std::memcpy(&count, file->data(), sizeof count);
  const auto entries = split(std::string_view(*file).substr(sizeof count), std::string_view("\0", 1));
  if (entries.size() != count) return std::nullopt;
  Environment environment{.umask = 022};
  for (const auto entry : entries) {
    const auto [name, given] = split_once(entry, '=');
    const auto value = given.value_or("");
    if (name == "SLURM_UMASK") {
      std::from_chars(value.begin(), value.end(), environment.umask, 8);
    } else if (name == "SLURM_GET_USER_ENV") {
      environment.load_login = true;
    } else if (name.starts_with("SLURM_RLIMIT_")) {
      const auto* limit = std::ranges::find(kPropagatedLimits, name.substr(name.rfind('_') + 1), &NamedLimit::name);
      const auto soft = parse_number<std::uint64_t>(value);
      if (limit != std::end(kPropagatedLimits) && soft) environment.limits.push_back({limit->resource, *soft});
    } else if (given && name != "SLURM_CONF") {
      environment.variables.emplace_back(entry);
    }
  }
  return environment;
}

}  // namespace sluice::migrate
