#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <tuple>

#include "base/address.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "config/config.h"
#include "controller/version_records.h"
#include "daemon/addresses.h"
#include "daemon/launch.h"
#include "daemon/running.h"
#include "daemon/shared_keys.h"
#include "daemon/this_host.h"
#include "daemon/verbs.h"
#include "net/tcp.h"
#include "store/move.h"
#include "wire/socket_places.h"

namespace sluice::daemon {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxLocalNodes = 1024;

// The folder's own slurm.conf follows the hardware, until somebody edits it.
Result<> refresh_own_config(const ClusterFolder& folder, const std::string& path) {
  const auto copy_path = folder.file("run/generated.conf");
  const auto present = read_file(path);
  if (::access(path.c_str(), F_OK) == 0 && (!present || read_file(copy_path) != *present)) return {};
  const auto hardware = find_hardware();
  SLUICE_TRY(hardware);
  const auto text = config_for(host_name(), *hardware);
  if (present == text) return {};
  SLUICE_TRY(replace_file(copy_path, text, 0644, Durability::ProcessCrash));
  return replace_file(path, text, 0644, Durability::PowerLoss);
}

struct NodePlaces {
  std::vector<Daemon> here;
  std::vector<std::string> elsewhere;
};

NodePlaces place_nodes(const ClusterConfig& config, bool all_here) {
  NodePlaces places;
  for (const auto& node : config.nodes) {
    if (node.state == InitialNodeState::Cloud || node.state == InitialNodeState::Future) continue;
    if (all_here || names_this_host(node.host_name) || names_this_host(node.address)) {
      places.here.push_back(node_daemon(node.name));
    } else {
      places.elsewhere.push_back(node.name);
    }
  }
  return places;
}

// A version may have other nodes than the files. A shared store may be out of reach, which must not hold up a start.
NodePlaces place_nodes_in_force(const ClusterConfig& files, const Setup& setup) {
  const bool asks = setup.store_url.empty() ? ::access(setup.store_path.c_str(), F_OK) == 0 : setup.local_nodes;
  const auto applied =
      asks ? controller::read_configuration_in_force(store_of(setup), setup.config_path) : std::nullopt;
  return place_nodes(applied ? *applied : files, setup.local_nodes);
}

// Slurm needs SlurmctldHost, so a file without it describes no real hosts.
bool is_sketch(const ClusterConfig& config) {
  return config.daemons.controllers.empty() && !place_nodes(config, false).elsewhere.empty();
}

Result<> check_places(const Setup& setup, const NodePlaces& nodes) {
  if (nodes.here.size() > kMaxLocalNodes) {
    return fail(format("that is {} node daemons, and one host runs at most {}", nodes.here.size(), kMaxLocalNodes));
  }
  if (!nodes.here.empty() || nodes.elsewhere.empty() || !is_loopback(setup.listen_address)) return {};
  return fail(
      format("none of the nodes ({}) is this host ({}), and the controller would listen on loopback only. "
             "With --local-nodes they all run here",
             fold_hostlist(nodes.elsewhere), host_name()));
}

// Commands look for the socket beside the file that SLURM_CONF names. False if that folder is read-only.
Result<bool> link_socket(const Setup& setup) {
  const auto link = resolve_path(real_path(std::string(folder_of(setup.config_path))), wire::kSocketName);
  std::error_code error;
  if (link == setup.socket_path || fs::read_symlink(link, error) == setup.socket_path) return true;
  if (fs::exists(link, error)) return fail(format("{} belongs to another cluster, which is not down", link));
  fs::remove(link, error);
  fs::create_symlink(setup.socket_path, link, error);
  return !error;
}

// What the caller's shell lacks for commands to reach this cluster.
std::string needed_exports(const ClusterFolder& folder, const Setup& setup, bool linked) {
  const auto variable = [](const char* name) { return std::string(std::getenv(name) ? std::getenv(name) : ""); };
  const auto programs = std::string(folder_of(sibling_program("sbatch")));
  const auto path = split_copy(variable("PATH"), ":");
  const auto first =
      std::ranges::find_if(path, [](const auto& at) { return ::access((at + "/sbatch").c_str(), X_OK) == 0; });
  std::string lines;
  if (first == path.end() || real_path(*first + "/sbatch") != real_path(programs + "/sbatch")) {
    lines += format("  export PATH=\"{}:$PATH\"\n", programs);
  }
  const auto system_socket = resolve_path(wire::kSystemSocketFolder, wire::kSocketName);
  const bool found_by_default =
      setup.socket_path == system_socket || (folder.is_default() && ::access(system_socket.c_str(), F_OK) != 0);
  const bool found_by_config = linked && real_path(variable("SLURM_CONF")) == real_path(setup.config_path);
  const auto named = variable("SLUICE_SOCKET");
  if (named.empty() ? !found_by_config && !(found_by_default && variable("SLURM_CONF").empty())
                    : real_path(named) != setup.socket_path) {
    lines += format("  export SLUICE_SOCKET=\"{}\"\n", setup.socket_path);
  }
  return lines;
}

void report(const ClusterFolder& folder, const Arguments& arguments, const Setup& setup, const NodePlaces& nodes,
            bool started, bool linked) {
  std::vector<std::string> names;
  names.reserve(nodes.here.size());
  for (const auto& node : nodes.here) names.push_back(node.name);
  say(arguments,
      format("The cluster is {}up, with {}{}.", started ? "" : "already ",
             names.empty() ? "no node on this host" : (names.size() == 1 ? "node " : "nodes ") + fold_hostlist(names),
             ::geteuid() == 0 ? "" : ", for you alone"));
  if (setup.local_nodes) say(arguments, "All nodes run on this host, and their definitions are taken on trust.");
  if (!nodes.elsewhere.empty()) {
    const auto* way = is_loopback(setup.listen_address)
                          ? "The controller listens on loopback only, so these get no jobs"
                          : "These join with a token from 'sluice hosts token'";
    say(arguments, format("{}: {}.", way, fold_hostlist(nodes.elsewhere)));
  } else if (!is_loopback(setup.listen_address)) {
    say(arguments, "Other hosts join with a token from 'sluice hosts token'.");
  }
  say(arguments, format("Its configuration is {}, and its log {}.\nTo go on:\n{}  sinfo\n"
                        "  sbatch --wrap 'echo hello'\n  sluice down{}",
                        setup.config_path, setup.controller_log, needed_exports(folder, setup, linked),
                        folder.is_default() ? "" : " --dir " + folder.path()));
}

Result<> start_all(const ClusterFolder& folder, const Arguments& arguments, const Setup& setup,
                   const NodePlaces& nodes) {
  const auto linked = link_socket(setup);
  if (linked && arguments.no_start) {
    folder.remember_store(setup);
    SLUICE_TRY(provide_credentials(folder, {the_controller()}));
    return provide_credentials(folder, nodes.here);
  }
  const auto controllers = linked ? start_daemons(folder, setup, {the_controller()}) : fail(linked.error());
  const auto node_daemons = controllers ? start_daemons(folder, setup, nodes.here) : fail(controllers.error());
  if (!node_daemons) return fail(node_daemons.error());
  folder.remember_store(setup);
  SLUICE_TRY(await_registration(setup, nodes.here));
  report(folder, arguments, setup, nodes, *controllers + *node_daemons != 0, *linked);
  return {};
}

// A cluster that runs, even in part, keeps its set-up and gets the daemons that it lacks.
Result<> complete(const ClusterFolder& folder, const Arguments& arguments, const Setup& setup) {
  if (!arguments.config_path.empty() && real_path(arguments.config_path) != real_path(setup.config_path)) {
    return fail(format("the cluster in {} runs with {}. Take it down, or give this one another folder with --dir",
                       folder.path(), setup.config_path));
  }
  if (arguments.local_nodes && !setup.local_nodes)
    return fail("the cluster runs without --local-nodes; take it down first");
  const auto loaded = config::load_for_daemon(setup.config_path);
  if (!loaded) return fail(loaded.error());
  const auto nodes = place_nodes_in_force(loaded->config, setup);
  SLUICE_TRY(check_places(setup, nodes));
  return start_all(folder, arguments, setup, nodes);
}

// Without a file named, it has the one that it had last time.
Result<> start_afresh(const ClusterFolder& folder, const Arguments& arguments, const Setup& last) {
  const auto own_config = folder.file("slurm.conf");
  auto path = arguments.config_path.empty() ? last.config_path : arguments.config_path;
  if (path.empty()) path = own_config;
  if (path == own_config && (arguments.config_path.empty() || path == last.config_path)) {
    SLUICE_TRY(refresh_own_config(folder, path));
  }
  const auto loaded = config::load_for_daemon(path);
  if (!loaded) return fail(loaded.error());
  auto setup = folder.lay_out(loaded->config.daemons, folder_of(path));
  setup.config_path = path;
  setup.store_url = loaded->config.store_url;
  setup.local_nodes =
      arguments.local_nodes || is_sketch(loaded->config) || (arguments.config_path.empty() && last.local_nodes);
  SLUICE_TRY(choose_addresses(setup, loaded->config.daemons, arguments.name, last));
  // With SLURM_CONF set, a bare `sluice up` names the file too, and must still start what ran before.
  if (last.local_nodes && path == last.config_path && !check_places(setup, place_nodes(loaded->config, false)))
    setup.local_nodes = true;
  const auto nodes = place_nodes_in_force(loaded->config, setup);
  SLUICE_TRY(check_places(setup, nodes));
  if (nodes.here.size() == 1) setup.node_name = nodes.here.front().name;
  SLUICE_TRY(store::check_not_left_behind(store_of(setup)));
  if (path == last.config_path) SLUICE_TRY(folder.check_store_remains(setup));
  SLUICE_TRY(check_shared_keys(folder, setup, loaded->config));
  SLUICE_TRY(folder.write_setup(setup));
  auto outcome = start_all(folder, arguments, setup, nodes);
  if (!outcome) std::ignore = stop_daemons(folder, setup);
  return outcome;
}

}  // namespace

Result<> up(const ClusterFolder& folder, const Arguments& arguments) {
  const auto& named = arguments.config_path;
  const bool has_joined = folder.read_setup().value_or(Setup{}).joined;
  if (!has_joined && !named.empty() && ::access(named.c_str(), R_OK) != 0) return fail_errno(named);
  SLUICE_TRY(folder.create());
  const auto lock = folder.lock();
  if (!lock) return fail(lock.error());
  const auto last = folder.has_setup() ? folder.read_setup() : Setup{};
  if (!last) return fail(last.error());
  if (last->joined) return start_joined(folder, arguments, *last);
  const bool runs = !running(folder, {the_controller()}).empty() || !running(folder, folder.known_nodes()).empty();
  return runs ? complete(folder, arguments, *last) : start_afresh(folder, arguments, *last);
}

}  // namespace sluice::daemon
