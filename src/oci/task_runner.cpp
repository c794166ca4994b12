#include "oci/task_runner.h"

#include <regex.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "base/file.h"
#include "base/hex.h"
#include "base/paths.h"
#include "base/text.h"
#include "confine/container_task.h"
#include "oci/bundle.h"
#include "oci/children.h"
#include "wire/codec.h"

namespace sluice::oci {
namespace {

constexpr unsigned kClearingTimeout = 60;
constexpr useconds_t kQueryPauseUs = 250'000;
// Some shells stay as the runtime's parent. A signal for the container must not end the task by ending that shell.
constexpr std::string_view kOutlastSignals = "trap : HUP INT QUIT ABRT USR1 USR2 ALRM TERM XCPU; ";

Variables without(Variables variables, const std::string& expression) {
  regex_t compiled;
  if (expression.empty() || ::regcomp(&compiled, expression.c_str(), REG_EXTENDED | REG_NOSUB) != 0) return variables;
  std::erase_if(variables,
                [&](const std::string& each) { return ::regexec(&compiled, each.c_str(), 0, nullptr, 0) == 0; });
  ::regfree(&compiled);
  return variables;
}

std::string variables_text(const Variables& variables, VariablesFile form) {
  std::string text;
  for (const std::string& variable : variables) {
    if (form == VariablesFile::NulEnded) {
      text.append(variable).push_back('\0');
    } else if (!variable.contains('\n')) {
      text.append(variable).push_back('\n');
    }
  }
  return text;
}

// In a folder that all may write, another user could have made the path, and could then change the container.
Result<> check_owners(const std::string& folder) {
  for (std::string path = folder; path.size() > 1; path = std::string(folder_of(path))) {
    struct stat status{};
    if (::lstat(path.c_str(), &status) != 0) return fail_errno(path);
    if (status.st_uid != ::getuid() && status.st_uid >= kFirstOrdinaryUser)
      return fail(format("{} is another user's", path));
  }
  return {};
}

class TaskRunner {
 public:
  explicit TaskRunner(confine::ContainerTask task) : task_(std::move(task)), settings_(task_.settings) {
    values_.bundle = settings_.ignore_config ? task_.bundle : task_.folder;
    values_.root = settings_.ignore_config ? task_.bundle : read_bundle(task_.bundle).value_or(Bundle{}).root;
    if (settings_.variables_file != VariablesFile::None) values_.variables_file = own_file("environment");
  }

  Result<int> run_task(std::span<const std::string> command) {
    values_.command.assign(command.begin(), command.end());
    values_.pid = ::getpid();
    SLUICE_TRY(write_files());
    if (!settings_.run.empty()) become(command_for(std::string(kOutlastSignals) + settings_.run), runtime_variables());
    return create_and_start();
  }

  // The task's own process has been reaped, so its id may be another's by now.
  void clear() const {
    ::alarm(kClearingTimeout);
    const auto attempt = [&](const std::string& pattern) {
      if (!pattern.empty() && !pattern.contains("%p")) capture(command_for(pattern), runtime_variables());
    };
    if (const auto state = query(); state || settings_.query.empty()) {
      if (!state || state->status != "stopped") attempt(settings_.kill);
      attempt(settings_.remove);
    }
    if (!settings_.keep_files && check_owners(task_.folder)) remove_folder(task_.folder);
  }

 private:
  std::string own_file(std::string_view name) const { return resolve_path(task_.folder, name); }
  Words command_for(const std::string& pattern) const { return by_shell(expand_command(pattern, task_, values_)); }
  Variables runtime_variables() const { return without(own_variables(), settings_.excluded_runtime_variables); }

  Result<> write_files() {
    const auto write = [](const std::string& path, std::string_view bytes, mode_t mode) {
      return replace_file(path, bytes, mode, Durability::ProcessCrash);
    };
    SLUICE_TRY(make_folders(task_.folder, 0700));
    SLUICE_TRY(check_owners(task_.folder));
    TaskChanges changes{.variables = without(own_variables(), settings_.excluded_variables),
                        .terminal = task_.terminal,
                        .disabled_hooks = settings_.disabled_hooks};
    const bool has_mount_point = !settings_.mount_folder.empty();
    changes.mount_point = has_mount_point ? expand_path(settings_.mount_folder, task_, values_) : task_.folder;
    // A runtime can make a mount point only in a root that the user may write, so none is asked for without need.
    if (task_.is_script || has_mount_point) changes.mounted_folder = task_.folder;
    if (task_.is_script) {
      const auto script = read_file(values_.command.front());
      if (!script) return fail(script.error());
      SLUICE_TRY(write(own_file("startup"), *script, 0700));
      values_.command.front() = resolve_path(changes.mount_point, "startup");
    }
    if (!values_.variables_file.empty())
      SLUICE_TRY(write(values_.variables_file, variables_text(changes.variables, settings_.variables_file), 0600));
    if (settings_.ignore_config) return {};
    changes.command = values_.command;
    const auto config = config_for_task(task_.bundle, std::move(changes));
    return config ? write(own_file(kConfigFile), *config, 0600) : fail(config.error());
  }

  std::optional<ContainerState> query() const {
    if (settings_.query.empty()) return std::nullopt;
    const auto [status, output] = capture(command_for(settings_.query), runtime_variables());
    return status == 0 ? parse_state(output) : std::nullopt;
  }

  // The container's first process becomes this one's child, unless a daemon has started it. Signals reach it directly.
  Result<int> create_and_start() const {
    block_signals();
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (const int status = run(command_for(settings_.create), runtime_variables()))
      return fail(format("RunTimeCreate ended with status {}", status));
    const pid_t first = query().value_or(ContainerState{}).pid;
    if (const int status = run(command_for(settings_.start), runtime_variables()))
      return fail(format("RunTimeStart ended with status {}", status));
    siginfo_t ignored{};
    if (first > 0 && ::waitid(P_PID, first, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0) return wait_for(first);
    while (query().value_or(ContainerState{.status = "stopped"}).status != "stopped") ::usleep(kQueryPauseUs);
    return 0;
  }

  confine::ContainerTask task_;
  const OciSettings& settings_;
  confine::PatternValues values_;
};

}  // namespace

std::optional<int> run_container_tool(std::span<const std::string> arguments) {
  const bool runs = arguments.size() > 2 && arguments[0] == confine::kRunContainer;
  if (!runs && (arguments.size() != 2 || arguments[0] != confine::kClearContainer)) return std::nullopt;
  auto task = wire::decode<confine::ContainerTask>(from_hex(arguments[1]).value_or(""));
  if (!task || task->folder.empty()) return 1;
  TaskRunner runner(std::move(*task));
  if (!runs) {
    runner.clear();
    return 0;
  }
  const auto status = runner.run_task(arguments.subspan(2));
  if (!status)
    std::ignore = write_all(STDERR_FILENO, format("slurmstepd: error: container: {}\n", describe(status.error())));
  return status.value_or(1);
}

}  // namespace sluice::oci
