// pam_slurm_adopt.so: admits a login only where its user has a job, and makes it a part of that job.
#include <dlfcn.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sched.h>
#include <security/pam_ext.h>
#include <security/pam_modules.h>
#include <security/pam_modutil.h>
#include <spawn.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::pam {
namespace {

constexpr int kAnswerMs = 10'000;
constexpr int kDescriptorsSearched = 256;

struct Option {
  std::string_view name;
  std::string_view fallback;
  std::string_view choices;  // Each between spaces. Empty: any text.
};

constexpr auto kOptions = std::to_array<Option>({
    {"action_adopt_failure", "allow", " allow deny "},
    {"action_generic_failure", "deny", " ignore allow deny "},
    {"action_no_jobs", "deny", " ignore deny "},
    {"action_unknown", "newest", " newest allow deny "},
    {"disable_x11", "0", " 0 1 "},
    {"join_container", "true", " true false "},
    {"log_level", "info", " quiet fatal error info verbose debug debug2 debug3 debug4 debug5 0 1 2 3 4 5 6 7 8 9 "},
    {"nodename", "", ""},
    {"service", "sshd", ""},
    {"socket", "/run/sluice/sluice.sock", ""},
});

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// The module is PREFIX/lib/sluice/pam_slurm_adopt.so, whatever link leads to it.
std::string command_path() {
  Dl_info module{};
  std::array<char, PATH_MAX> real{};
  if (::dladdr(&kOptions, &module) == 0 || ::realpath(module.dli_fname, real.data()) == nullptr) return {};
  const std::string path = real.data();
  return path.substr(0, path.rfind('/')) + "/../../bin/sluice";
}

// The client's address and port, and this end's port, from the process's TCP connection. Blank if it has none.
std::array<std::string, 3> origin_of_login() {
  for (int fd = 0; fd < kDescriptorsSearched; ++fd) {
    std::array<sockaddr_in6, 2> ends{};
    auto* theirs = reinterpret_cast<sockaddr*>(ends.data());
    socklen_t size = sizeof ends[0];
    if (::getpeername(fd, theirs, &size) != 0 || (theirs->sa_family != AF_INET && theirs->sa_family != AF_INET6))
      continue;
    std::array<char, NI_MAXHOST> host{};
    if (::getnameinfo(theirs, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST) != 0 ||
        ::getsockname(fd, reinterpret_cast<sockaddr*>(&ends[1]), &size) != 0) {
      continue;
    }
    constexpr std::string_view kMapped = "::ffff:";
    const std::string_view address = host.data();
    // Both families have the port in the same place.
    return {std::string(address.substr(address.starts_with(kMapped) ? kMapped.size() : 0)),
            std::to_string(ntohs(ends[0].sin6_port)), std::to_string(ntohs(ends[1].sin6_port))};
  }
  return {};
}

// Its output, unless it cannot start or takes too long.
std::optional<std::string> run(std::vector<std::string> command, std::vector<std::string> variables) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t pid = 0;
  const bool started = ::posix_spawn(&pid, command.front().c_str(), &actions, nullptr, pointers_to(command).data(),
                                     pointers_to(variables).data()) == 0;
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(ends[1]);
  std::string output;
  ssize_t count = -1;
  for (pollfd ready{ends[0], POLLIN, 0};
       started && count != 0 && TEMP_FAILURE_RETRY(::poll(&ready, 1, kAnswerMs)) > 0;) {
    std::array<char, 4096> chunk{};
    count = std::max<ssize_t>(::read(ends[0], chunk.data(), chunk.size()), 0);
    output.append(chunk.data(), count);
  }
  ::close(ends[0]);
  if (!started) return std::nullopt;
  if (count != 0) ::kill(pid, SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(pid, nullptr, 0));
  return count == 0 ? std::optional(output) : std::nullopt;
}

class Login {
 public:
  explicit Login(pam_handle_t* handle) : handle_(handle) {}

