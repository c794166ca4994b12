// What the sluiced program can do. Each verb has a file.
#pragma once

#include <unistd.h>

#include <string>
#include <tuple>
#include <vector>

#include "base/text.h"
#include "daemon/cluster_folder.h"
#include "daemon/serving.h"
#include "store/location.h"

namespace sluice::daemon {

struct Arguments {
  std::string config_path;  // From --conf or SLURM_CONF; absolute.
  std::string folder;
  bool local_nodes = false;
  bool kill_jobs = false;
  bool quiet = false;
  Daemon daemon;  // For the verbs that name one.
  std::vector<std::string> files;
  bool force = false;
  bool run_pending = false;
  bool dry_run = false;
  std::string delimiter = "|";
  std::string name;  // What this host goes by.
  std::string definition;
  std::string patience = "5";
  bool no_start = false;
  bool json = false;
  std::string root = "/";
  std::string user;
  std::string controller;  // To join.
  std::string token_file;
  bool files_only = false;
  std::string slurm_programs;
  std::string since;
};

Result<> up(const ClusterFolder& folder, const Arguments& arguments);
Result<> join_cluster(const ClusterFolder& folder, const Arguments& arguments);
// What `up` does on a host that has joined.
Result<> start_joined(const ClusterFolder& folder, const Arguments& arguments, const Setup& setup);
Result<> down(const ClusterFolder& folder, const Arguments& arguments);
Result<> back_up(const ClusterFolder& folder, const Arguments& arguments);
Result<> restore(const ClusterFolder& folder, const Arguments& arguments);
Result<> import(const ClusterFolder& folder, const Arguments& arguments);
Result<> migrate(const ClusterFolder& folder, const Arguments& arguments);
Result<> move_store(const ClusterFolder& folder, const Arguments& arguments);

// Runs the daemon in this process, with its log on standard error.
Result<> serve(const ClusterFolder& folder, const Arguments& arguments);
Result<> serve_as(const ClusterFolder& folder, const Arguments& arguments, const ServingOptions& options);
Result<> start_one(const ClusterFolder& folder, const Arguments& arguments);
Result<> kill_one(const ClusterFolder& folder, const Arguments& arguments);
Result<> reopen_logs(const ClusterFolder& folder, const Arguments& arguments);
// Of the controller, or of all node daemons and their supervisors.
Result<> print_pids(const ClusterFolder& folder, const Arguments& arguments);

inline store::Location store_of(const Setup& setup) { return store::Location(setup.store_path, setup.store_url); }

// A line on standard output, unless --quiet.
inline void say(const Arguments& arguments, std::string_view line) {
  if (!arguments.quiet) std::ignore = write_all(STDOUT_FILENO, format("{}\n", line));
}

}  // namespace sluice::daemon
