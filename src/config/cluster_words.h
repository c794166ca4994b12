// The longer word lists of cluster_keys.cpp. Syntax::text explains the notation.
#pragma once

#include "config/value.h"

namespace sluice::config {

constexpr Syntax kSchedulerParameters = open_flags(
    "bb_array_stage_cnt=#1 max_array_tasks=# delay_boot=# requeue_delay=# max_switch_wait=# kill_invalid_depend "
    "bf_max_job_test=# "
    "bf_min_prio_reserve=# bf_min_age_reserve=# max_script_size=# disable_job_shrink ignore_prefer_validation "
    "requeue_on_resume_failure salloc_wait_nodes sbatch_wait_nodes bf_shortest_first nohold_on_prolog_fail "
    "preempt_youngest_first "
    "unneeded: batch_sched_delay bf_busy_nodes bf_continue bf_hetjob_immediate bf_interval bf_job_part_count_reserve "
    "bf_licenses bf_max_job_array_resv bf_max_job_assoc bf_max_job_part bf_max_job_start "
    "bf_max_job_user "
    "bf_max_job_user_part bf_max_time bf_node_space_size bf_one_resv_per_job bf_resolution bf_running_job_reserve "
    "bf_window bf_window_linear bf_yield_interval bf_yield_rpc_cnt bf_yield_sleep build_queue_timeout "
    "correspond_after_task_cnt default_queue_depth defer defer_batch max_depend_depth max_rpc_cnt max_sched_time "
    "no_backup_scheduling no_env_cache partition_job_depth reduce_completing_frag sched_interval sched_max_job_start "
    "sched_min_interval step_retry_count step_retry_time enable_hetjob_steps whole_hetjob max_submit_line_size "
    "preempt_reorder_count preempt_strict_order "
    "inert: allow_zero_lic assoc_limit_continue assoc_limit_stop bf_allow_magnetic_slot "
    "bf_topopt_enable bf_topopt_iterations enable_user_top enable_job_state_cache extra_constraints "
    "requeue_setup_env_fail spec_cores_first "
    "time_min_as_soft_limit "
    "unenforced: bf_hetjob_prio disable_hetjob_steps Ignore_NUMA ignore_constraint_validation pack_serial_at_end");

constexpr Syntax kSelectParameters = flags(
    "CR_CPU CR_CPU_MEMORY CR_CORE CR_CORE_MEMORY CR_SOCKET CR_SOCKET_MEMORY CR_MEMORY CR_ONE_TASK_PER_CORE CR_LLN "
    "CR_PACK_NODES CR_CORE_DEFAULT_DIST_BLOCK ENFORCE_BINDING_GRES LL_SHARED_GRES MULTIPLE_SHARING_GRES_PJ "
    "ONE_TASK_PER_SHARING_GRES unneeded: OTHER_CONS_RES OTHER_CONS_TRES CR_NO_DIST_TOPO_BLOCK");

constexpr Syntax kControllerParameters = open_flags(
    "cloud_reg_addrs idle_on_node_suspend max_powered_nodes=# node_reg_mem_percent=# power_save_min_interval=# "
    "rl_enable rl_bucket_size=#1 rl_refill_rate=#1 rl_refill_period=#1 rl_log_freq=#-1 rl_table_size=#1 "
    "user_resv_delete reboot_from_controller allow_user_triggers disable_triggers enable_expedited_requeue unneeded: "
    "conmgr_max_connections "
    "conmgr_threads conmgr_use_poll conmgr_connect_timeout "
    "conmgr_read_timeout "
    "conmgr_write_timeout conmgr_quiesce_timeout enable_async_reply enable_configless enable_rpc_queue enable_stepmgr "
    "max_dbd_msg_action no_quick_restart no_stale_config "
    "cloud_dns power_save_interval inert: "
    "validate_nodeaddr_threads neutral: preempt_send_user_signal");

constexpr Syntax kNodeDaemonParameters = open_flags(
    "config_overrides shutdown_on_reboot allow_ecores l3cache_as_socket numa_node_as_socket "
    "unneeded: conmgr_max_connections conmgr_threads conmgr_use_poll "
    "inert: contain_spank");

constexpr Syntax kLaunchParameters = open_flags(
    "use_interactive_step batch_step_set_cpu_freq srun_exclusive_allocation "
    "unneeded: disable_send_gids send_gids mpir_use_nodeaddr slurmstepd_memlock "
    "slurmstepd_memlock_all lustre_no_flush mem_sort "
    "unenforced: cray_net_exclusive enable_nss_slurm test_exec ulimit_pam_adopt");

constexpr Syntax kTaskPluginParameters = flags(
    "None Boards Sockets Cores Threads Verbose Autobind OOMKillStep unneeded: Sched Cpusets "
    "inert: SlurmdOffSpec SlurmdSpecOverride");

constexpr Syntax kResourceLimits = flags("ALL NONE AS CORE CPU DATA FSIZE MEMLOCK NOFILE NPROC RSS STACK");

constexpr Syntax kLogLevel =
    choice("quiet|0 fatal|1 error|2 info|3 verbose|4 debug|5 debug2|6 debug3|7 debug4|8 debug5|9");

}  // namespace sluice::config