  int decide(std::span<const char*> arguments) {
    const bool sound = read_options(arguments);
    const void* service = nullptr;
    const char* name = nullptr;
    if (::pam_get_item(handle_, PAM_SERVICE, &service) != PAM_SUCCESS || service == nullptr) return PAM_SERVICE_ERR;
    if (options_["service"] != "*" && options_["service"] != static_cast<const char*>(service)) return PAM_IGNORE;
    const passwd* user =
        ::pam_get_user(handle_, &name, nullptr) == PAM_SUCCESS ? ::pam_modutil_getpwnam(handle_, name) : nullptr;
    if (user == nullptr) return PAM_USER_UNKNOWN;
    if (user->pw_uid == 0) return PAM_IGNORE;
    user_ = name;
    if (!sound) return act("deny", "its options are wrong");

    const std::string verdict = ask(user->pw_uid);
    if (verdict == "no-job") return act(options_["action_no_jobs"], "you have no active jobs on this node");
    if (verdict == "several-jobs") {
      return act(options_["action_unknown"],
                 "you have several jobs on this node, and none of them made this connection");
    }
    if (verdict != "adopted" && verdict != "not-adopted") {
      return act(options_["action_generic_failure"], "the node's daemon cannot be asked: " + line("why"));
    }
    const std::string failure = verdict == "adopted" ? enter_namespaces() : line("why");
    if (verdict != "adopted" || !failure.empty()) {
      return act(options_["action_adopt_failure"],
                 "this login cannot be adopted into job " + line("job") + ": " + failure);
    }
    ::pam_putenv(handle_, ("SLURM_JOB_ID=" + line("job")).c_str());
    for (const auto& variable : answer_["display"]) {
      if (options_["disable_x11"] == "0") ::pam_putenv(handle_, variable.c_str());
    }
    log(LOG_INFO, "adopted " + user_ + " into job " + line("job"));
    return PAM_SUCCESS;
  }

 private:
  bool read_options(std::span<const char*> arguments) {
    for (const auto& option : kOptions) options_[option.name] = option.fallback;
    bool sound = true;
    for (const std::string argument : arguments) {
      const auto equals = argument.find('=');
      const auto* option = std::ranges::find(kOptions, argument.substr(0, equals), &Option::name);
      const auto value = argument.substr(equals + 1);
      if (option != kOptions.end() && equals != std::string::npos &&
          (option->choices.empty() || option->choices.contains(" " + value + " "))) {
        options_[option->name] = value;
      } else {
        log(LOG_ERR, "no such option or value: " + argument);
        sound = false;
      }
    }
    return sound;
  }

  std::string ask(uid_t user) {
    const auto [address, port, own_port] = origin_of_login();
    const auto output =
        run({command_path(), "adopt-login", options_["nodename"], std::to_string(user), std::to_string(::getpid()),
             options_["action_unknown"] == "newest" ? "guess" : "ask", address, port, own_port},
            {"SLUICE_SOCKET=" + options_["socket"]})
            .value_or("failed\nwhy no answer came\n");
    for (std::string_view rest = output; !rest.empty();) {
      const auto one = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(one.size() + 1, rest.size()));
      const auto space = one.find(' ');
      if (space != std::string_view::npos)
        answer_[std::string(one.substr(0, space))].emplace_back(one.substr(space + 1));
    }
    return output.substr(0, output.find('\n'));
  }

  std::string line(const std::string& kind) { return answer_[kind].empty() ? "" : answer_[kind].front(); }

  // Says why not. All are opened first, since entering one may hide the others.
  std::string enter_namespaces() {
    if (options_["join_container"] != "true") return {};
    std::vector<int> descriptors;
    descriptors.reserve(answer_["namespace"].size());
    for (const auto& path : answer_["namespace"]) descriptors.push_back(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string failure;
    for (const int fd : descriptors) {
      if (failure.empty() && ::setns(fd, 0) != 0)
        failure = std::string("cannot enter its namespaces: ") + std::strerror(errno);
      if (fd >= 0) ::close(fd);
    }
    return failure;
  }

  int act(std::string_view action, const std::string& cause) {
    log(LOG_NOTICE, user_ + ": " + cause + "; the action is " + std::string(action));
    if (action == "ignore") return PAM_IGNORE;
    if (action == "allow") return PAM_SUCCESS;
    pam_error(handle_, "Access denied by pam_slurm_adopt: %s", cause.c_str());
    return PAM_PERM_DENIED;
  }

  void log(int priority, const std::string& text) {
    const auto level = " " + options_["log_level"] + " ";
    const std::string_view silent = priority <= LOG_ERR ? " quiet fatal 0 1 " : " quiet fatal error 0 1 2 ";
    if (!silent.contains(level)) ::pam_syslog(handle_, priority, "%s", text.c_str());
  }

  pam_handle_t* handle_;
  std::map<std::string_view, std::string> options_;
  std::string user_;
  std::map<std::string, std::vector<std::string>> answer_;
};

}  // namespace
}  // namespace sluice::pam

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int pam_sm_acct_mgmt(pam_handle_t* handle, int /*flags*/, int count,
                                                               const char** arguments) {
  try {
    return sluice::pam::Login(handle).decide({arguments, static_cast<std::size_t>(count)});
  } catch (const std::exception&) {
    return PAM_BUF_ERR;
  }
}
