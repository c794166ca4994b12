// The verbs for a single daemon or side of a cluster that `sluice up` has set up.
#include <malloc.h>
#include <unistd.h>

#include <csignal>

#include "base/text.h"
#include "controller/controller.h"
#include "daemon/launch.h"
#include "daemon/running.h"
#include "daemon/verbs.h"
#include "log/log.h"
#include "node/node_daemon.h"

namespace sluice::daemon {
namespace {

Result<> serve_as_controller(const ClusterFolder& folder, const Setup& setup) {
  SLUICE_TRY(make_folders(std::string(folder_of(setup.store_path)), 0700));
  const UserId user = ::geteuid();
  return controller::run({
      .config_path = setup.config_path,
      .store_path = setup.store_path,
      .credentials_path = folder.credentials_path(the_controller()),
      .socket_path = setup.socket_path,
      .listen_address = kLoopback,
      .port = setup.port,
      .only_user = user == 0 ? std::nullopt : std::optional(user),
      .trust_configured_hardware = setup.local_nodes,
      .on_ready = [] { ::malloc_trim(0); },
  });
}

Result<> serve_as_node(const ClusterFolder& folder, const Setup& setup, const Daemon& node) {
  // Its threads are few and brief, and each would keep a heap of its own.
  ::mallopt(M_ARENA_MAX, 1);
  SLUICE_TRY(make_folders(setup.spool_of(node.name), 0755));
  return node::run({
      .name = node.name,
      .spool_folder = setup.spool_of(node.name),
      .credentials_path = folder.credentials_path(node),
      .socket_path = folder.node_socket_path(node.name),
      .controller_address = kLoopback,
      .controller_port = setup.port,
      .listen_address = kLoopback,
      .supervisor_path = sibling_program(kSupervisorProgram),
  });
}

}  // namespace

Result<> serve(const ClusterFolder& folder, const Arguments& arguments) {
  const auto& daemon = arguments.daemon;
  const auto setup = folder.read_setup();
  if (!setup) return fail(setup.error());
  const auto lock = take_pid_lock(folder.pid_lock_path(daemon));
  if (!lock) return fail(lock.error());
  const auto level = log::parse_level(is_controller(daemon) ? setup->controller_debug : setup->node_debug);
  log::set_level(level.value_or(log::Level::Info));
  // A failed write is an error, not the end. Unlike SIG_IGN, a handler does not pass to the programs that we start.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, [](int /*number*/) {});
  return is_controller(daemon) ? serve_as_controller(folder, *setup) : serve_as_node(folder, *setup, daemon);
}

Result<> start_one(const ClusterFolder& folder, const Arguments& arguments) {
  const auto setup = folder.read_setup();
  const auto lock = setup ? folder.lock() : fail(setup.error());
  if (!lock) return fail(lock.error());
  SLUICE_TRY(folder.create());
  SLUICE_TRY(start_daemons(folder, *setup, {arguments.daemon}));
  return {};
}

Result<> kill_one(const ClusterFolder& folder, const Arguments& arguments) {
  const auto process = running(folder, {arguments.daemon});
  if (process.empty()) return fail(format("{} does not run", describe(arguments.daemon)));
  return kill_processes(process);
}

Result<> print_pids(const ClusterFolder& folder, const Arguments& arguments) {
  const auto setup = folder.read_setup();
  if (!setup) return fail(setup.error());
  const auto print = [&](const std::vector<Process>& processes) {
    for (const auto& process : processes) say(arguments, std::to_string(process.pid));
  };
  const bool of_nodes = !is_controller(arguments.daemon);
  print(running(folder, of_nodes ? folder.known_nodes() : std::vector{the_controller()}));
  if (of_nodes) print(running_supervisors(folder, *setup));
  return {};
}

}  // namespace sluice::daemon
