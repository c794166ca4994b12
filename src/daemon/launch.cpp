#include "daemon/launch.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <set>
#include <thread>
#include <tuple>

#include "base/hostlist.h"
#include "base/text.h"
#include "daemon/process.h"
#include "daemon/running.h"
#include "net/authority.h"
#include "wire/codec.h"
#include "wire/socket.h"

namespace sluice::daemon {
namespace {

using namespace std::chrono_literals;

constexpr int kAnswerTimeoutMs = 3000;
// A controller reads its whole queue first.
constexpr std::chrono::seconds kStartPatience = 600s;
constexpr std::chrono::seconds kRegistrationPatience = 60s;

// Pauses for a tenth of the time waited so far.
bool comes_true(std::chrono::seconds patience, const std::function<bool()>& condition) {
  const auto start = std::chrono::steady_clock::now();
  while (!condition()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > patience) return false;
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(1ms + waited / 10, 200ms));
  }
  return true;
}

// Without what would make a daemon's children take the caller's job or cluster for their own.
std::vector<char*> daemon_environment() {
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (!text.starts_with("SLURM_") && !text.starts_with("SLUICE_SOCKET=")) variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

// In a session of its own, with nothing of the caller's signals, descriptors or working folder.
Result<pid_t> spawn_detached(std::vector<std::string> words, int log) {
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  const auto variables = daemon_environment();
  if (::access(argv[0], X_OK) != 0) return fail_errno(words[0]);
  // Before glibc 2.34, posix_spawn cannot close the caller's descriptors.
  const pid_t pid = ::fork();
  if (pid < 0) return fail_errno("fork");
  if (pid > 0) return pid;
  ::setsid();
  ::dup2(log, STDERR_FILENO);
  const int nowhere = ::open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) ::dup2(nowhere, stream);
  ::closefrom(STDERR_FILENO + 1);
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  if (::chdir("/") == 0) ::execve(argv[0], argv.data(), variables.data());
  ::_exit(127);
}

struct Starting {
  Daemon daemon;
  pid_t pid = 0;
  UniqueFd log;
  off_t log_start = 0;
};

std::vector<std::string> command_of(const ClusterFolder& folder, const Daemon& daemon) {
  std::vector<std::string> words{sibling_program("sluiced"), daemon.name, "--dir", folder.path()};
  if (!is_controller(daemon)) words.insert(words.begin() + 1, "node");
  return words;
}

Result<Starting> spawn_daemon(const Setup& setup, const Daemon& daemon, std::vector<std::string> words) {
  const auto log_path = setup.log_of(daemon);
  SLUICE_TRY(make_folders(std::string(folder_of(log_path)), 0755));
  UniqueFd log(::open(log_path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0600));
  if (!log) return fail_errno(log_path);
  const auto log_start = ::lseek(log.get(), 0, SEEK_END);
  const auto pid = spawn_detached(std::move(words), log.get());
  if (!pid) return fail(pid.error());
  return Starting{daemon, *pid, std::move(log), log_start};
}

std::string last_words(const Starting& starting) {
  std::string text(2000, '\0');
  const auto from = std::max<off_t>(starting.log_start, ::lseek(starting.log.get(), 0, SEEK_END) - std::ssize(text));
  text.resize(std::max<ssize_t>(::pread(starting.log.get(), text.data(), text.size(), from), 0));
  return std::string(trim(text));
}

bool answers(const ClusterFolder& folder, const Setup& setup, const Daemon& daemon) {
  // A node daemon would pass a ping on to the controller, which may be away.
  if (!is_controller(daemon)) return wire::connect_unix(folder.node_socket_path(setup, daemon.name)).has_value();
  return ask(setup.socket_path, {.body = wire::Ping{}}, [](const auto& /*pong*/) { return false; }).has_value();
}

Result<> await_start(const ClusterFolder& folder, const Setup& setup, const Starting& starting) {
  bool exited = false;
  const bool settled = comes_true(kStartPatience, [&] {
    exited = ::waitpid(starting.pid, nullptr, WNOHANG) != 0;
    return exited || answers(folder, setup, starting.daemon);
  });
  if (settled && !exited) return {};
  return fail(format("{} {}. From {}:\n{}", describe(starting.daemon), exited ? "did not start" : "does not answer",
                     setup.log_of(starting.daemon), last_words(starting)));
}

}  // namespace

