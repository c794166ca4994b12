// The functions of spank.h. A plugin's handle is the address of its Plugin.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <tuple>

#include "base/file.h"
#include "base/text.h"
#include "base/version.h"
#include "spank/spank.h"
#include "spank/stack.h"

// NOLINTBEGIN(cert-dcl50-cpp,modernize-avoid-variadic-functions): the interface is C's.
namespace sluice::spank {
namespace {

constexpr std::size_t kMaxLineBytes = 8192;

Stack& stack() { return *Stack::loaded(); }
const Plugin& plugin_of(spank_t handle) { return *reinterpret_cast<const Plugin*>(handle); }
bool is_name(const char* name) { return name != nullptr && *name != '\0' && std::strchr(name, '=') == nullptr; }

// A plugin may use what it is given for as long as it likes.
char** lasting(const std::vector<std::string>& words) {
  static std::deque<std::pair<std::vector<std::string>, std::vector<char*>>> kept;
  auto& [copies, pointers] = kept.emplace_back(words, std::vector<char*>());
  for (auto& word : copies) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers.data();
}

// Where the variables are not for this context, the error.
using Scope = std::expected<Variables*, spank_err_t>;

Scope job_scope(spank_t handle, const char* name) {
  if (handle == nullptr || !is_name(name)) return std::unexpected(ESPANK_BAD_ARG);
  if (stack().context != Context::Remote) return std::unexpected(ESPANK_NOT_REMOTE);
  return &stack().variables;
}

Scope control_scope(spank_t handle, const char* name) {
  if (handle == nullptr || !is_name(name)) return std::unexpected(ESPANK_BAD_ARG);
  if (stack().context != Context::Local && stack().context != Context::Allocator)
    return std::unexpected(ESPANK_NOT_LOCAL);
  return &stack().control;
}

spank_err_t get_variable(Scope scope, const char* name, char* buffer, int size) {
  if (!scope) return scope.error();
  if (size < 0 || (buffer == nullptr && size != 0)) return ESPANK_BAD_ARG;
  const auto value = find_variable(**scope, name);
  if (!value) return ESPANK_ENV_NOEXIST;
  if (size != 0) buffer[value->copy(buffer, size - 1)] = '\0';
  return std::ssize(*value) < size ? ESPANK_SUCCESS : ESPANK_NOSPACE;
}

spank_err_t set_variable(Scope scope, const char* name, const char* value, int overwrite) {
  if (!scope) return scope.error();
  if (value == nullptr) return ESPANK_BAD_ARG;
  if (overwrite == 0 && find_variable(**scope, name)) return ESPANK_ENV_EXISTS;
  set_variables(**scope, {format("{}={}", name, value)});
  return ESPANK_SUCCESS;
}

spank_err_t unset_variable(Scope scope, const char* name) {
  if (!scope) return scope.error();
  std::erase_if(**scope, [&](const std::string& variable) { return variable_name(variable) == name; });
  return ESPANK_SUCCESS;
}

// The further arguments of spank_get_item().
struct Reply {
  template <class T>
  spank_err_t put(std::type_identity_t<T> value) {
    auto* target = static_cast<T*>(va_arg(arguments, void*));
    if (target == nullptr) return ESPANK_BAD_ARG;
    *target = value;
    return ESPANK_SUCCESS;
  }
  spank_err_t count(std::size_t value) { return put<std::uint32_t>(static_cast<std::uint32_t>(value)); }
  spank_err_t text(std::string_view value) { return put<char*>(*lasting({std::string(value)})); }

