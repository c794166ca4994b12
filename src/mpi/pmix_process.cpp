#include "mpi/pmix_process.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>

namespace sluice::mpi {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (auto& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

[[noreturn]] void become_program(int program, PmixCommand& command, const std::function<bool()>& become_user) {
  // Signals to the step are for its tasks.
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  if (!become_user()) ::_exit(1);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);

  const int nothing = ::open("/dev/null", O_RDWR | O_CLOEXEC);
  auto& wanted = command.descriptors;
  wanted.insert(wanted.begin(), kPmixControlFd, nothing);
  const int count = wanted.size();
  program = ::fcntl(program, F_DUPFD_CLOEXEC, count);
  for (int& fd : wanted) fd = ::fcntl(fd, F_DUPFD_CLOEXEC, count);
  for (int number = 0; number < count; ++number) {
    if (::dup2(wanted[number], number) < 0) ::_exit(1);
  }
  ::close_range(count, UINT_MAX, CLOSE_RANGE_CLOEXEC);
  ::fexecve(program, pointers_to(command.arguments).data(), pointers_to(command.environment).data());
  ::_exit(1);
}

}  // namespace

Result<pid_t> start_pmix_program(PmixCommand command, const std::function<bool()>& become_user) {
  std::array<char, PATH_MAX> own_path{};
  if (::readlink("/proc/self/exe", own_path.data(), own_path.size() - 1) < 0) return fail_errno("/proc/self/exe");
  const auto path = resolve_path(folder_of(own_path.data()), kPmixProgram);
  // Opened here, since the job's user may be unable to reach its folder.
  const UniqueFd program(::open(path.c_str(), O_PATH | O_CLOEXEC));
  if (!program) return fail_errno(path);
  command.arguments.emplace(command.arguments.begin(), kPmixProgram);
  const pid_t child = ::fork();
  if (child < 0) return fail_errno("fork");
  if (child == 0) become_program(program.get(), command, become_user);
  return child;
}

}  // namespace sluice::mpi