// A key that is still good stays, so that a daemon can restart on a full disk.
Result<> provide_credentials(const ClusterFolder& folder, const std::vector<Daemon>& daemons) {
  const auto authority = net::Authority::open(folder.authority_path());
  if (!authority) return fail(authority.error());
  for (const auto& daemon : daemons) {
    const auto path = folder.credentials_path(daemon);
    if (!authority->has_issued(daemon, path)) SLUICE_TRY(authority->issue(daemon, path));
  }
  return {};
}

Result<std::size_t> start_daemons(const ClusterFolder& folder, const Setup& setup, std::vector<Daemon> daemons) {
  std::erase_if(daemons, [&](const Daemon& daemon) { return holder_of(folder.pid_lock_path(daemon)).has_value(); });
  if (!setup.joined && !daemons.empty()) SLUICE_TRY(provide_credentials(folder, daemons));
  std::vector<Starting> started;
  Result<> outcome;
  for (const auto& daemon : daemons) {
    auto starting = spawn_daemon(setup, daemon, command_of(folder, daemon));
    if (!starting) {
      outcome = fail(starting.error());
      break;
    }
    started.push_back(std::move(*starting));
  }
  // Even after a failure: until a daemon holds its lock, nobody could find it to stop it.
  for (const auto& starting : started) {
    if (auto ready = await_start(folder, setup, starting); outcome) outcome = std::move(ready);
  }
  if (!outcome) return fail(outcome.error());
  return started.size();
}

Result<> start_command(const ClusterFolder& folder, const Setup& setup, const Daemon& daemon,
                       std::vector<std::string> command) {
  if (const auto holder = holder_of(folder.pid_lock_path(daemon)))
    return fail(format("it already runs, as process {}", holder->pid));
  const auto starting = spawn_daemon(setup, daemon, std::move(command));
  return starting ? await_start(folder, setup, *starting) : fail(starting.error());
}

Result<> without_controller(const ClusterFolder& folder, const Setup& setup, const std::function<Result<>()>& work) {
  const bool was_running = !running(folder, {the_controller()}).empty();
  SLUICE_TRY(stop_controller(folder));
  auto outcome = work();
  const auto started = was_running ? start_daemons(folder, setup, {the_controller()}) : 0;
  if (started) return outcome;
  return fail(format("{}\nThe controller did not start again: {}", outcome ? "it is done." : describe(outcome.error()),
                     describe(started.error())));
}

Result<> await_registration(const Setup& setup, const std::vector<Daemon>& nodes) {
  std::set<std::string> awaited;
  for (const auto& node : nodes) awaited.insert(node.name);
  const auto strike_off = [&](const wire::Reply& reply) {
    const auto* page = std::get_if<wire::NodePage>(&reply);
    if (page == nullptr) return false;
    for (const auto& node : page->nodes) {
      if (node.responding && node.daemon_start_time != 0) awaited.erase(node.config.name);
    }
    return page->more;
  };
  const bool all_came = comes_true(kRegistrationPatience, [&] {
    std::ignore = ask(setup.socket_path, {.body = wire::ListNodes{.with_hidden = true}}, strike_off);
    return awaited.empty();
  });
  if (all_came) return {};
  return fail(format("the controller has not heard from {}; see {} and {}",
                     fold_hostlist(std::vector(awaited.begin(), awaited.end())), setup.controller_log,
                     setup.log_of(node_daemon(*awaited.begin()))));
}

Result<> await_welcome(const Setup& setup) {
  Result<> pinged;
  const bool settled = comes_true(kRegistrationPatience, [&] {
    pinged = ask(setup.socket_path, {.body = wire::Ping{}}, [](const auto& /*pong*/) { return false; });
    return pinged || !pinged.error().detail.empty();
  });
  if (pinged) return {};
  return fail(format("{}. The daemon goes on trying; see {}", settled ? pinged.error().detail : "no controller answers",
                     setup.log_of(node_daemon(setup.node_name))));
}

Result<> ask(const std::string& socket_path, const wire::Request& request,
             const std::function<bool(const wire::Reply&)>& on_reply) {
  const auto fd = wire::connect_unix(socket_path);
  if (!fd) return fail(fd.error());
  SLUICE_TRY(wire::send_frame(fd->get(), wire::encode(request)));
  for (wire::FrameBuffer buffer;;) {
    const auto frame = wire::receive_frame(fd->get(), buffer, kAnswerTimeoutMs);
    const auto reply = frame ? wire::decode<wire::Reply>(*frame) : fail(frame.error());
    if (!reply) return fail(reply.error());
    if (const auto* error = std::get_if<Error>(&*reply)) return fail(*error);
    if (!on_reply(*reply)) return {};
  }
}

}  // namespace sluice::daemon
