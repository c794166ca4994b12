#include "cli/srun/child_process.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/text.h"

namespace sluice::cli {
namespace {

std::vector<char*> pointers_to(std::span<const std::string> words) {
  std::vector<char*> pointers;
  for (const auto& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Variables own_variables() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);
  return variables;
}

Result<pid_t> start_child(std::span<const std::string> arguments, const Variables& variables, int output_fd) {
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_t actions;
  sigset_t none;
  sigemptyset(&none);
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  ::posix_spawn_file_actions_init(&actions);
  if (output_fd >= 0) ::posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
  pid_t pid = 0;
  const auto spawn = [&](std::span<const std::string> words) {
    return ::posix_spawnp(&pid, words[0].c_str(), &actions, &attributes, pointers_to(words).data(),
                          pointers_to(variables).data());
  };
  int error = spawn(arguments);
  if (error == ENOEXEC) {  // A script without a first line that names its interpreter.
    std::vector<std::string> through_shell = {"/bin/sh", "-c", R"("$0" "$@")"};
    through_shell.insert(through_shell.end(), arguments.begin(), arguments.end());
    error = spawn(through_shell);
  }
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  errno = error;
  if (error != 0) return fail_errno(format("Unable to run \"{}\"", printable(arguments[0])));
  return pid;
}

ExitStatus exit_status_of(int wait_status) {
  if (WIFSIGNALED(wait_status)) return {.signal = static_cast<std::uint32_t>(WTERMSIG(wait_status))};
  return {.code = static_cast<std::uint32_t>(WEXITSTATUS(wait_status))};
}

ExitStatus wait_for_child(pid_t pid) {
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(pid, &status, 0));
  return exit_status_of(status);
}

}  // namespace sluice::cli
