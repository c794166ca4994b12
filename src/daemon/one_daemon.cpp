// The verbs for a single daemon or side of a cluster that `sluice up` has set up.
#include <unistd.h>

#include <csignal>

#include "base/text.h"
#include "controller/controller.h"
#include "daemon/launch.h"
#include "daemon/process.h"
#include "daemon/running.h"
#include "daemon/serving.h"
#include "daemon/verbs.h"

namespace sluice::daemon {

Result<> serve(const ClusterFolder& folder, const Arguments& arguments) { return serve_as(folder, arguments, {}); }

Result<> serve_as(const ClusterFolder& folder, const Arguments& arguments, const ServingOptions& options) {
  if (!is_controller(arguments.daemon)) {
    const auto setup = folder.read_setup();
    if (!setup) return fail(setup.error());
    const auto& name = arguments.daemon.name.empty() ? setup->node_name : arguments.daemon.name;
    if (name.empty()) return fail("this host is not exactly one node, so name the node");
    const auto program = sibling_program(kNodeProgram);
    if (options.process_name.empty()) {
      ::execl(program.c_str(), program.c_str(), name.c_str(), folder.path().c_str(), nullptr);
    } else {
      const auto flags = format("{}{}", options.verbose ? "v" : "", options.tells_systemd ? "s" : "");
      ::execl(program.c_str(), options.process_name.c_str(), name.c_str(), folder.path().c_str(),
              options.log_path.c_str(), flags.c_str(), nullptr);
    }
    return fail_errno(program);
  }
  const auto serving = begin_serving(folder, arguments.daemon, options);
  if (!serving) return fail(serving.error());
  const Setup& setup = serving->setup;
  SLUICE_TRY(make_folders(std::string(folder_of(setup.store_path)), 0700));
  const UserId user = ::geteuid();
  auto outcome = controller::run({
      .config_path = setup.config_path,
      .store_path = setup.store_path,
      .store_url = setup.store_url,
      .credentials_path = folder.credentials_path(the_controller()),
      .authority_path = folder.authority_path(),
      .socket_path = setup.socket_path,
      .name = setup.controller_name,
      .listen_address = setup.listen_address,
      .port = setup.port,
      .other_controllers = split_copy(setup.other_controllers),
      .rest_socket_path = resolve_path(folder_of(setup.socket_path), "rest.sock"),
      .rest_port = setup.rest_port,
      .only_user = user == 0 ? std::nullopt : std::optional(user),
      .trust_configured_hardware = setup.local_nodes,
      .supervisor_path = sibling_program(kSupervisorProgram),
      .scripts_folder = folder.file("site-scripts"),
  });
  if (outcome) folder.remember_store(setup);
  return outcome;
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

Result<> reopen_logs(const ClusterFolder& folder, const Arguments& /*arguments*/) {
  auto daemons = folder.known_nodes();
  daemons.push_back(the_controller());
  for (const auto& process : running(folder, daemons)) process.signal(SIGUSR2);
  return {};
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
