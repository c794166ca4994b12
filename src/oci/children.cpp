#include "oci/children.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <tuple>

#include "base/file.h"
#include "base/text.h"

namespace sluice::oci {
namespace {

constexpr int kNotRun = 127;

std::vector<char*> as_pointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

Variables own_variables() {
  Variables variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  return variables;
}

void become(Words command, Variables variables) {
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::execvpe(command.front().c_str(), as_pointers(command).data(), as_pointers(variables).data());
  std::ignore = write_all(STDERR_FILENO, format("error: {}: {}\n", command.front(), std::strerror(errno)));
  ::_exit(kNotRun);
}

int wait_for(pid_t child) {
  int status = 0;
  if (child < 0 || TEMP_FAILURE_RETRY(::waitpid(child, &status, 0)) != child) return kNotRun;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int run(Words command, Variables variables) {
  const pid_t child = ::fork();
  if (child == 0) become(std::move(command), std::move(variables));
  return wait_for(child);
}

// Into a file and not a pipe, which a process that it leaves behind would hold open.
Captured capture(Words command, Variables variables, bool with_errors) {
  const UniqueFd output(::memfd_create("output", MFD_CLOEXEC));
  const pid_t child = output ? ::fork() : -1;
  if (child == 0) {
    const int nothing = ::open("/dev/null", O_RDWR | O_CLOEXEC);
    ::dup2(nothing, STDIN_FILENO);
    ::dup2(output.get(), STDOUT_FILENO);
    ::dup2(with_errors ? output.get() : nothing, STDERR_FILENO);
    become(std::move(command), std::move(variables));
  }
  const int status = wait_for(child);
  ::lseek(output.get(), 0, SEEK_SET);
  return {status, read_all(output.get()).value_or("")};
}

void block_signals() {
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
}

void remove_folder(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

}  // namespace sluice::oci