  std::va_list arguments;
};

spank_err_t convert_task(const std::vector<Task>& tasks, spank_item_t item, Reply& reply) {
  const auto key = va_arg(reply.arguments, std::uint32_t);
  const bool by_pid = item == S_JOB_PID_TO_GLOBAL_ID || item == S_JOB_PID_TO_LOCAL_ID;
  if (by_pid && std::ranges::count(tasks, 0, &Task::pid) == std::ssize(tasks)) return ESPANK_NOT_EXECD;
  for (std::uint32_t local = 0; local < tasks.size(); ++local) {
    const auto& task = tasks[local];
    const auto own = by_pid                             ? static_cast<std::uint32_t>(task.pid)
                     : item == S_JOB_LOCAL_TO_GLOBAL_ID ? local
                                                        : task.rank;
    if (own == key)
      return reply.count(item == S_JOB_PID_TO_LOCAL_ID || item == S_JOB_GLOBAL_TO_LOCAL_ID ? local : task.rank);
  }
  return ESPANK_NOEXIST;
}

spank_err_t task_item(const PlaceFacts& place, spank_item_t item, Reply& reply) {
  const auto index = stack().task;
  if (!index || (item == S_TASK_EXIT_STATUS && stack().hook != Hook::TaskExit)) return ESPANK_NOT_TASK;
  const Task& task = place.tasks[*index];
  if (item == S_TASK_GLOBAL_ID) return reply.count(task.rank);
  return reply.put<int>(item == S_TASK_ID ? static_cast<int>(*index) : item == S_TASK_PID ? task.pid : task.status);
}

spank_err_t place_item(PlaceFacts& place, spank_item_t item, Reply& reply) {
  switch (item) {
    case S_JOB_SUPPLEMENTARY_GIDS:
      if (reply.put<gid_t*>(place.groups.data()) != ESPANK_SUCCESS) return ESPANK_BAD_ARG;
      return reply.put<int>(static_cast<int>(place.groups.size()));
    case S_JOB_NODEID: return reply.count(place.node_index);
    case S_JOB_LOCAL_TASK_COUNT: return reply.count(place.tasks.size());
    case S_JOB_NCPUS: return reply.put<std::uint16_t>(static_cast<std::uint16_t>(place.cpus));
    case S_JOB_ALLOC_CORES: return reply.text(place.job_cores);
    case S_JOB_ALLOC_MEM: return reply.put<std::uint64_t>(place.job_memory);
    case S_STEP_CPUS_PER_TASK: return reply.count(place.cpus_per_task);
    case S_STEP_ALLOC_CORES: return reply.text(place.step_cores);
    case S_STEP_ALLOC_MEM: return reply.put<std::uint64_t>(place.step_memory);
    case S_TASK_ID:
    case S_TASK_GLOBAL_ID:
    case S_TASK_PID:
    case S_TASK_EXIT_STATUS: return task_item(place, item, reply);
    default: return convert_task(place.tasks, item, reply);
  }
}

spank_err_t job_item(JobFacts& job, spank_item_t item, Reply& reply) {
  switch (item) {
    case S_JOB_ID: return reply.count(job.id);
    case S_JOB_UID: return reply.put<uid_t>(job.uid);
    case S_JOB_GID: return reply.put<gid_t>(job.gid);
    case S_JOB_ARRAY_ID: return reply.count(job.array_id);
    case S_JOB_ARRAY_TASK_ID: return reply.count(job.array_task);
    case S_SLURM_RESTART_COUNT: return reply.count(job.restarts);
    default: break;
  }
  if (!job.step) return ESPANK_NOT_AVAIL;
  switch (item) {
    case S_JOB_STEPID: return reply.count(*job.step);
    case S_JOB_NNODES: return reply.count(job.nodes);
    case S_JOB_TOTAL_TASK_COUNT: return reply.count(job.tasks);
    case S_JOB_ARGV:
      if (reply.put<int>(static_cast<int>(job.command.size())) != ESPANK_SUCCESS) return ESPANK_BAD_ARG;
      return reply.put<char**>(lasting(job.command));
    case S_JOB_ENV: return reply.put<char**>(job.place ? lasting(stack().variables) : environ);
    default: return job.place ? place_item(*job.place, item, reply) : ESPANK_NOT_REMOTE;
  }
}

spank_err_t any_item(spank_item_t item, Reply& reply) {
  if (item < S_JOB_ID || item > S_SLURM_VERSION_MICRO) return ESPANK_BAD_ARG;
  if (item == S_SLURM_VERSION) return reply.text(kSlurmLevel);
  if (item > S_SLURM_VERSION) return reply.text(split(kSlurmLevel, ".")[item - S_SLURM_VERSION_MAJOR]);
  if (auto& job = stack().job) return job_item(*job, item, reply);
  const bool is_command = stack().context == Context::Local || stack().context == Context::Allocator;
  if (is_command && item == S_JOB_UID) return reply.put<uid_t>(::getuid());
  if (is_command && item == S_JOB_GID) return reply.put<gid_t>(::getgid());
  return ESPANK_NOT_AVAIL;
}

// Without a label, the line stands alone.
void write_line(int level, std::optional<std::string_view> label, const char* pattern, std::va_list arguments) {
  if (level > stack().verbosity) return;
  const int cause = errno;
  std::array<char, kMaxLineBytes> line;
  std::vsnprintf(line.data(), line.size(), pattern, arguments);
  if (label) {
    stack().say(format("{}{}", *label, line.data()));
  } else {
    std::ignore = write_all(STDERR_FILENO, format("{}\n", line.data()));
  }
  errno = cause;
}

}  // namespace
}  // namespace sluice::spank

using namespace sluice::spank;

spank_context_t spank_context() {
  constexpr std::array kContexts{S_CTX_LOCAL, S_CTX_REMOTE, S_CTX_ALLOCATOR, S_CTX_SLURMD, S_CTX_JOB_SCRIPT};
  return kContexts[static_cast<std::size_t>(stack().context)];
}

int spank_remote(spank_t spank) { return spank == nullptr ? -1 : static_cast<int>(stack().context == Context::Remote); }
int spank_symbol_supported(const char* symbol) { return symbol == nullptr ? -1 : static_cast<int>(is_hook(symbol)); }

