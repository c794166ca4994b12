#include "documents/job_schema.h"

#include <algorithm>

#include "base/text.h"
#include "documents/exit_code.h"
#include "documents/job_resources.h"
#include "documents/listing.h"
#include "model/buffer_request.h"
#include "model/job_environment.h"
#include "model/sluid.h"
#include "render/federation_fields.h"

namespace sluice::documents {
namespace {

using namespace render;
using Job = const QueuedJob&;

Number16 if_asked(std::uint32_t count) { return count == 0 ? Number16() : count; }
Number16 if_limited(std::uint32_t count) { return count == 0 ? Number16::endless() : count; }

std::uint32_t specialized_threads(Job r) {
  constexpr std::uint32_t kSlurmsNone = 32766;
  return r.asked.specialized_threads.value_or(r.asked.specialized_cores ? 0 : kSlurmsNone);
}

RealNumber billable(Job r) {
  return r.started() ? find_count(r.allocated_tres(), TresType::Billing).value_or(0) : RealNumber();
}

std::vector<std::string> gres_detail(Job r) {
  const auto& shares = r.job.allocation.shares;
  std::vector<std::string> nodes;
  if (std::ranges::all_of(shares, [](const auto& share) { return share.gres.empty(); })) return nodes;
  nodes.reserve(shares.size());
  for (const auto& share : shares) nodes.push_back(describe_held_gres(share.gres));
  return nodes;
}

std::vector<std::string> node_counts(Job r) {
  std::vector<std::string> counts;
  counts.reserve(r.asked.node_counts.size());
  for (const auto count : r.asked.node_counts) counts.push_back(std::to_string(count));
  return counts;
}

std::vector<std::string_view> mail_types(Job r) {
  constexpr std::pair<std::string_view, std::string_view> kRenamed[] = {
      {"NONE", ""},
      {"ALL", "BEGIN,END,FAIL,REQUEUE,STAGE_OUT,INVALID_DEPENDENCY"},
      {"INVALID_DEPEND", "INVALID_DEPENDENCY"},
      {"TIME_LIMIT", "TIME=100%"},
      {"TIME_LIMIT_90", "TIME=90%"},
      {"TIME_LIMIT_80", "TIME=80%"},
      {"TIME_LIMIT_50", "TIME=50%"},
  };
  std::vector<std::string_view> names;
  for (const auto type : split(r.spec.mail_types)) {
    const auto* renamed = std::ranges::find_if(kRenamed, [&](const auto& row) { return row.first == type; });
    for (const auto name : split(renamed == std::end(kRenamed) ? type : renamed->second)) {
      if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    }
  }
  return names;
}

std::vector<std::string> sharing(Job r) {
  if (r.asked.sharing == Sharing::Default) return {};
  if (r.asked.sharing == Sharing::Oversubscribe) return {"oversubscribe"};
  return {r.asked.sharing == Sharing::Exclusive ? "none" : to_lower(r.exclusive())};
}

// A limit's detail is its name.
bool has_detail(Job r) { return r.view.reason != Reason::Limit && !r.view.reason_detail.empty(); }
std::string short_reason(Job r) { return has_detail(r) ? std::string(reason_name(r.view.reason)) : r.reason(); }

std::string_view pattern_or(Job r, std::string_view typed, std::string_view usual) {
  return typed.empty() && r.spec.kind == JobKind::Batch ? usual : typed;
}

const Flags<QueuedJob>& flags() {
  static const Flags<QueuedJob> all{
      {"KILL_INVALID_DEPENDENCY", [](Job r) { return r.spec.kill_on_invalid_dependency == true; }},
      {"NO_KILL_INVALID_DEPENDENCY", [](Job r) { return r.spec.kill_on_invalid_dependency == false; }},
      {"GRES_BINDING_ENFORCED", [](Job r) { return r.asked.enforce_gres_binding == true; }},
      {"SPREAD_JOB", [](Job r) { return r.asked.spread; }},
      {"PREFER_MINIMUM_NODE_COUNT", [](Job r) { return r.asked.use_min_nodes; }},
      {"EXACT_TASK_COUNT_REQUESTED", [](Job r) { return r.asked.tasks != 0; }},
      {"EXACT_CPU_COUNT_REQUESTED", [](Job r) { return r.asked.cpus_per_task != 0; }},
      {"GRES_BINDING_DISABLED", [](Job r) { return r.asked.enforce_gres_binding == false; }},
      {"CRON_JOB", [](Job r) { return !r.spec.cron.empty(); }},
      {"EXPEDITED_REQUEUE", [](Job r) { return r.spec.expedite; }},
      {"JOB_WAS_RUNNING", [](Job r) { return r.started(); }},
      {"EXACT_MEMORY_REQUESTED", [](Job r) { return r.asked.memory_per_node || r.asked.memory_per_cpu; }},
      {"USING_DEFAULT_ACCOUNT", [](Job r) { return r.spec.account.empty() || r.job.has_default_account; }},
      {"USING_DEFAULT_QOS", [](Job r) { return r.spec.qos.empty() || r.job.has_default_qos; }},
      {"USING_DEFAULT_WCKEY", [](Job r) { return r.spec.wckey.empty() || r.job.has_default_wckey; }},
      {"DEPENDENT", [](Job r) { return !r.job.dependencies.terms.empty(); }},
      {"SPREAD_SEGMENTS", [](Job r) { return r.asked.spread_segments; }},
      {"CONSOLIDATE_SEGMENTS", [](Job r) { return r.asked.consolidate_segments; }},
  };
  return all;
}

const Object<PriorityFactors>& partition_priority_schema() {
  static const Object<PriorityFactors> schema{
      "part_prio",
      {
          {"partition", "The partition", [](const PriorityFactors& f) -> auto& { return f.partition; }},
          {"priority", "The job's priority there", [](const PriorityFactors& f) { return f.priority; }},
      }};
  return schema;
}

const Object<QueuedJob>& step_id_schema() {
  static const Object<QueuedJob> schema{
      "slurm_step_id",
      {
          {"sluid", "An id that no other attempt has", [](Job r) { return sluid_of(r.job); }},
          {"job_id", "The job's id", [](Job r) { return Number(r.job.id); }},
          {"step_het_component", "Unused", types::number()},
          {"step_id", "The whole job", [] { return "entire"; }},
      }};
  return schema;
}

}  // namespace

std::vector<std::string_view> state_names(const JobRecord& job) {
  const auto base = job.state == JobState::Requeued ? JobState::Pending : job.state;
  const auto shown = shown_state(job);
  if (shown == base) return {state_name(base)};
  return {state_name(base), state_name(shown)};
}

const Object<QueuedJob>& job_schema() {
  constexpr auto zero = [] { return Number(0); };
  static const Object<QueuedJob> schema{
      "job_info",
      {
          {"account", "The account that is charged", [](Job r) -> auto& { return r.spec.account; }},
          {"accrue_time", "When its age began to count", [](Job r) { return instant(accrue_time(r.job)); }},
          {"admin_comment", "An administrator's note", [](Job r) -> auto& { return r.spec.admin_comment; }},
          {"allocating_node", "The host it was submitted from", [](Job r) -> auto& { return r.spec.submit_host; }},
          {"array_job_id", "Its array's id, or 0", [](Job r) { return Number(r.job.array ? r.job.array->id : 0); }},
          {"array_task_id", "Its index, if it is one task", [](Job r) { return Number(r.task); }},
          {"array_max_tasks", "How many tasks may run at once",
           [](Job r) { return Number(r.job.array ? r.job.array->throttle : 0); }},
          {"array_task_string", "Its indices, if it is several tasks",
           [](Job r) { return r.task ? "" : r.task_list(); }},
          {"association_id", "Its association", [](Job r) { return r.job.association; }},
          {"batch_features", "What the script's node must have",
           [](Job r) -> auto& { return r.asked.batch_constraint; }},
          {"batch_flag", "Whether it has a script", [](Job r) { return r.spec.kind == JobKind::Batch; }},
          {"batch_host", "The node that runs the script", [](Job r) { return r.batch_host(); }},
          {"flags", "Facts about the request", flags()},
          {"burst_buffer", "Its directives for a burst buffer", [](Job r) -> auto& { return r.spec.burst_buffer; }},
          {"burst_buffer_state", "How far that has come", [](Job r) { return buffer_state_name(r.job); }},
          {"cluster", "The cluster's name",
           [](Job r) -> auto& { return r.view.cluster.empty() ? r.context.cluster : r.view.cluster; }},
          {"cluster_features", "Its --cluster-constraint", [](Job r) -> auto& { return r.spec.cluster_constraint; }},
          {"command", "The script or program", [](Job r) { return r.command(); }},
          {"comment", "The user's note", [](Job r) -> auto& { return r.spec.comment; }},
          {"container", "The OCI bundle's path", [](Job r) -> auto& { return r.spec.container; }},
          {"container_id", "The container's name", [](Job r) -> auto& { return r.spec.container_id; }},
          {"container_type", "The kind of container", [](Job r) -> auto& { return r.spec.container_type; }, since(45)},
          {"contiguous", "Whether its nodes must be adjacent", [](Job r) { return r.asked.contiguous; }},
          {"core_spec", "Cores left to the system", [](Job r) { return r.asked.specialized_cores.value_or(0); }},
          {"thread_spec", "Threads left to the system", [](Job r) { return specialized_threads(r); }},
          {"cores_per_socket", "The least that it asked for", [](Job r) { return if_asked(r.asked.cores_per_socket); }},
          {"billable_tres", "What it is billed for", [](Job r) { return billable(r); }},
          {"cpus_per_task", "The CPUs of each task",
           [](Job r) { return Number16(std::max(r.asked.cpus_per_task, 1U)); }},
          {"cpu_frequency_minimum", "Unused", types::number()},
          {"cpu_frequency_maximum", "Unused", types::number()},
          {"cpu_frequency_governor", "Unused", types::number()},
          {"cpus_per_tres", "The CPUs for each GPU", [](Job r) { return r.cpus_per_tres(); }},
          {"cron", "When a job of scrontab recurs", [](Job r) -> auto& { return r.spec.cron; }},
          {"deadline", "When it must have ended", [](Job r) { return instant(r.spec.deadline); }},
          {"delay_boot", "Seconds for which no node is rebooted to change its features",
           [](Job r) { return Number(r.spec.delay_boot.value_or(0)); }},
          {"dependency", "What it still waits for", [](Job r) { return to_string(r.job.dependencies); }},
          {"derived_exit_code", "The worst of its steps", exit_code_schema(), [](Job r) { return r.job.derived_exit; }},
          {"eligible_time", "From when it may start", [](Job r) { return instant(r.job.eligible_time); }},
          {"end_time", "When it ended, or will", [](Job r) { return instant(r.end_time()); }},
          {"excluded_nodes", "Nodes that it must not have", [](Job r) -> auto& { return r.asked.excluded_nodes; }},
          {"exit_code", "How it ended", exit_code_schema(), [](Job r) { return r.job.exit; }},
          {"extra", "Any text", [](Job r) -> auto& { return r.spec.extra; }},
          {"failed_node", "The node whose failure ended it", [](Job r) -> auto& { return r.job.failed_node; }},
          {"features", "What its nodes must have", [](Job r) -> auto& { return r.asked.constraint; }},
          {"federation_origin", "The cluster that took it", [](Job r) { return origin_name(r.job); }},
          {"federation_siblings_active", "The clusters that have it", [](Job r) { return active_siblings(r.job); }},
          {"federation_siblings_viable", "The clusters that may run it", [](Job r) { return viable_siblings(r.job); }},
          {"gres_detail", "Its generic resources on each node", [](Job r) { return gres_detail(r); }},
          {"group_id", "Its group", [](Job r) { return r.job.owner.gid; }},
          {"group_name", "That group's name", [](Job r) -> auto& { return r.job.owner.group; }},
          {"het_job_id", "Its heterogeneous job, or 0",
           [](Job r) { return Number(r.job.het ? r.job.het->leader : 0); }},
          {"het_job_id_set", "The ids of all components", [](Job r) { return r.job.het ? r.het_id_set() : ""; }},
          {"het_job_offset", "Its place among them", [](Job r) { return Number(r.job.het ? r.job.het->offset : 0); }},
          {"job_id", "Its id", [](Job r) { return r.job.id; }},
          {"job_resources", "What it holds; null before it starts", job_resources_schema(),
           [](Job r) { return r.started() ? &r : nullptr; }},
          {"job_size_str", "The counts of nodes that it accepts", [](Job r) { return node_counts(r); }},
          {"job_state", "Its state, and then any flag", kJobStates, [](Job r) { return state_names(r.job); }},
          {"last_sched_evaluation", "When it was submitted or started",
           [](Job r) { return instant(r.last_evaluated()); }},
          {"licenses", "The licenses that it asked for", [](Job r) -> auto& { return r.asked.licenses; }},
          {"licenses_allocated", "Those that it has", [](Job r) { return r.held_licenses(); }},
          {"mail_type", "When mail is wanted", [](Job r) { return mail_types(r); }},
          {"mail_user", "Who wants it",
           [](Job r) -> auto& { return r.spec.mail_user.empty() ? r.job.owner.user : r.spec.mail_user; }},
          {"max_cpus", "Unused", zero},
          {"max_nodes", "The most nodes that it accepts",
           [](Job r) { return Number(r.started() ? 0 : r.asked.max_nodes); }},
          {"mcs_label", "Its security label", [](Job r) -> auto& { return r.asked.mcs_label; }},
          {"memory_per_tres", "The megabytes for each GPU", [](Job r) { return r.memory_per_tres(); }},
          {"memory_update_delay", "Unused", types::integer(), since(45)},
          {"memory_update_margin", "Unused", types::integer(), since(45)},
          {"name", "Its name", [](Job r) -> auto& { return r.spec.name; }},
          {"network", "Its --network", [](Job r) -> auto& { return r.spec.network; }},
          {"nodes", "The nodes that it has", [](Job r) { return r.node_list(); }},
          {"nice", "What is taken off its priority", [](Job r) { return r.spec.nice; }},
          {"tasks_per_core", "The most tasks on a core", [](Job r) { return if_limited(r.asked.tasks_per_core); }},
          {"tasks_per_tres", "The tasks for each GPU", [](Job r) { return Number16(r.asked.tasks_per_gpu); }},
          {"tasks_per_node", "The tasks on each node", [](Job r) { return Number16(r.asked.tasks_per_node); }},
          {"tasks_per_socket", "The most tasks on a socket",
           [](Job r) { return if_limited(r.asked.tasks_per_socket); }},
          {"tasks_per_board", "Unused", [] { return Number16(0); }},
          {"cpus", "The CPUs that it has, or needs", [](Job r) { return Number(r.cpu_count()); }},
          {"node_count", "The nodes that it has, or needs", [](Job r) { return Number(r.node_count()); }},
          {"tasks", "How many tasks", [](Job r) { return Number(r.task_count()); }},
          {"partition", "Where it runs, or may", [](Job r) { return r.partition; }},
          {"prefer", "Features that it prefers", [](Job r) -> auto& { return r.asked.prefer; }},
          {"memory_per_cpu", "In megabytes", [](Job r) { return Number64(r.job.memory_per_cpu); }},
          {"memory_per_node", "In megabytes; 0 is all", [](Job r) { return Number64(r.job.memory_per_node); }},
          {"minimum_cpus_per_node", "The least CPUs on a node", [](Job r) { return Number16(r.min_cpus_per_node()); }},
          {"minimum_tmp_disk_per_node", "In megabytes", [](Job r) { return Number(r.asked.tmp_disk); }},
          {"power.flags", "Unused", list_of(types::text()), until(44)},
          {"preempt_time", "When it was preempted",
           [](Job r) { return instant(r.job.preempted ? r.job.preempted->time : 0); }},
          {"preemptable_time", "From when it may be", [](Job r) { return instant(r.view.preemptible_time); }},
          {"pre_sus_time", "The seconds it ran before its last suspension",
           [](Job r) { return Number64(r.job.suspend_time == 0 ? 0 : elapsed(r.job, r.job.suspend_time)); }},
          {"hold", "Whether it is held", [](Job r) { return r.job.hold != Hold::None; }},
          {"priority", "Its priority", [](Job r) { return Number(r.job.priority); }},
          {"priority_by_partition", "Its priority in each, if it names several", partition_priority_schema(),
           [](Job r) -> auto& { return r.view.factors; }},
          {"profile", "Its --profile",
           [](Job r) { return split_copy(r.spec.profile.empty() ? "NOT_SET" : to_upper(r.spec.profile)); }},
          {"qos", "Its quality of service", [](Job r) { return r.qos(); }},
          {"reboot", "Whether its nodes reboot first", [](Job r) { return r.spec.reboot; }},
          {"required_nodes", "Nodes that it must have", [](Job r) -> auto& { return r.asked.required_nodes; }},
          {"required_switches", "The most switches that it accepts", [](Job r) { return r.asked.switches; }},
          {"requeue", "Whether it may run again", [](Job r) { return r.may_requeue(); }},
          {"resize_time", "When it last gave up nodes",
           [](Job r) { return instant(r.job.earlier_sizes.empty() ? 0 : r.job.earlier_sizes.back().until); }},
          {"restart_cnt", "How often it was requeued", [](Job r) { return r.job.attempt; }},
          {"resv_name", "Its reservation", [](Job r) -> auto& { return reservation_of(r.job); }},
          {"scheduled_nodes", "The nodes that the plan gives it", [](Job r) -> auto& { return r.view.expected_nodes; }},
          {"segment_size", "The nodes of each segment", [](Job r) { return r.asked.segment; }},
          {"selinux_context", "Unused", types::text()},
          {"shared", "How it shares nodes", Names{"none,oversubscribe,user,mcs,topo"},
           [](Job r) { return sharing(r); }},
          {"step_id", "Its identifiers", step_id_schema(), [](Job r) -> auto& { return r; }},
          {"sockets_per_board", "Unused", types::integer()},
          {"sockets_per_node", "The least that it asked for", [](Job r) { return if_asked(r.asked.sockets_per_node); }},
          {"start_time", "When it started, or is expected to", [](Job r) { return instant(r.start_time()); }},
          {"state_description", "The reason, where there is more to say",
           [](Job r) { return has_detail(r) ? r.reason() : ""; }},
          {"state_reason", "Why it waits, or ended", [](Job r) { return short_reason(r); }},
          {"standard_input", "The pattern of its input",
           [](Job r) { return pattern_or(r, r.spec.input, "/dev/null"); }},
          {"standard_output", "The pattern of its output",
           [](Job r) { return pattern_or(r, r.spec.output, r.job.array ? "slurm-%A_%a.out" : "slurm-%j.out"); }},
          {"standard_error", "The pattern of its errors", [](Job r) -> auto& { return r.spec.error; }},
          {"stdin_expanded", "The path of its input", [](Job r) { return r.stream_path(Stream::Input, true); }},
          {"stdout_expanded", "The path of its output", [](Job r) { return r.stream_path(Stream::Output, true); }},
          {"stderr_expanded", "The path of its errors, if apart",
           [](Job r) { return r.spec.error.empty() ? "" : r.stream_path(Stream::Error, true); }},
          {"submit_time", "When it was submitted", [](Job r) { return instant(r.job.submit_time); }},
          {"submit_line", "The command that submitted it", [](Job r) -> auto& { return r.spec.submit_line; }},
          {"suspend_time", "When it was last suspended or resumed", [](Job r) { return instant(r.job.suspend_time); }},
          {"system_comment", "Why it could not start", [](Job r) -> auto& { return r.job.failure; }},
          {"time_limit", "In minutes", [](Job r) { return minutes(r.job.time_limit); }},
          {"time_minimum", "The least minutes that it accepts", [](Job r) { return minutes(r.spec.time_min); }},
          {"threads_per_core", "The most that it uses", [](Job r) { return if_asked(r.asked.threads_per_core); }},
          {"tres_bind", "How tasks are bound to GPUs", [](Job r) -> auto& { return r.spec.gres_binding; }},
          {"tres_freq", "Its --gpu-freq",
           [](Job r) { return r.spec.gpu_frequency.empty() ? "" : "gpu:" + r.spec.gpu_frequency; }},
          {"tres_per_job", "Generic resources in all", [](Job r) -> auto& { return r.asked.tres_per_job; }},
          {"tres_per_node", "Generic resources on each node", [](Job r) -> auto& { return r.asked.tres_per_node; }},
          {"tres_per_socket", "Generic resources on each socket",
           [](Job r) -> auto& { return r.asked.tres_per_socket; }},
          {"tres_per_task", "Resources for each task", [](Job r) { return tres_per_task(r.asked); }},
          {"tres_req_str", "What it asked for", [](Job r) { return format_tres(r.requested_tres()); }},
          {"tres_alloc_str", "What it has", [](Job r) { return format_tres(r.allocated_tres()); }},
          {"user_id", "Its owner", [](Job r) { return r.job.owner.uid; }},
          {"user_name", "The owner's name", [](Job r) -> auto& { return r.job.owner.user; }},
          {"maximum_switch_wait_time", "The seconds it waits for few switches",
           [](Job r) { return r.asked.switch_wait.value_or(0); }},
          {"wckey", "Its workload characterization key", [](Job r) -> auto& { return r.spec.wckey; }},
          {"current_working_directory", "Where it runs", [](Job r) -> auto& { return r.spec.work_dir; }},
      }};
  return schema;
}

}  // namespace sluice::documents
