// What a user asked for. In these records 0, "" and an unset optional mean "not asked".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"

namespace sluice {

enum class Sharing : std::uint8_t { Default, Oversubscribe, Exclusive, ExclusiveUser, ExclusiveMcs, ExclusiveTopo };

// All that decides which nodes a job fits on. Jobs with equal Resources are alike to the scheduler.
struct Resources {
  std::uint32_t min_nodes = 0;
  std::uint32_t max_nodes = 0;             // -N4 sets both to 4.
  std::vector<std::uint32_t> node_counts;  // -N1,5,9: the only counts allowed, ascending.
  std::uint32_t tasks = 0;
  std::uint32_t cpus_per_task = 0;
  std::uint32_t tasks_per_node = 0;
  std::uint32_t tasks_per_socket = 0;
  std::uint32_t tasks_per_core = 0;
  std::uint32_t min_cpus_per_node = 0;
  std::uint32_t sockets_per_node = 0;
  std::uint32_t cores_per_socket = 0;
  std::uint32_t threads_per_core = 0;
  std::optional<Megabytes> memory_per_node;  // 0 is all of the node's.
  std::optional<Megabytes> memory_per_cpu;
  Megabytes tmp_disk = 0;
  std::string required_nodes;
  std::string excluded_nodes;
  std::string constraint;
  std::string prefer;
  std::string batch_constraint;
  std::string distribution;  // As typed after -m, already checked.
  Sharing sharing = Sharing::Default;
  bool contiguous = false;
  bool overcommit = false;
  bool spread = false;
  bool use_min_nodes = false;
  // "gres/gpu:a100:2,gres/shard:1", as scontrol shows them.
  std::string tres_per_job;
  std::string tres_per_node;
  std::string tres_per_socket;
  std::string tres_per_task;
  std::uint32_t tasks_per_gpu = 0;
  std::uint32_t cpus_per_gpu = 0;
  std::optional<Megabytes> memory_per_gpu;
  std::string licenses;
  std::string reservation;
  std::optional<bool> enforce_gres_binding;  // --gres-flags
  std::optional<bool> one_task_per_shared_gpu;
  std::uint32_t switches = 0;
  std::optional<Seconds> switch_wait;
  std::uint32_t segment = 0;
  bool spread_segments = false;
  bool consolidate_segments = false;
  std::uint32_t preempts_as = 0;  // The QOS whose rights it has under preempt/qos. The controller fills it in.
  std::optional<std::uint32_t> specialized_cores;
  std::optional<std::uint32_t> specialized_threads;
  std::string mcs_label;
  std::optional<std::uint32_t> yields_within;  // The notice of --signal=R:. The controller fills it in.
  bool only_active_features = false;           // No node may be rebooted for it. The controller fills it in.
  bool operator==(const Resources&) const = default;
};

// --signal
struct TimeWarning {
  int signal = 0;
  Seconds before = 0;
  bool batch_only = false;
  bool reservation = false;
};

enum class OpenMode : std::uint8_t { Default, Append, Truncate };

enum class JobKind : std::uint8_t {
  Batch,
  Srun,        // Ends with the srun that made it.
  Salloc,      // Ends with the salloc that made it.
  Detached,    // salloc --no-shell: once granted, it outlives the command.
  Unattended,  // Asked for over REST: no command ever holds it.
};

struct JobSpec {
  JobKind kind = JobKind::Batch;
  Resources resources;
  std::string name;
  std::string partitions;  // Comma-separated. The controller fills in the default.
  std::string account;
  std::string qos;
  std::string wckey;
  std::string comment;
  std::string admin_comment;
  std::string extra;
  Seconds time_limit = 0;  // kForever if asked to be unlimited.
  Seconds time_min = 0;
  Instant begin = 0;
  Instant deadline = 0;
  std::string dependency;  // As typed.
  std::string array;       // As typed, with any "%N".
  bool hold = false;
  std::int32_t nice = 0;
  std::optional<std::uint32_t> priority;
  std::optional<bool> requeue;
  std::optional<bool> kill_on_invalid_dependency;
  bool no_kill = false;
  TimeWarning warning;
  std::string work_dir;  // Absolute.
  std::string submit_dir;
  std::string submit_host;
  std::uint32_t submit_session = 0;
  std::string submit_line;
  std::string command;  // The script's path or srun's program; empty for --wrap and standard input.
  std::vector<std::string> arguments;
  // Patterns as typed, relative to work_dir.
  std::string input;
  std::string output;
  std::string error;
  OpenMode open_mode = OpenMode::Default;
  std::string mail_user;
  std::string mail_types;  // Upper case, comma-separated.
  std::string profile;
  std::string network;
  // Root may submit for another user (--uid, --gid).
  std::optional<UserId> run_as_user;
  std::optional<GroupId> run_as_group;
  std::string gres_binding;   // As --tres-bind takes it, already checked.
  bool time_granted = false;  // An administrator changed the limit, so it may exceed the partition's.
  bool reboot = false;
  std::optional<Seconds> delay_boot;
  std::string cpu_frequency;  // These two as typed, already checked.
  std::string gpu_frequency;
  std::string x11;        // "all", "first" or "last"
  bool expedite = false;  // --requeue=expedite
  std::string cron;       // When a job of scrontab recurs. Only the controller sets it.
  std::string container;  // An OCI bundle's path.
  std::string container_id;
  std::string container_type;
  std::optional<bool> oom_kill_step;
  // Those of a federation that may run it.
  std::string clusters;
  std::string cluster_constraint;
  std::string burst_buffer;                    // Its directives, one to a line.
  std::vector<std::string> spank_environment;  // NAME=value. Prologs and epilogs get SPANK_NAME.
  std::optional<bool> wait_all_nodes;
};

struct ResourceLimit {
  int resource = 0;  // RLIMIT_*
  std::uint64_t soft = 0;
  bool asked = false;  // Named by --propagate, so passed on whatever the site's default.
};

// The submitter's process state that a batch script inherits. Secret, and stored once by content.
struct Environment {
  std::vector<std::string> variables;  // NAME=value
  std::uint32_t umask = 0;
  std::vector<ResourceLimit> limits;
  bool load_login = false;    // --export=NONE, a list without ALL, --get-user-env
  std::int32_t priority = 0;  // The nice value.
};

}  // namespace sluice