const char* spank_strerror(spank_err_t error) {
  constexpr auto kTexts =
      std::to_array<const char*>({"Generic error", "Bad argument", "Not in task context", "Environment variable exists",
                                  "No such environment variable", "Buffer too small", "Valid only in remote context",
                                  "Id/PID does not exist on this node", "Lookup by PID requested, but no tasks running",
                                  "Item not available from this callback", "Valid only in local or allocator context",
                                  "Node failure", "Job failure"});
  const auto index = static_cast<std::size_t>(error) - ESPANK_ERROR;
  return error == ESPANK_SUCCESS ? "Success" : index < kTexts.size() ? kTexts[index] : "Unknown error";
}

spank_err_t spank_get_item(spank_t spank, spank_item_t item, ...) {
  if (spank == nullptr) return ESPANK_BAD_ARG;
  Reply reply;
  va_start(reply.arguments, item);
  const auto error = any_item(item, reply);
  va_end(reply.arguments);
  return error;
}

spank_err_t spank_option_register(spank_t spank, spank_option* option) {
  if (spank == nullptr || option == nullptr || option->name == nullptr || stack().hook != Hook::Init)
    return ESPANK_BAD_ARG;
  const std::string name = option->name;
  if (name.size() > SPANK_OPTION_MAXLEN) return ESPANK_NOSPACE;
  if (name.empty() || name.find_first_of(" =") != std::string::npos) return ESPANK_BAD_ARG;
  const auto text = [](const char* given) { return given == nullptr ? "" : given; };
  stack().add_option(plugin_of(spank),
                     {name, text(option->arginfo), text(option->usage), option->has_arg, option->val, option->cb});
  return ESPANK_SUCCESS;
}

spank_err_t spank_option_getopt(spank_t spank, spank_option* option, char** argument) {
  if (argument != nullptr) *argument = nullptr;
  if (spank == nullptr || option == nullptr || option->name == nullptr) return ESPANK_BAD_ARG;
  if (stack().hook == Hook::Init || stack().context == Context::Slurmd) return ESPANK_NOT_AVAIL;
  const auto value = find_variable(stack().control, option_variable(plugin_of(spank), option->name));
  if (!value) return ESPANK_ERROR;
  if (argument != nullptr && option->has_arg != 0 && *value != kNoArgument) *argument = *lasting({std::string(*value)});
  return ESPANK_SUCCESS;
}

spank_err_t spank_getenv(spank_t spank, const char* name, char* buffer, int size) {
  return get_variable(job_scope(spank, name), name, buffer, size);
}
spank_err_t spank_setenv(spank_t spank, const char* name, const char* value, int overwrite) {
  return set_variable(job_scope(spank, name), name, value, overwrite);
}
spank_err_t spank_unsetenv(spank_t spank, const char* name) { return unset_variable(job_scope(spank, name), name); }

spank_err_t spank_job_control_getenv(spank_t spank, const char* name, char* buffer, int size) {
  return get_variable(control_scope(spank, name), name, buffer, size);
}
spank_err_t spank_job_control_setenv(spank_t spank, const char* name, const char* value, int overwrite) {
  return set_variable(control_scope(spank, name), name, value, overwrite);
}
spank_err_t spank_job_control_unsetenv(spank_t spank, const char* name) {
  return unset_variable(control_scope(spank, name), name);
}

spank_err_t spank_prepend_task_argv(spank_t spank, int argc, const char* argv[]) {
  if (spank == nullptr || argv == nullptr || argc < 0) return ESPANK_BAD_ARG;
  if (stack().hook != Hook::TaskInit && stack().hook != Hook::TaskInitPrivileged) return ESPANK_NOT_TASK;
  auto& prefix = stack().command_prefix;
  prefix.insert(prefix.begin(), argv, std::find(argv, argv + argc, nullptr));
  return ESPANK_SUCCESS;
}

#define SLUICE_SPANK_LOGGER(function, level, label) \
  void function(const char* format, ...) {          \
    std::va_list arguments;                         \
    va_start(arguments, format);                    \
    write_line(level, label, format, arguments);    \
    va_end(arguments);                              \
  }

SLUICE_SPANK_LOGGER(slurm_spank_log, -1, std::nullopt)
SLUICE_SPANK_LOGGER(slurm_error, -1, "error: ")
SLUICE_SPANK_LOGGER(slurm_info, 0, "")
SLUICE_SPANK_LOGGER(slurm_verbose, 1, "")
SLUICE_SPANK_LOGGER(slurm_debug, 2, "debug: ")
SLUICE_SPANK_LOGGER(slurm_debug2, 3, "debug2: ")
SLUICE_SPANK_LOGGER(slurm_debug3, 4, "debug3: ")
// NOLINTEND(cert-dcl50-cpp,modernize-avoid-variadic-functions)
