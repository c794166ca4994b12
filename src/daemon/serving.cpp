#include "daemon/serving.h"

#include <csignal>

#include "daemon/process.h"
#include "log/log.h"

namespace sluice::daemon {

Result<Serving> begin_serving(const ClusterFolder& folder, const Daemon& daemon) {
  auto setup = folder.read_setup();
  if (!setup) return fail(setup.error());
  // After a boot, /run is empty.
  SLUICE_TRY(folder.create());
  // Until the log is open, and for a node's SIGHUP always, these would end it.
  for (const int number : {SIGHUP, SIGUSR2}) std::signal(number, [](int /*number*/) {});
  auto lock = take_pid_lock(folder.pid_lock_path(daemon));
  if (!lock) return fail(lock.error());
  const auto level = log::parse_level(is_controller(daemon) ? setup->controller_debug : setup->node_debug);
  log::set_level(level.value_or(log::Level::Info));
  if (is_controller(daemon)) log::set_syslog_level(setup->controller_syslog_debug);
  const auto log_path = setup->log_of(daemon);
  const bool is_asked_for = log_path != folder.lay_out({}, "").log_of(daemon);
  SLUICE_TRY(log::open(is_controller(daemon) ? "sluiced" : "sluice-node", log_path, is_asked_for));
  // A failed write is an error, not the end. Unlike SIG_IGN, a handler does not pass to the programs that we start.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, [](int /*number*/) {});
  return Serving{std::move(*setup), std::move(*lock)};
}

}  // namespace sluice::daemon
