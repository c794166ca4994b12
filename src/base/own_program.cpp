#include "base/own_program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <tuple>

namespace sluice {

std::string sibling_program(std::string_view name) {
  std::array<char, PATH_MAX> own{};
  std::ignore = ::readlink("/proc/self/exe", own.data(), own.size() - 1);
  return resolve_path(folder_of(own.data()), name);
}

Result<std::array<UniqueFd, 2>> open_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return fail_errno("socketpair");
  return std::array{UniqueFd(ends[0]), UniqueFd(ends[1])};
}

Result<pid_t> start_helper(std::vector<std::string> command, std::vector<std::string> variables,
                           std::span<const int> descriptors) {
  const auto pointers_to = [](std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
  };
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < std::ssize(descriptors); ++number) {
    descriptors[number] < 0 ? ::posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_RDWR, 0)
                            : ::posix_spawn_file_actions_adddup2(&actions, descriptors[number], number);
  }
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t pid = 0;
  const int error = ::posix_spawn(&pid, command[0].c_str(), &actions, &attributes, pointers_to(command).data(),
                                  pointers_to(variables).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) return fail_errno(command[0]);
  return pid;
}

}  // namespace sluice
