#include "daemon/serving.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>
#include <cstddef>
#include <cstdlib>

#include "base/process.h"
#include "daemon/process.h"
#include "log/log.h"

namespace sluice::daemon {

Result<Serving> begin_serving(const ClusterFolder& folder, const Daemon& daemon, const ServingOptions& options) {
  if (!options.process_name.empty()) ::prctl(PR_SET_NAME, options.process_name.c_str());
  auto setup = folder.read_setup();
  if (!setup) return fail(setup.error());
  // After a boot, /run is empty.
  SLUICE_TRY(folder.create());
  // Until the log is open, and for a node's SIGHUP always, these would end it.
  for (const int number : {SIGHUP, SIGUSR1, SIGUSR2}) std::signal(number, [](int /*number*/) {});
  auto lock = take_pid_lock(folder.pid_lock_path(daemon));
  if (!lock) return fail(lock.error());
  const auto level = log::parse_level(is_controller(daemon) ? setup->controller_debug : setup->node_debug);
  log::set_level(options.verbose ? log::Level::Debug : level.value_or(log::Level::Info));
  if (is_controller(daemon)) log::set_syslog_level(setup->controller_syslog_debug);
  const auto log_path = options.log_path.empty() ? setup->log_of(daemon) : options.log_path;
  const bool is_asked_for = log_path != folder.lay_out({}, "").log_of(daemon);
  SLUICE_TRY(log::open(is_controller(daemon) ? "sluiced" : "sluice-node", log_path, is_asked_for));
  // A failed write is an error, not the end. Unlike SIG_IGN, a handler does not pass to the programs that we start.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, [](int /*number*/) {});
  if (options.tells_systemd) tell_systemd_ready();
  return Serving{std::move(*setup), std::move(*lock)};
}

void tell_systemd_ready() {
  constexpr std::string_view kReady = "READY=1";
  const auto path = environment_value("NOTIFY_SOCKET").value_or("");
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) return;
  path.copy(address.sun_path, path.size());
  if (path.front() == '@') address.sun_path[0] = '\0';
  const UniqueFd fd(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ::sendto(fd.get(), kReady.data(), kReady.size(), 0, reinterpret_cast<const sockaddr*>(&address),
           offsetof(sockaddr_un, sun_path) + path.size());
  ::unsetenv("NOTIFY_SOCKET");
}

}  // namespace sluice::daemon
