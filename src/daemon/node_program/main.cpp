// What `sluiced node NAME` becomes. A program of its own keeps the controller's libraries out of every node's memory.
#include <malloc.h>

#include "base/address.h"
#include "daemon/process.h"
#include "daemon/serving.h"
#include "log/log.h"
#include "net/tcp.h"
#include "node/node_daemon.h"

namespace sluice::daemon {
namespace {

Result<> serve_as_node(const std::string& name, const std::string& folder_path, const ServingOptions& options) {
  // Its threads are few and brief, and each would keep a heap of its own.
  ::mallopt(M_ARENA_MAX, 1);
  const auto node = node_daemon(name);
  const auto folder = ClusterFolder::find(folder_path, "");
  const auto serving = folder ? begin_serving(*folder, node, options) : fail(folder.error());
  if (!serving) return fail(serving.error());
  const Setup& setup = serving->setup;
  SLUICE_TRY(make_folders(setup.spool_of(name), 0755));
  return node::run({
      .name = name,
      .spool_folder = setup.spool_of(name),
      .credentials_path = folder->credentials_path(node),
      .socket_path = folder->node_socket_path(setup, name),
      .controller = {setup.controller_name, setup.controller_address},
      .controller_port = setup.port,
      .listen_address = is_loopback(setup.listen_address) ? kLoopback : net::kAnyAddress,
      .supervisor_path = sibling_program(kSupervisorProgram),
      .is_login = setup.is_login,
      .definition = setup.joined ? std::optional(setup.definition) : std::nullopt,
  });
}

}  // namespace
}  // namespace sluice::daemon

int main(int argc, char** argv) {
  using namespace sluice;
  // NAME FOLDER, and as slurmd also LOG FLAGS
  daemon::ServingOptions options;
  if (argc == 5) {
    const std::string_view flags = argv[4];
    options = {argv[0], argv[3], flags.contains('v'), flags.contains('s')};
  }
  const auto outcome = argc == 3 || argc == 5 ? daemon::serve_as_node(argv[1], argv[2], options)
                                              : fail("start it with: sluiced node NAME");
  if (!outcome) log::error("{}", describe(outcome.error()));
  return outcome ? 0 : 1;
}
