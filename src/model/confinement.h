// How a site confines its jobs: cgroup.conf, the files of namespaces, oci.conf, and their keys in slurm.conf.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/job.h"

namespace sluice {

// As in Slurm, which shows it as 0:125.
constexpr ExitStatus kOutOfMemoryExit{.signal = 125};

// In the order of CgroupPlugin's words.
enum class CgroupVersion : std::uint8_t { Either, One, Two, None };

enum class CgroupDemand : std::uint8_t {
  None,
  Tracking,     // No limits, and only where the host allows it.
  SafeDefault,  // All limits, where the node's definition matches its hardware and the host allows it.
  Required,     // A node that cannot make them takes no jobs.
};

struct CgroupSettings {
  CgroupDemand demand = CgroupDemand::SafeDefault;
  CgroupVersion version = CgroupVersion::Either;
  std::string mount_point = "/sys/fs/cgroup";
  std::string slice = "system.slice";
  std::uint32_t systemd_wait_ms = 10'000;
  bool ignore_systemd = false;
  bool ignore_systemd_on_failure = false;
  std::vector<std::string> extra_controllers;
  bool cores = false;
  bool memory = false;
  bool swap = false;
  bool devices = false;
  double allowed_memory_percent = 100;
  double allowed_swap_percent = 0;
  double max_memory_percent = 100;
  double max_swap_percent = 100;
  Megabytes min_memory = 30;
  std::optional<std::uint32_t> swappiness;
};

struct PrivateFolder {
  std::string path;
  std::string base_path;  // Empty: the node's.
  std::string options;
  bool in_memory = false;
};

struct NamespaceSettings {
  std::string base_path;  // Empty: the node makes no namespaces.
  bool make_base_path = false;
  std::vector<PrivateFolder> folders;
  bool shared = false;
  bool own_pids = false;
  bool own_users = false;
  bool devices_by_job = false;  // disable_bpf_token
  std::string init_script;
  std::string user_script;
  std::string clone_script;
  std::string clone_epilog;
  Seconds clone_script_wait = 10;
  Seconds clone_epilog_wait = 10;
};

enum class VariablesFile : std::uint8_t { None, NulEnded, Lines };

struct OciSettings {
  std::string folder;  // ContainerPath
  std::string mount_folder;
  VariablesFile variables_file = VariablesFile::None;
  bool keep_files = false;
  bool ignore_config = false;
  std::vector<std::string> disabled_hooks;
  std::string excluded_variables;
  std::string excluded_runtime_variables;
  std::string run;
  std::string create;
  std::string start;
  std::string query;
  std::string kill;
  std::string remove;
  std::string srun_path;
  std::vector<std::string> srun_arguments;
};

struct TaskRules {
  bool oom_kills_step = false;
  bool kill_over_memory = false;
  std::uint32_t virtual_percent = 0;  // VSizeFactor
  std::uint32_t propagate_priority = 0;
  std::string unkillable_program;
  Seconds unkillable_timeout = 60;
};

struct NodeNamespaces {
  std::vector<std::string> nodes;  // Sorted.
  NamespaceSettings settings;
};

enum class NamespaceType : std::uint8_t { None, Folders, Linux };

struct ConfinementConfig {
  // What slurm.conf names.
  bool has_task_plugin = false;
  bool has_cgroup_plugin = false;
  bool tracks_by_cgroup = false;
  NamespaceType namespace_type = NamespaceType::None;
  TaskRules tasks;
  CgroupSettings cgroups;
  NamespaceSettings namespaces;
  std::vector<NodeNamespaces> node_namespaces;  // The last that names a node holds.
  std::optional<OciSettings> oci;
};

// The groups beneath which a node makes those of its jobs. Version 2 has only the first.
struct CgroupRoots {
  CgroupVersion version = CgroupVersion::None;
  std::string tracking;  // Has every process, and any limit on memory.
  std::string cores;
  std::string devices;
};

// What one node needs of all that.
struct NodeConfinement {
  TaskRules tasks;
  CgroupSettings cgroups;
  NamespaceSettings namespaces;
  std::optional<OciSettings> oci;
  std::vector<std::string> device_files;  // Of all its generic resources.
  // The node fills these in, and leaves in `cgroups` only what it enforces.
  Megabytes memory = 0;
  CgroupRoots roots;
  std::string spool_folder;
};

NodeConfinement confinement_of(const ClusterConfig& config, const NodeConfig& node);

}  // namespace sluice
