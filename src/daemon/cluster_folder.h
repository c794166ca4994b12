// The folder that holds a cluster on this host, and what `sluice up` or `sluice join` noted there for its daemons.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/file.h"
#include "model/cluster.h"
#include "net/link.h"

namespace sluice::daemon {

// A daemon goes by what its certificate says.
using Daemon = net::PeerIdentity;
inline Daemon the_controller() { return {net::Role::Controller, "controller"}; }
inline Daemon node_daemon(std::string name) { return {net::Role::Node, std::move(name)}; }
inline bool is_controller(const Daemon& daemon) { return daemon.role == net::Role::Controller; }
// "the controller" or "node n1"
std::string describe(const Daemon& daemon);
using sluice::describe;

constexpr const char* kLoopback = "127.0.0.1";
// Slurm's, for where other hosts must know the port and no file gives it.

// Fixed for as long as any of the daemons runs. Paths are absolute, and in those of nodes %n is the node's name.
struct Setup {
  std::string config_path;
  std::string socket_path;
  std::string store_path;
  std::string store_url;
  std::string spool_folder;
  std::string controller_log;
  std::string node_log;
  std::string controller_debug;
  std::string node_debug;
  std::uint16_t port = 0;
  std::uint16_t rest_port = 0;
  bool local_nodes = false;  // Nodes run here, as whatever hardware their definitions claim.
  std::string controller_syslog_debug;
  // This host's controller, or the one that it joined: its SlurmctldHost, and where nodes here dial it.
  std::string controller_name;
  std::string controller_address = kLoopback;
  std::string listen_address = kLoopback;
  std::string other_controllers;  // Their addresses, between commas.
  std::string node_name;          // If just one node daemon runs here.
  bool joined = false;            // No controller runs here.
  bool is_login = false;
  std::string definition;  // Keys of a NodeName line, should the cluster have no such node.

  std::string spool_of(const std::string& node) const;
  std::string log_of(const Daemon& daemon) const;
};

class ClusterFolder {
 public:
  // `folder` if one is given; else the cluster that `config_path` last ran in; else the caller's default one.
  static Result<ClusterFolder> find(const std::string& folder, const std::string& config_path);

  const std::string& path() const { return path_; }
  bool is_default() const;
  // Whether a cluster has ever been started here.
  bool has_setup() const;
  Result<> create() const;
  // Waits its turn. Daemons are started and stopped only while it is held.
  Result<UniqueFd> lock() const;

  Result<Setup> read_setup() const;
  Result<> write_setup(const Setup& setup) const;
  // An empty store in the place of one that has gone would give ids out again, and kill the jobs that run.
  void remember_store(const Setup& setup) const;
  Result<> check_store_remains(const Setup& setup) const;

  std::string file(std::string_view name) const { return resolve_path(path_, name); }
  std::string socket_path() const;
  std::string node_socket_path(const Setup& setup, const std::string& node) const;
  // The socket, the store, the spool and the logs, where `asked` puts them or else in this folder.
  Setup lay_out(const DaemonSettings& asked, std::string_view config_folder) const;
  std::string authority_path() const { return file("keys/authority.pem"); }
  std::string credentials_path(const Daemon& daemon) const;
  std::string pid_lock_path(const Daemon& daemon) const;
  // All that have ever run here.
  std::vector<Daemon> known_nodes() const;

 private:
  explicit ClusterFolder(std::string path) : path_(std::move(path)) {}

  std::string path_;
};

// Absolute, and without links or dots as far as it exists.
std::string real_path(const std::string& path);

}  // namespace sluice::daemon
