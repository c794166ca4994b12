// A cluster as its configuration defines it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/ids.h"
#include "model/gres.h"
#include "model/license.h"
#include "model/preemption.h"
#include "model/priority.h"
#include "model/privacy.h"
#include "model/retention.h"
#include "model/topology.h"
#include "model/tres.h"

namespace sluice {

struct Setting {
  std::string key;
  std::string value;
  bool operator==(const Setting&) const = default;
};

enum class InitialNodeState : std::uint8_t { Unknown, Down, Drain, Fail, Future, Cloud };

struct NodeConfig {
  std::string name;
  std::string host_name;   // Defaults to the name.
  std::string address;     // Defaults to the host name.
  std::uint32_t cpus = 0;  // What can be allocated: all threads, or all cores.
  std::uint32_t boards = 0;
  std::uint32_t sockets = 0;  // Of all boards.
  std::uint32_t cores_per_socket = 0;
  std::uint32_t threads_per_core = 0;
  Megabytes memory = 0;  // 0 in the file: what the node reports.
  Megabytes tmp_disk = 0;
  std::uint32_t weight = 0;
  std::vector<std::string> features;
  std::string gres;
  InitialNodeState state = InitialNodeState::Unknown;
  std::string reason;
  std::uint32_t gres_layout = 0;  // Into ClusterConfig::gres_layouts.
  std::uint32_t restricted_cores_per_gpu = 0;
  // Kept from jobs. The CPUs are numbered as in NodeShare::cpu_ids, and follow from the count of cores if that is set.
  std::uint32_t specialized_cores = 0;
  IndexSet specialized_cpus;
  Megabytes specialized_memory = 0;
  std::string topology;                        // As typed: "fabric:spine:leaf1,racks:b2"
  std::vector<std::string> inactive_features;  // Those of `features` that take a reboot. The controller fills it in.
  std::string parameters;                      // Added to SlurmdParameters.
  // For laying out the GPUs that it reports: its Gres as typed, and the lines of gres.conf that name it.
  std::string declared_gres;
  std::vector<std::uint32_t> gres_lines;
  std::optional<Seconds> suspend_time;
  std::string cpu_bind;
};

enum class PartitionState : std::uint8_t { Up, Down, Drain, Inactive };
enum class OverSubscribe : std::uint8_t { No, Exclusive, Yes, Force };

// Unset optionals defer to the cluster's.
struct MemoryPolicy {
  std::optional<Megabytes> default_per_cpu;
  std::optional<Megabytes> default_per_node;
  std::optional<Megabytes> max_per_cpu;
  std::optional<Megabytes> max_per_node;
};

struct PartitionConfig {
  std::string name;
  std::vector<NodeIndex> nodes;  // Ascending.
  std::string node_list;         // The same, folded.
  std::string node_sets;
  bool is_default = false;
  PartitionState state = PartitionState::Up;
  Seconds default_time = 0;  // 0: max_time.
  Seconds max_time = kForever;
  std::optional<Seconds> over_time_limit;
  std::uint32_t min_nodes = 0;
  std::uint32_t max_nodes = kUnlimited;
  std::uint32_t max_cpus_per_node = kUnlimited;
  MemoryPolicy memory;
  // Empty: all.
  std::vector<std::string> allow_groups;
  std::vector<std::string> allow_accounts;
  std::vector<std::string> allow_qos;
  std::vector<std::string> deny_accounts;
  std::vector<std::string> deny_qos;
  std::string alloc_nodes;
  std::string alternate;
  bool hidden = false;
  bool root_only = false;
  std::optional<bool> disable_root_jobs;
  bool requires_reservation = false;
  bool exclusive_user = false;
  bool least_loaded = false;  // LLN
  OverSubscribe over_subscribe = OverSubscribe::No;
  std::uint32_t jobs_per_resource = 0;  // The count of YES:N and FORCE:N.
  std::uint32_t priority_tier = 1;
  std::uint32_t priority_job_factor = 1;
  Seconds grace_time = 0;
  std::uint32_t default_cpus_per_gpu = 0;  // 0, here and below: the cluster's.
  Megabytes default_memory_per_gpu = 0;
  std::uint32_t max_cpus_per_socket = kUnlimited;
  std::string qos;
  std::string billing_text;  // TRESBillingWeights, as typed.
  std::vector<TresWeight> billing_weights;
  TresList tres;                  // What is tracked of its nodes. The controller fills it in.
  std::string select_parameters;  // CR_CORE or CR_SOCKET, with or without _MEMORY.
  std::string topology;
  bool exclusive_topology = false;
  std::optional<PreemptMode> preempt_mode;
  std::optional<Seconds> suspend_time;
  std::optional<Seconds> suspend_timeout;
  std::optional<Seconds> resume_timeout;
  bool power_down_on_idle = false;
  std::string cpu_bind;
};

struct NodeSet {
  std::string name;
  std::vector<NodeIndex> nodes;
  // What takes in nodes that are created later: a feature, and ALL or earlier sets.
  std::string feature;
  std::vector<std::string> sets;
};

enum class PartitionLimitCheck : std::uint8_t { No, Any, All };
enum class KeptEdits : std::uint8_t { None, State, All };  // ReconfigFlags=KeepPartState, KeepPartInfo
enum class Consumable : std::uint8_t { Cpu, Core, Socket, Node };

// The settings that node daemons and supervisors need. The controller sends them.
struct NodeSettings {
  std::string cluster_name;
  Seconds kill_wait = 30;
  Seconds wait_time = 0;
  Seconds node_timeout = 300;  // SlurmdTimeout; 0 is never.
  bool kill_on_bad_exit = false;
  bool append_output = false;  // JobFileAppend
  bool use_interactive_step = false;
  std::string interactive_step_options;
  std::vector<int> propagated_limits;  // RLIMIT_*
  std::string mpi_default;
  std::string task_plugin_param;
  std::string tmp_fs;
  std::uint32_t max_step_count = 40'000;
  std::uint32_t max_tasks_per_node = 512;
  bool trust_configured_hardware = false;  // SlurmdParameters=config_overrides
  bool cpus_are_threads = false;           // CR_CPU: steps take single threads, not whole cores.
  bool pack_nodes = false;                 // CR_Pack_Nodes
  bool fill_sockets_in_turn = false;       // CR_CORE_DEFAULT_DIST_BLOCK
  Seconds gather_interval = 30;
  std::string task_prolog;
  std::string task_epilog;
  std::string srun_prolog;
  std::string srun_epilog;
  Seconds task_hook_timeout = 300;
  bool exclusive_is_whole = false;  // srun_exclusive_allocation
};

struct SchedulingSettings {
  Consumable consumable = Consumable::Core;
  bool memory_is_consumable = true;
  bool one_task_per_core = false;
  bool least_loaded = false;  // CR_LLN
  bool pack_nodes = false;
  bool backfill = true;
  bool basic_priority = false;        // priority/basic
  bool fill_sockets_in_turn = false;  // CR_CORE_DEFAULT_DIST_BLOCK
  bool enforce_gres_binding = false;
  bool shares_may_span_gpus = false;  // MULTIPLE_SHARING_GRES_PJ
  bool least_loaded_gpu = false;      // LL_SHARED_GRES
  bool one_task_per_shared_gpu = false;
  bool jobs_may_specialize = false;  // AllowSpecResourcesUsage
  bool topology_optional = false;    // TopologyParam=TopoOptional
  Seconds max_switch_wait = 300;
  std::uint32_t backfill_depth = 500;      // bf_max_job_test
  bool shortest_first = false;             // bf_shortest_first
  bool allow_unknown_preferences = false;  // ignore_prefer_validation
};

struct ControllerHost {
  std::string name;
  std::string address;  // Numeric, or a name to look up. Defaults to the name.
};

// The settings that only the daemons' start-up reads. Empty or 0 where the file is silent.
struct DaemonSettings {
  std::vector<ControllerHost> controllers;
  bool listen_on_own_address = false;  // NoCtldInAddrAny
  std::uint16_t controller_port = 0;
  std::string state_folder;  // StateSaveLocation
  std::string spool_folder;  // SlurmdSpoolDir, with any %n
  std::string controller_log;
  std::string node_log;
  std::string controller_debug;
  std::string node_debug;
  std::string controller_syslog_debug;
  std::string node_syslog_debug;
};

struct RestSettings {
  std::vector<std::string> listen;  // URLs. Empty: a port on loopback.
  std::string certificate_path;
  std::string private_key_path;
  std::vector<std::string> host_names;
  bool only_socket = false;
  bool plain_beyond_loopback = false;
  bool open_metrics = false;
  // AuthAltParameters
  std::string token_key_path;
  std::string key_set_path;
  std::string user_claim;
  bool only_admins_make_tokens = false;
  Seconds max_token_life = 0;  // For those who are not administrators. 0: any.
};

// SlurmctldParameters=rl_*: each user has a bucket of tokens, and a request takes one.
struct RateLimitSettings {
  bool enabled = false;
  std::uint32_t bucket_size = 30;
  std::uint32_t refill_rate = 2;
  Seconds refill_period = 1;
  Seconds log_interval = 0;  // Negative: never.
  std::uint32_t table_size = 8192;
};

struct MetricsSettings {
  std::vector<std::string> readers;  // MetricsAuthUsers
  bool ignore_private_data = false;
};

struct DeviceSettings;
struct HookSettings;
struct NodeDirectory;
struct PluginSettings;
struct NodeTemplates;
struct PowerSettings;
struct CloudSettings;
struct ConfinementConfig;
struct HealthSettings;

struct AccountingSettings {
  bool declared = false;  // The file names slurmdbd, so even root's jobs get an account.
  // AccountingStorageEnforce, with all that its words imply.
  bool enforce_associations = false;
  bool enforce_limits = false;
  bool enforce_safely = false;
  bool enforce_qos = false;
  bool enforce_wckeys = false;
  bool record_jobs = true;
  bool record_steps = true;
  bool track_wckeys = false;
  std::vector<Tres> tracked;  // Beyond standard_tres(), in the file's order.
};

struct SeveralClustersSettings {
  std::vector<std::string> external_hosts;  // AccountingStorageExternalHost
  bool federated_view = false;              // FederationParameters=fed_display
  bool local_singletons = false;            // DependencyParameters=disable_remote_singleton
};

struct BigQuerySettings {
  std::string table;  // PROJECT.DATASET.TABLE. Empty: nothing is exported.
  std::string url;
  std::string key_file;
  std::string metadata_host;
  bool operator==(const BigQuerySettings&) const = default;
};

struct ClusterConfig {
  std::string path;  // Of slurm.conf.
  NodeSettings node;
  SchedulingSettings scheduling;
  DaemonSettings daemons;
  std::string store_url;           // Empty: SQLite.
  Seconds controller_timeout = 5;  // SlurmctldTimeout
  std::string admin_user;          // SlurmUser
  JobId first_job_id = 1;
  JobId max_job_id = 67'043'328;
  std::uint32_t max_array_size = 10'000'001;
  std::uint32_t max_array_tasks = kUnlimited;  // SchedulerParameters=max_array_tasks
  std::uint32_t max_job_count = 20'000'000;    // Array tasks count one each.
  Seconds min_job_age = 300;                   // 0: never forget.
  Seconds over_time_limit = 0;
  Seconds requeue_delay = 120;
  std::uint32_t return_to_service = 0;
  bool job_requeue = true;
  bool kill_invalid_dependencies = false;
  bool disable_root_jobs = false;
  bool keep_scripts = false;  // AccountingStoreFlags
  bool keep_environments = false;
  PartitionLimitCheck enforce_partition_limits = PartitionLimitCheck::No;
  MemoryPolicy memory;
  std::vector<NodeConfig> nodes;                        // In host_name_less order.
  std::shared_ptr<const NodeDirectory> node_directory;  // Set by index_nodes().
  std::vector<NodeSet> node_sets;
  std::vector<PartitionConfig> partitions;  // In the file's order.
  std::vector<Setting> shown;               // Every key, as scontrol show config prints it.
  std::vector<std::string> gres_types;
  // What nodes have, GPUs first and by device. Nodes that are alike share one, and the first is empty.
  std::vector<std::vector<Gres>> gres_layouts = std::vector<std::vector<Gres>>(1);
  std::uint32_t default_cpus_per_gpu = 0;
  Megabytes default_memory_per_gpu = 0;
  std::vector<Topology> topologies{{.name = "default"}};  // The first is the cluster's default.
  std::vector<LicenseConfig> licenses;
  PrivateData private_data;     // slurm.conf's, which holds for every command.
  PrivateData private_records;  // slurmdbd.conf's: for sacct, sreport and sacctmgr.
  McsSettings mcs;
  Seconds reservation_overrun = 0;
  bool users_delete_reservations = false;
  UsageSettings usage;
  PrioritySettings priority;
  PreemptionSettings preemption;
  AccountingSettings accounting;
  RetentionPolicy retention;
  RestSettings rest;
  std::uint32_t max_node_count = 0;                     // 0: unset.
  std::shared_ptr<const NodeTemplates> node_templates;  // What the files say of nodes that are created later.
  RateLimitSettings rate_limit;
  MetricsSettings metrics;
  std::shared_ptr<const HealthSettings> health;          // Checks, cures and reboots: model/health.h. May be null.
  std::shared_ptr<const DeviceSettings> devices;         // Null: the defaults.
  std::shared_ptr<const HookSettings> hooks;             // Read it with hooks_of(), in model/hooks.h.
  std::shared_ptr<const ConfinementConfig> confinement;  // Null: the defaults.
  SeveralClustersSettings several_clusters;
  std::shared_ptr<const PluginSettings> plugins;  // model/plugins.h. Null if the site has none.
  std::shared_ptr<const PowerSettings> power;     // Read it with power_of(), in model/power.h.
  std::shared_ptr<const CloudSettings> cloud;     // Null without a CloudProvider line: model/cloud.h.
  BigQuerySettings bigquery;
  std::uint32_t max_automatic_requeues = 5;     // MaxBatchRequeue
  std::uint32_t max_script_bytes = kUnlimited;  // max_script_size
  bool users_may_shrink = true;
  KeptEdits kept_partition_edits = KeptEdits::None;
};

// Makes find_node() quicker, for a configuration whose nodes no longer change.
void index_nodes(ClusterConfig& config);
std::optional<NodeIndex> find_node(const ClusterConfig& config, std::string_view name);
const PartitionConfig* find_partition(const ClusterConfig& config, std::string_view name);
// The empty name is the default's.
const Topology* find_topology(const ClusterConfig& config, std::string_view name);
// A host list, in which node sets and ALL may stand. Ascending and without repeats; fails with InvalidNodeName.
Result<std::vector<NodeIndex>> resolve_nodes(const ClusterConfig& config, std::string_view list);
std::string fold_nodes(const ClusterConfig& config, const std::vector<NodeIndex>& nodes);

}  // namespace sluice
