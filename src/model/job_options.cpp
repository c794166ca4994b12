#include "model/job_options.h"

#include "base/file.h"
#include "base/text.h"
#include "model/job_option_setters.h"
#include "model/limits.h"

namespace sluice {
namespace {

using namespace setters;
using enum Reach;
using enum RestField::Form;
using Lua = LuaField::Form;
using setters::nice;  // Not unistd.h's.

constexpr bool kWhilePending = true;
constexpr bool kAnyTime = false;
constexpr bool kAdminOnly = true;

Verdict buffer_file(JobRequest& request, const OptionValue& value) {
  const auto text = read_file(value.text, kMaxListBytes);
  if (!text) return refuse(format("Invalid --bbf specification: {}", describe(text.error())));
  request.spec.burst_buffer = join(split_copy(*text, "\r\n"), "\n");
  return {};
}

// A row is {{flags, letter, argument, variables, help, commands}, setter, update key, reach, REST field, Lua field}.
// clang-format off
constexpr JobOption kJobOptions[] = {
    // What the job is called, and whom it is charged to.
    {{"job-name", 'J', "NAME", "SBATCH_JOB_NAME SLURM_JOB_NAME", "name of the job"},
     text<&JobSpec::name>, {"JobName Name", kAnyTime}, Onward, {"name"}, {"name", &JobSpec::name}},
    {{"account", 'A', "NAME", "SBATCH_ACCOUNT SALLOC_ACCOUNT SLURM_ACCOUNT", "account to charge"},
     text<&JobSpec::account>, {"Account"}, Onward, {"account"}, {"account", &JobSpec::account}},
    {{"qos", 'q', "NAME", "SBATCH_QOS SALLOC_QOS SLURM_QOS", "quality of service"},
     text<&JobSpec::qos>, {"QOS"}, Onward, {"qos"}, {"qos", &JobSpec::qos}},
    {{"wckey", 0, "NAME", "SBATCH_WCKEY SALLOC_WCKEY SLURM_WCKEY", "workload characterization key"},
     text<&JobSpec::wckey>, {"WCKey", kAnyTime}, Onward, {"wckey"}, {"wckey", &JobSpec::wckey}},
    {{"comment", 0, "TEXT", "", "any text to keep with the job"},
     text<&JobSpec::comment>, {"Comment", kAnyTime}, Onward, {"comment"}, {"comment", &JobSpec::comment}},
    {{"extra", 0, "TEXT", "", "more text to keep with the job"},
     text<&JobSpec::extra>, {"Extra", kAnyTime}, Component, {"extra"}, {"extra", &JobSpec::extra}},
    {{"", 0, "TEXT", "", "an administrator's note", 0},
     text<&JobSpec::admin_comment>, {"AdminComment", kAnyTime, kAdminOnly}, Component, {"admin_comment"},
     {"admin_comment", &JobSpec::admin_comment}},
    {{"uid", 0, "USER", "", "run as this user (root only)", kSbatch}, text<&JobRequest::user>, {}, Onward, {"user_id"}},
    {{"gid", 0, "GROUP", "", "run with this group (root only)", kSbatch},
     text<&JobRequest::group>, {}, Onward, {"group_id"}},

    // Where it runs.
    {{"clusters cluster", 'M', "NAMES", "SBATCH_CLUSTERS SALLOC_CLUSTERS *SLURM_CLUSTERS",
      "the one of these clusters, or of all, that can start it first"},
     text<&JobSpec::clusters>, {"Clusters"}, Onward, {"clusters"}},
    {{"cluster-constraint", 0, "FEATURES", "", "in a federation, only clusters with one of these, or after ! with none"},
     text<&JobSpec::cluster_constraint>, {"ClusterFeatures"}, Onward, {"cluster_constraint"}},
    {{"partition", 'p', "NAMES", "SBATCH_PARTITION SALLOC_PARTITION SLURM_PARTITION", "partitions in which it may run"},
     text<&JobSpec::partitions>, {"Partition"}, Component, {"partition"}, {"partition", &JobSpec::partitions}},
    {{"reservation", 0, "NAMES", "SBATCH_RESERVATION SALLOC_RESERVATION SLURM_RESERVATION",
      "reservations in which it may run"},
     text<&Resources::reservation>, {"ReservationName Res"}, Onward, {"reservation"},
     {"reservation resv_name", &Resources::reservation}},
    {{"nodes", 'N', "MIN[-MAX]", "SLURM_NNODES SLURM_JOB_NUM_NODES",
      "number of nodes, or a list such as 2,4,8 or 2-8:2"},
     nodes, {"NumNodes ReqNodes", kAnyTime}, Component, {"nodes"}},
    {{"nodelist", 'w', "HOSTS", "", "nodes that it needs, or a file of them if there is a /"},
     text<&Resources::required_nodes>, {"ReqNodeList"}, Component, {"required_nodes", Words},
     {"req_nodes", &Resources::required_nodes}},
    {{"nodefile", 'F', "FILE", "", "file of the nodes that it needs"}, text<&JobRequest::node_file>},
    {{"exclude", 'x', "HOSTS", "SBATCH_EXCLUDE", "nodes to avoid, or a file of them if there is a /"},
     text<&Resources::excluded_nodes>, {"ExcNodeList"}, Onward, {"excluded_nodes", Words},
     {"exc_nodes", &Resources::excluded_nodes}},
    {{"constraint", 'C', "FEATURES", "SBATCH_CONSTRAINT SALLOC_CONSTRAINT SLURM_CONSTRAINT",
      "features that its nodes need"},
     text<&Resources::constraint>, {"Features"}, Component, {"constraints"}, {"features", &Resources::constraint}},
    {{"prefer", 0, "FEATURES", "", "features to try first"},
     text<&Resources::prefer>, {"Prefer"}, Component, {"prefer"}, {"prefer", &Resources::prefer}},
    {{"batch", 0, "FEATURES", "SBATCH_BATCH", "features of the node that runs the script", kSbatch},
     text<&Resources::batch_constraint>, {}, Component, {"batch_features"},
     {"batch_features", &Resources::batch_constraint}},
    {{"contiguous", 0, "", "", "consecutive nodes only"},
     flag<&Resources::contiguous>, {"Contiguous", kWhilePending, kAdminOnly}, Component, {"contiguous", Boolean},
     {"contiguous", &Resources::contiguous}},
    {{"spread-job", 0, "", "SBATCH_SPREAD_JOB SALLOC_SPREAD_JOB SLURM_SPREAD_JOB", "use as many nodes as possible"},
     flag<&Resources::spread>},
    {{"use-min-nodes", 0, "", "SBATCH_USE_MIN_NODES SALLOC_USE_MIN_NODES SLURM_USE_MIN_NODES",
      "prefer the low end of a range of nodes"},
     flag<&Resources::use_min_nodes>},
    {{"exclusive", 0, "[WHO]", "SBATCH_EXCLUSIVE SALLOC_EXCLUSIVE SLURM_EXCLUSIVE",
      "share no node, or share only by user, mcs or topo"},
     exclusive},
    {{"oversubscribe", 's', "", "", "share CPUs with other jobs, where the partition allows it"},
     oversubscribe, {"OverSubscribe Shared"}, Component, {"oversubscribe", Boolean}},

    // Tasks and CPUs.
    {{"ntasks", 'n', "COUNT", "SLURM_NPROCS SLURM_NTASKS", "number of tasks"},
     tasks, {"NumTasks ReqProcs"}, Component, {"tasks", Integer}, {"num_tasks", &Resources::tasks}},
    {{"", 0, "COUNT", "", "number of CPUs, met by changing the number of tasks", 0}, total_cpus, {"NumCPUs"}},
    {{"cpus-per-task", 'c', "COUNT", "SLURM_CPUS_PER_TASK SRUN_CPUS_PER_TASK", "CPUs for each task"},
     small_count<&Resources::cpus_per_task>, {"CPUsPerTask"}, Component, {"cpus_per_task", Integer},
     {"cpus_per_task", &Resources::cpus_per_task, Lua::Short}},
    {{"ntasks-per-node tasks-per-node", 0, "COUNT", "SLURM_NTASKS_PER_NODE", "tasks on each node; with -n, the most"},
     small_count<&Resources::tasks_per_node>, {"TasksPerNode"}, Component, {"tasks_per_node", Integer},
     {"ntasks_per_node", &Resources::tasks_per_node, Lua::Short}},
    {{"ntasks-per-socket", 0, "COUNT", "SLURM_NTASKS_PER_SOCKET", "most tasks on a socket"},
     small_count<&Resources::tasks_per_socket>, {}, Component, {"tasks_per_socket", Integer},
     {"ntasks_per_socket", &Resources::tasks_per_socket, Lua::Short}},
    {{"ntasks-per-core", 0, "COUNT", "SLURM_NTASKS_PER_CORE", "most tasks on a core"},
     small_count<&Resources::tasks_per_core>, {}, Component, {"tasks_per_core", Integer},
     {"ntasks_per_core", &Resources::tasks_per_core, Lua::Short}},
    {{"mincpus", 0, "COUNT", "", "least CPUs on each node"},
     small_count<&Resources::min_cpus_per_node>, {"MinCPUsNode"}, Component, {"minimum_cpus_per_node", Integer}},
    {{"extra-node-info", 'B', "S[:C[:T]]", "", "least sockets, cores and threads of a node"}, node_shape},
    {{"sockets-per-node", 0, "COUNT", "", "least sockets of a node"},
     shape_count<&Resources::sockets_per_node>, {"ReqSockets"}, Component, {"sockets_per_node", Integer},
     {"sockets_per_node", &Resources::sockets_per_node, Lua::Short}},
    {{"cores-per-socket", 0, "COUNT", "", "least cores of a socket"},
     shape_count<&Resources::cores_per_socket>, {"ReqCores"}, Component, {"cores_per_socket", Integer},
     {"cores_per_socket", &Resources::cores_per_socket, Lua::Short}},
    {{"threads-per-core", 0, "COUNT", "SBATCH_THREADS_PER_CORE SALLOC_THREADS_PER_CORE SLURM_THREADS_PER_CORE",
      "threads to use on each core"},
     shape_count<&Resources::threads_per_core>, {"ReqThreads"}, Component, {"threads_per_core", Integer},
     {"threads_per_core", &Resources::threads_per_core, Lua::Short}},
    {{"hint", 0, "KIND", "*SLURM_HINT SBATCH_HINT SALLOC_HINT",
      "compute_bound, memory_bound, multithread or nomultithread"},
     hint},
    {{"distribution", 'm', "METHOD", "SBATCH_DISTRIBUTION SLURM_DISTRIBUTION",
      "block, cyclic, arbitrary or plane=SIZE, then :SOCKETS:CORES"},
     distribution, {}, Onward},
    {{"overcommit", 'O', "", "SBATCH_OVERCOMMIT SALLOC_OVERCOMMIT SLURM_OVERCOMMIT",
      "allow more than one task on a CPU"},
     flag<&Resources::overcommit>, {}, Component, {"overcommit", Boolean}, {"overcommit", &Resources::overcommit}},
    {{"switches", 0, "COUNT[@TIME]", "SBATCH_REQ_SWITCH SALLOC_REQ_SWITCH SLURM_REQ_SWITCH",
      "wait that long for nodes under so few leaf switches"},
     switches, {"Switches"}, Component, {"required_switches", Number}, {"req_switch", &Resources::switches}},
    {{"", 0, "SECONDS", "", "the time of --switches alone", 0},
     switch_wait, {"wait-for-switch"}, Component, {"wait_for_switch", Integer}},
    {{"segment", 0, "SIZE", "SBATCH_SEGMENT_SIZE SALLOC_SEGMENT_SIZE SRUN_SEGMENT_SIZE",
      "take nodes in groups that each lie in one block"},
     small_count<&Resources::segment>, {}, Component, {"segment_size", Number},
     {"segment_size", &Resources::segment, Lua::Short}},
    {{"spread-segments", 0, "", "", "no two of those groups in one block"}, flag<&Resources::spread_segments>},
    {{"consolidate-segments", 0, "", "", "all of those groups in one larger block"},
     flag<&Resources::consolidate_segments>},
    {{"core-spec", 'S', "COUNT", "SBATCH_CORE_SPEC SALLOC_CORE_SPEC SLURM_CORE_SPEC",
      "take whole nodes, and leave so many cores unused"},
     specialized, {"CoreSpec"}, Component, {"core_specification", Integer},
     {"core_spec", &Resources::specialized_cores}},
    {{"thread-spec", 0, "COUNT", "SBATCH_THREAD_SPEC SALLOC_THREAD_SPEC SLURM_THREAD_SPEC", "the same, in threads"},
     specialized, {"ThreadSpec"}, Component, {"thread_specification", Integer},
     {"thread_spec", &Resources::specialized_threads}},

    // Memory and disk.
    {{"mem", 0, "SIZE", "SBATCH_MEM_PER_NODE SALLOC_MEM_PER_NODE SLURM_MEM_PER_NODE",
      "memory on each node; 0 is all of it"},
     memory<&Resources::memory_per_node>, {"MinMemoryNode"}, Onward, {"memory_per_node", Number},
     {"min_mem_per_node", &Resources::memory_per_node}},
    {{"mem-per-cpu", 0, "SIZE", "SBATCH_MEM_PER_CPU SALLOC_MEM_PER_CPU SLURM_MEM_PER_CPU", "memory for each CPU"},
     memory<&Resources::memory_per_cpu>, {"MinMemoryCPU"}, Component, {"memory_per_cpu", Number},
     {"min_mem_per_cpu", &Resources::memory_per_cpu}},
    {{"mem-per-gpu", 0, "SIZE", "SBATCH_MEM_PER_GPU SALLOC_MEM_PER_GPU SLURM_MEM_PER_GPU", "memory for each GPU"},
     memory<&Resources::memory_per_gpu>},
    {{"mem-bind", 0, "KIND", "SBATCH_MEM_BIND SALLOC_MEM_BIND SLURM_MEM_BIND", "bind the tasks of steps to memory"},
     memory_binding},
    {{"oom-kill-step", 0, "[0|1]", "SLURM_OOM_KILL_STEP", "kill a whole step if one process runs out of memory"},
     oom_kill_step, {}, Component, {"oom_kill_step", Integer}},
    {{"tmp", 0, "SIZE", "", "least temporary disk on each node"},
     tmp_disk, {"MinTmpDiskNode", kWhilePending, kAdminOnly}, Component, {"temporary_disk_per_node", Integer}},

    // Generic resources and licenses.
    {{"gres", 0, "LIST", "SBATCH_GRES SALLOC_GRES SLURM_GRES SLURM_STEP_GRES", "generic resources on each node"},
     tres_per_node, {"Gres"}, Component, {"tres_per_node"},
     {"tres_per_node gres", &Resources::tres_per_node, Lua::Tres}},
    {{"gpus", 'G', "LIST", "SBATCH_GPUS SALLOC_GPUS SLURM_GPUS", "GPUs in all, as [TYPE:]COUNT"},
     gpus_per_job, {}, Component, {},
     {"tres_per_job", &Resources::tres_per_job, Lua::Tres}},
    {{"gpus-per-node", 0, "LIST", "SBATCH_GPUS_PER_NODE SALLOC_GPUS_PER_NODE SLURM_GPUS_PER_NODE", "GPUs on each node"},
     tres_per_node},
    {{"gpus-per-socket", 0, "LIST", "SBATCH_GPUS_PER_SOCKET SALLOC_GPUS_PER_SOCKET", "GPUs on each socket"},
     gpus_per_socket, {}, Component, {}, {"tres_per_socket", &Resources::tres_per_socket, Lua::Tres}},
    {{"gpus-per-task", 0, "LIST", "SBATCH_GPUS_PER_TASK SALLOC_GPUS_PER_TASK SLURM_GPUS_PER_TASK",
      "GPUs for each task"},
     tres_per_task},
    {{"tres-per-task", 0, "LIST", "SBATCH_TRES_PER_TASK SALLOC_TRES_PER_TASK SLURM_TRES_PER_TASK",
      "resources for each task, as cpu=2,gres/gpu=1"},
     tres_per_task, {}, Component, {"tres_per_task"}, {"tres_per_task", &Resources::tres_per_task, Lua::Tres}},
    {{"ntasks-per-gpu ntasks-per-tres", 0, "COUNT", "SLURM_NTASKS_PER_GPU", "tasks for each GPU"},
     small_count<&Resources::tasks_per_gpu>, {}, Component, {"ntasks_per_tres", Integer},
     {"ntasks_per_tres ntasks_per_gpu", &Resources::tasks_per_gpu, Lua::Short}},
    {{"cpus-per-gpu", 0, "COUNT", "SBATCH_CPUS_PER_GPU SALLOC_CPUS_PER_GPU SLURM_CPUS_PER_GPU", "CPUs for each GPU"},
     small_count<&Resources::cpus_per_gpu>},
    {{"gpu-bind", 0, "KIND", "SBATCH_GPU_BIND SALLOC_GPU_BIND SLURM_GPU_BIND", "which of a step's GPUs each task sees"},
     gres_binding},
    {{"tres-bind", 0, "LIST", "SBATCH_TRES_BIND SALLOC_TRES_BIND SLURM_TRES_BIND",
      "the same for any devices, as gres/nic:closest"},
     gres_binding, {}, Component, {"tres_bind"}, {"tres_bind", &JobSpec::gres_binding}},
    {{"gres-flags", 0, "FLAGS", "SBATCH_GRES_FLAGS SALLOC_GRES_FLAGS SLURM_GRES_FLAGS",
      "enforce-binding takes only CPUs near the devices"},
     gres_flags},
    {{"mcs-label", 0, "LABEL", "", "its MCS label"},
     text<&Resources::mcs_label>, {"MCSLabel"}, Component, {"mcs_label"}, {"mcs_label", &Resources::mcs_label}},
    {{"licenses", 'L', "LIST", "", "licenses that it needs"},
     licenses, {"Licenses", kAnyTime}, Component, {"licenses"}, {"licenses", &Resources::licenses}},
    {{"resources", 0, "LIST", "", "hierarchical resources that it needs"}, licenses},

    // Burst buffers.
    {{"bb", 0, "SPEC", "SBATCH_BURST_BUFFER SALLOC_BURST_BUFFER SLURM_BURST_BUFFER",
      "directives for a burst buffer, as '#BB_LUA pool=fast'"},
     text<&JobSpec::burst_buffer>, {"BurstBuffer", kWhilePending, kAdminOnly}, Component, {"burst_buffer"},
     {"burst_buffer", &JobSpec::burst_buffer}},
    {{"bbf", 0, "FILE", "", "file of such directives"}, buffer_file},

    // When it runs.
    {{"time", 't', "TIME", "SBATCH_TIMELIMIT SALLOC_TIMELIMIT SLURM_TIMELIMIT",
      "time limit, as MINUTES or [DAYS-]HH:MM:SS"},
     time_limit, {}, Onward, {"time_limit", Number}, {"time_limit", &JobSpec::time_limit, Lua::Minutes}},
    {{"time-min", 0, "TIME", "", "shortest time limit that will do"},
     time_min, {"TimeMin"}, Onward, {"time_minimum", Number}, {"time_min", &JobSpec::time_min, Lua::Minutes}},
    {{"begin", 'b', "WHEN", "", "do not start before this time"},
     instant<&JobSpec::begin>, {"StartTime EligibleTime"}, Onward, {"begin_time", Moment},
     {"begin_time", &JobSpec::begin, Lua::Moment}},
    {{"deadline", 0, "WHEN", "", "give up if it cannot end by this time"},
     instant<&JobSpec::deadline>, {"Deadline", kWhilePending, kAdminOnly}, Onward, {"deadline", Moment},
     {"deadline", &JobSpec::deadline, Lua::Moment}},
    {{"dependency", 'd', "LIST", "SLURM_DEPENDENCY", "wait for other jobs, as afterok:12,singleton"},
     text<&JobSpec::dependency>, {"Dependency"}, Onward, {"dependency"}, {"dependency", &JobSpec::dependency}},
    {{"kill-on-invalid-dep", 0, "yes|no", "", "cancel it if a dependency can never be met", kSbatch},
     kill_on_invalid_dependency, {}, Onward},
    {{"array", 'a', "INDICES", "SBATCH_ARRAY_INX", "run once for each index, as 1-99:2%10", kSbatch},
     text<&JobSpec::array>, {}, Component, {"array"}, {"array_inx", &JobSpec::array}},
    {{"hold", 'H', "", "", "wait until released"}, flag<&JobSpec::hold>, {}, Onward, {"hold", Boolean}},
    {{"nice", 0, "[AMOUNT]", "", "lower its priority, by 100 if no amount is given"},
     nice, {"Nice", kAnyTime}, Onward, {"nice", Integer}},
    {{"priority", 0, "VALUE", "", "its priority, or TOP (administrators only)"},
     priority, {}, Onward, {"priority", Number}},
    {{"immediate", 'I', "[SECONDS]", "SALLOC_IMMEDIATE SLURM_IMMEDIATE",
      "fail unless it starts at once, or within this time", kSalloc | kSrun},
     immediate, {}, Onward},

    // How it ends.
    {{"signal", 0, "SPEC", "SBATCH_SIGNAL SALLOC_SIGNAL SLURM_SIGNAL",
      "signal before the time limit, as [B:]USR1[@SECONDS]"},
     warning_signal, {}, Onward},
    {{"requeue", 0, "[expedite]", "SBATCH_REQUEUE", "allow it to be run again", kSbatch},
     requeue, {"Requeue", kAnyTime}, Onward, {"requeue", Boolean}, {"requeue", &JobSpec::requeue}},
    {{"no-requeue", 0, "", "SBATCH_NO_REQUEUE", "never run it again", kSbatch}, no_requeue, {}, Onward},
    {{"no-kill", 'k', "[off]", "SBATCH_NO_KILL SALLOC_NO_KILL SLURM_NO_KILL", "go on if one of its nodes fails"},
     flag<&JobSpec::no_kill>, {}, Onward},
    {{"mail-type", 0, "EVENTS", "", "events to send mail for, as BEGIN,END,FAIL"},
     mail_types, {"MailType", kAnyTime}, Component, {"mail_type", Words}},
    {{"mail-user", 0, "ADDRESS", "", "who gets the mail"},
     text<&JobSpec::mail_user>, {"MailUser", kAnyTime}, Component, {"mail_user"}, {"mail_user", &JobSpec::mail_user}},

    // Its files and environment.
    {{"chdir", 'D', "FOLDER", "SLURM_WORKING_DIR SLURM_REMOTE_CWD", "working folder"},
     text<&JobSpec::work_dir>, {"WorkDir"}, Onward, {"current_working_directory"}, {"work_dir", &JobSpec::work_dir}},
    {{"input", 'i', "PATTERN", "SBATCH_INPUT SLURM_STDINMODE SRUN_INPUT", "file for standard input", kSbatch | kSrun},
     text<&JobSpec::input>, {"StdIn"}, Onward, {"standard_input"}, {"std_in", &JobSpec::input}},
    {{"output", 'o', "PATTERN", "SBATCH_OUTPUT SLURM_STDOUTMODE SRUN_OUTPUT",
      "file for standard output", kSbatch | kSrun},
     text<&JobSpec::output>, {"StdOut"}, Onward, {"standard_output"}, {"std_out", &JobSpec::output}},
    {{"error", 'e', "PATTERN", "SBATCH_ERROR SLURM_STDERRMODE SRUN_ERROR", "file for standard error", kSbatch | kSrun},
     text<&JobSpec::error>, {"StdErr"}, Onward, {"standard_error"}, {"std_err", &JobSpec::error}},
    {{"open-mode", 0, "MODE", "SBATCH_OPEN_MODE SLURM_OPEN_MODE", "append or truncate", kSbatch | kSrun},
     open_mode, {}, Onward, {"open_mode", Words}},
    {{"container", 0, "BUNDLE", "SBATCH_CONTAINER SALLOC_CONTAINER SRUN_CONTAINER", "OCI bundle to run in"},
     text<&JobSpec::container>, {}, Component, {"container"}, {"container", &JobSpec::container}},
    {{"container-id", 0, "ID", "SBATCH_CONTAINER_ID SALLOC_CONTAINER_ID SRUN_CONTAINER_ID", "name of the container"},
     text<&JobSpec::container_id>, {}, Component, {"container_id"}, {"container_id", &JobSpec::container_id}},
    {{"container-type", 0, "TYPE", "SBATCH_CONTAINER_TYPE SALLOC_CONTAINER_TYPE SRUN_CONTAINER_TYPE",
      "kind of container, for the site's plugins"},
     text<&JobSpec::container_type>, {}, Component, {"container_type"}},
    {{"export", 0, "LIST", "SBATCH_EXPORT SLURM_EXPORT_ENV SRUN_EXPORT_ENV",
      "variables to pass: ALL, NONE, NIL or NAME[=VALUE],...", kSbatch | kSrun},
     text<&JobRequest::exports>, {}, Onward},
    {{"export-file", 0, "FILE", "", "file or descriptor of variables, each ended by a NUL", kSbatch},
     text<&JobRequest::export_file>, {}, Onward},
    {{"get-user-env", 0, "[MODE]", "SBATCH_GET_USER_ENV", "also load the login environment", kSbatch},
     get_user_env, {}, Onward},
    {{"propagate", 0, "[LIMITS]", "", "resource limits to pass, as CORE,STACK", kSbatch | kSrun},
     propagate, {}, Onward},

    // The command itself.
    {{"wrap", 0, "COMMAND", "", "run this command instead of a script", kSbatch}, text<&JobRequest::wrap>, {}, Onward},
    {{"ignore-pbs", 0, "", "SBATCH_IGNORE_PBS", "pass over #PBS and #BSUB lines", kSbatch},
     flag<&JobRequest::ignore_pbs>, {}, Onward},
    {{"parsable", 0, "", "", "print only the job's id", kSbatch}, flag<&JobRequest::parsable>, {}, Onward},
    {{"wait", 'W', "", "SBATCH_WAIT", "wait until it ends, and exit with its status", kSbatch},
     flag<&JobRequest::wait>, {}, Onward},
    {{"test-only", 0, "", "", "say when it would start, and submit nothing", kSbatch | kSrun},
     flag<&JobRequest::test_only>, {}, Onward},
    {{"quiet", 'Q', "", "", "print only errors"}, flag<&JobRequest::quiet>, {}, Onward},
    {{"verbose", 'v', "", "SBATCH_DEBUG SALLOC_DEBUG SLURM_DEBUG", "say more"}, verbose, {}, Onward},

    {{"acctg-freq", 0, "LIST", "SBATCH_ACCTG_FREQ SALLOC_ACCTG_FREQ SLURM_ACCTG_FREQ",
      "seconds between samples of the tasks, and of energy"},
     accounting_frequency, {}, Onward, {"account_gather_frequency"}},
    {{"profile", 0, "KINDS", "SBATCH_PROFILE SALLOC_PROFILE SLURM_PROFILE", "send samples of task or energy to InfluxDB"},
     profile, {}, Onward, {"profile", Words}},
    {{"cpu-freq", 0, "SPEC", "SLURM_CPU_FREQ_REQ", "the frequency or governor of its steps' CPUs"},
     cpu_frequency, {}, Component, {"cpu_frequency"}},
    {{"gpu-freq", 0, "SPEC", "SBATCH_GPU_FREQ SALLOC_GPU_FREQ SLURM_GPU_FREQ", "the frequencies of its GPUs"},
     gpu_frequency, {}, Component, {"tres_freq"}},
    {{"x11", 0, "[WHERE]", "", "forward X11 from all nodes, or the first or last", kSalloc | kSrun},
     x11, {}, Onward, {"x11", Words}},

    // Accepted, with nothing for them to change.
    {{"network", 0, "TEXT", "SBATCH_NETWORK SALLOC_NETWORK SLURM_NETWORK",
      "kept with the job; there is no switch plugin"},
     text<&JobSpec::network>, {"Network"}, Component, {"network"}, {"network", &JobSpec::network}},
    {{"delay-boot", 0, "MINUTES", "SBATCH_DELAY_BOOT SALLOC_DELAY_BOOT SLURM_DELAY_BOOT",
      "for so long, reboot no node to change its features"},
     delay_boot, {"DelayBoot"}, Component, {"delay_boot", Integer}},
    {{"stepmgr", 0, "", "", "no effect: a job's first node always manages its steps"}, unneeded},
    {{"wait-all-nodes", 0, "0|1", "SBATCH_WAIT_ALL_NODES SALLOC_WAIT_ALL_NODES",
      "begin only once all nodes are powered up, not once the first is", kSbatch | kSalloc},
     wait_all_nodes, {}, Component, {"wait_all_nodes", Boolean}},

    // Refused by name.
    {{"context", 0, "CONTEXT", "", ""}, unsupported, {}, Component, {"selinux_context"}},
    {{"external", 0, "", "", "", kSbatch}, unsupported},
    {{"mem-update", 0, "SPEC", "", ""}, unsupported},
    {{"reboot", 0, "", "", "reboot its nodes first; for administrators"}, flag<&JobSpec::reboot>, {"Reboot", true, true}, Component, {"reboot", Boolean}},
    {{"resv-ports", 0, "[COUNT]", "SLURM_RESV_PORTS", ""}, unsupported, {}, Component, {"reserve_ports", Integer}},
};
// clang-format on

}  // namespace

std::span<const JobOption> job_options() { return kJobOptions; }

std::string long_form(const OptionSyntax& option) {
  if (option.argument.starts_with('[')) return format("--{}[={}", option.flag(), option.argument.substr(1));
  return format("--{}{}{}", option.flag(), option.argument.empty() ? "" : "=", option.argument);
}

}  // namespace sluice
