#include "render/job_json.h"

#include <algorithm>

#include "base/signals.h"
#include "base/text.h"
#include "model/job_environment.h"
#include "render/json_text.h"

namespace sluice::render {
namespace {

struct JsonRow : JobRow {
  const JsonSite& site;
};
using Job = const JsonRow&;

// What Slurm shows where a feature is unused.
constexpr std::string_view kBlank = R"("")";
constexpr std::string_view kZero = "0";
constexpr std::string_view kNumberZero = R"({"set":true,"infinite":false,"number":0})";
constexpr std::string_view kUnset = R"({"set":false,"infinite":false,"number":0})";
constexpr std::uint32_t kNoThreadSpec = 32766;

std::string bare(auto value) { return format("{}", value); }
std::string instant(Instant time) { return time >= kForever ? json_infinite() : json_number(time); }
std::string minutes(Seconds time) { return time >= kForever ? json_infinite() : json_number((time + 59) / 60); }
std::string if_asked(std::uint32_t count) { return count == 0 ? std::string(kUnset) : json_number(count); }
std::string if_limited(std::uint32_t count) { return count == 0 ? json_infinite() : json_number(count); }

std::string exit_status(ExitStatus exit) {
  const bool signalled = exit.signal != 0;
  const auto* status = signalled ? "SIGNALED" : exit.code != 0 ? "ERROR" : "SUCCESS";
  return format(R"({{"status":["{}"],"return_code":{},"signal":{{"id":{},"name":"{}"}}}})", status,
                signalled ? json_number(std::nullopt) : json_number(exit.code), if_asked(exit.signal),
                signalled ? signal_name(static_cast<int>(exit.signal)) : "");
}

std::string flags(Job r) {
  const std::pair<std::string_view, bool> all[] = {
      {"KILL_INVALID_DEPENDENCY", r.spec.kill_on_invalid_dependency == true},
      {"NO_KILL_INVALID_DEPENDENCY", r.spec.kill_on_invalid_dependency == false},
      {"GRES_BINDING_ENFORCED", r.asked.enforce_gres_binding == true},
      {"GRES_BINDING_DISABLED", r.asked.enforce_gres_binding == false},
      {"SPREAD_JOB", r.asked.spread},
      {"PREFER_MINIMUM_NODE_COUNT", r.asked.use_min_nodes},
      {"EXACT_TASK_COUNT_REQUESTED", r.asked.tasks != 0},
      {"EXACT_CPU_COUNT_REQUESTED", r.asked.cpus_per_task != 0},
      {"JOB_WAS_RUNNING", r.started()},
      {"EXACT_MEMORY_REQUESTED", r.asked.memory_per_node || r.asked.memory_per_cpu},
      {"USING_DEFAULT_ACCOUNT", r.spec.account.empty() || r.job.has_default_account},
      {"USING_DEFAULT_QOS", r.spec.qos.empty() || r.job.has_default_qos},
      {"USING_DEFAULT_WCKEY", r.spec.wckey.empty() || r.job.has_default_wckey},
      {"DEPENDENT", !r.job.dependencies.terms.empty()},
  };
  std::vector<std::string> set;
  for (const auto& [name, holds] : all) {
    if (holds) set.emplace_back(name);
  }
  return json_strings(std::move(set));
}

std::string billable(Job r) {
  return format(R"({{"set":{},"infinite":false,"number":{}.0}})", r.started(),
                find_count(r.allocated_tres(), TresType::Billing).value_or(0));
}

std::string gres_detail(Job r) {
  const auto& shares = r.job.allocation.shares;
  if (std::ranges::all_of(shares, [](const auto& share) { return share.gres.empty(); })) return "[]";
  std::vector<std::string> nodes;
  nodes.reserve(shares.size());
  for (const auto& share : shares) nodes.push_back(describe_held_gres(share.gres));
  return json_strings(std::move(nodes));
}

std::string sockets(const NodeShare& share, const JsonSite& site) {
  const auto found = site.layouts.find(share.node);
  if (found == site.layouts.end()) return "[]";
  const auto& layout = found->second;
  std::vector<bool> held(std::size_t{layout.sockets} * layout.cores_per_socket);
  share.cpu_ids.for_each([&](std::uint32_t cpu) {
    if (const auto core = cpu / layout.threads_per_core; core < held.size()) held[core] = true;
  });
  std::vector<std::string> all;
  for (std::uint32_t socket = 0, at = 0; socket < layout.sockets; ++socket) {
    std::vector<std::string> cores(layout.cores_per_socket);
    for (std::uint32_t core = 0; core < cores.size(); ++core) {
      cores[core] = format(R"({{"index":{},"status":["{}"]}})", core, held[at++] ? "ALLOCATED" : "UNALLOCATED");
    }
    all.push_back(format(R"({{"index":{},"cores":{}}})", socket, json_list(cores)));
  }
  return json_list(all);
}

std::string select_type(const JsonSite& site) {
  auto words = split_copy(to_upper(site.select_parameters));
  for (auto& word : words) {
    if (site.version > 44 || !word.starts_with("CR_")) continue;
    word.erase(0, 3);
    if (word.ends_with("_MEMORY")) word.erase(word.rfind('_'));
  }
  return json_strings(std::move(words));
}

std::string resources(Job r) {
  if (!r.started()) return "null";
  const auto& allocation = r.job.allocation;
  std::vector<std::string> nodes;
  nodes.reserve(allocation.shares.size());
  for (const auto& share : allocation.shares) {
    nodes.push_back(format(R"({{"index":{0},"name":{1},"cpus":{{"count":{2},"used":{2}}},)"
                           R"("memory":{{"used":{3},"allocated":{3}}},"sockets":{4}}})",
                           nodes.size(), json_string(share.node), share.cpus, share.memory, sockets(share, r.site)));
  }
  const bool whole = r.asked.sharing == Sharing::Exclusive;
  const auto* use = whole ? "RESERVED" : r.asked.sharing == Sharing::Oversubscribe ? "AVAILABLE" : "ONE_ROW";
  return format(R"({{"select_type":{},"nodes":{{"count":{},"select_type":["{}"],"list":{},"whole":{},)"
                R"("allocation":{}}},"cpus":{},"threads_per_core":{}}})",
                select_type(r.site), nodes.size(), use, json_string(allocation.node_list), whole, json_list(nodes),
                allocated_cpus(allocation), if_asked(r.asked.threads_per_core));
}

std::string node_counts(Job r) {
  std::vector<std::string> counts;
  counts.reserve(r.asked.node_counts.size());
  for (const auto count : r.asked.node_counts) counts.push_back(bare(count));
  return json_strings(std::move(counts));
}

// The base state, and then what squeue shows instead of it.
std::string states(Job r) {
  const auto base = r.job.state == JobState::Requeued ? JobState::Pending : r.job.state;
  const auto shown = shown_state(r.job);
  if (shown == base) return format(R"(["{}"])", state_name(base));
  return format(R"(["{}","{}"])", state_name(base), state_name(shown));
}

std::string mail_types(Job r) {
  constexpr std::pair<std::string_view, std::string_view> kRenamed[] = {
      {"NONE", ""},
      {"ALL", "BEGIN,END,FAIL,REQUEUE,STAGE_OUT,INVALID_DEPENDENCY"},
      {"INVALID_DEPEND", "INVALID_DEPENDENCY"},
      {"TIME_LIMIT", "TIME=100%"},
      {"TIME_LIMIT_90", "TIME=90%"},
      {"TIME_LIMIT_80", "TIME=80%"},
      {"TIME_LIMIT_50", "TIME=50%"},
  };
  std::vector<std::string> names;
  for (const auto type : split(r.spec.mail_types)) {
    const auto* renamed = std::ranges::find_if(kRenamed, [&](const auto& row) { return row.first == type; });
    for (const auto name : split(renamed == std::end(kRenamed) ? type : renamed->second)) {
      if (std::ranges::find(names, name) == names.end()) names.emplace_back(name);
    }
  }
  return json_strings(std::move(names));
}

std::string sharing(Job r) {
  if (r.asked.sharing == Sharing::Default) return "[]";
  if (r.asked.sharing == Sharing::Oversubscribe) return R"(["oversubscribe"])";
  return json_strings({r.asked.sharing == Sharing::Exclusive ? "none" : to_lower(r.exclusive())});
}

std::string step_id(Job r) {
  return format(R"({{"sluid":"","job_id":{},"step_het_component":{},"step_id":"entire"}})", json_number(r.job.id),
                kUnset);
}

std::string pattern_or(Job r, std::string_view typed, std::string_view usual) {
  return json_string(typed.empty() && r.spec.kind == JobKind::Batch ? usual : typed);
}
std::string input_pattern(Job r) { return pattern_or(r, r.spec.input, "/dev/null"); }
std::string output_pattern(Job r) {
  return pattern_or(r, r.spec.output, r.job.array ? "slurm-%A_%a.out" : "slurm-%j.out");
}

struct JsonField {
  std::string_view name;
  std::string (*value)(Job) = nullptr;
  std::string_view constant;  // Without a function.
  JsonVersion since = kOldestJson;
  JsonVersion until = kNewestJson;
};

constexpr JsonField kFields[] = {
    {"account", [](Job r) { return json_string(r.spec.account); }},
    {"accrue_time", [](Job r) { return instant(accrue_time(r.job)); }},
    {"admin_comment", [](Job r) { return json_string(r.spec.admin_comment); }},
    {"allocating_node", [](Job r) { return json_string(r.spec.submit_host); }},
    {"array_job_id", [](Job r) { return json_number(r.job.array ? r.job.array->id : 0); }},
    {"array_task_id", [](Job r) { return json_number(r.task); }},
    {"array_max_tasks", [](Job r) { return json_number(r.job.array ? r.job.array->throttle : 0); }},
    {"array_task_string", [](Job r) { return json_string(r.task ? "" : r.task_list()); }},
    {"association_id", [](Job r) { return bare(r.job.association); }},
    {"batch_features", [](Job r) { return json_string(r.asked.batch_constraint); }},
    {"batch_flag", [](Job r) { return bare(r.spec.kind == JobKind::Batch); }},
    {"batch_host", [](Job r) { return json_string(r.batch_host()); }},
    {"flags", flags},
    {"burst_buffer", nullptr, kBlank},
    {"burst_buffer_state", nullptr, kBlank},
    {"cluster", [](Job r) { return json_string(r.context.cluster); }},
    {"cluster_features", nullptr, kBlank},
    {"command", [](Job r) { return json_string(r.command()); }},
    {"comment", [](Job r) { return json_string(r.spec.comment); }},
    {"container", nullptr, kBlank},
    {"container_id", nullptr, kBlank},
    {"container_type", nullptr, kBlank, 45},
    {"contiguous", [](Job r) { return bare(r.asked.contiguous); }},
    {"core_spec", [](Job r) { return bare(r.asked.specialized_cores.value_or(0)); }},
    {"thread_spec",
     [](Job r) { return bare(r.asked.specialized_threads.value_or(r.asked.specialized_cores ? 0 : kNoThreadSpec)); }},
    {"cores_per_socket", [](Job r) { return if_asked(r.asked.cores_per_socket); }},
    {"billable_tres", billable},
    {"cpus_per_task", [](Job r) { return json_number(std::max(r.asked.cpus_per_task, 1U)); }},
    {"cpu_frequency_minimum", nullptr, kUnset},
    {"cpu_frequency_maximum", nullptr, kUnset},
    {"cpu_frequency_governor", nullptr, kUnset},
    {"cpus_per_tres", [](Job r) { return json_string(r.cpus_per_tres()); }},
    {"cron", nullptr, kBlank},
    {"deadline", [](Job r) { return instant(r.spec.deadline); }},
    {"delay_boot", nullptr, kNumberZero},
    {"dependency", [](Job r) { return json_string(to_string(r.job.dependencies)); }},
    {"derived_exit_code", [](Job r) { return exit_status(r.job.derived_exit); }},
    {"eligible_time", [](Job r) { return instant(r.job.eligible_time); }},
    {"end_time", [](Job r) { return instant(r.end_time()); }},
    {"excluded_nodes", [](Job r) { return json_string(r.asked.excluded_nodes); }},
    {"exit_code", [](Job r) { return exit_status(r.job.exit); }},
    {"extra", [](Job r) { return json_string(r.spec.extra); }},
    {"failed_node", nullptr, kBlank},
    {"features", [](Job r) { return json_string(r.asked.constraint); }},
    {"federation_origin", nullptr, kBlank},
    {"federation_siblings_active", nullptr, kBlank},
    {"federation_siblings_viable", nullptr, kBlank},
    {"gres_detail", gres_detail},
    {"group_id", [](Job r) { return bare(r.job.owner.gid); }},
    {"group_name", [](Job r) { return json_string(r.job.owner.group); }},
    {"het_job_id", [](Job r) { return json_number(r.job.het ? r.job.het->leader : 0); }},
    {"het_job_id_set", [](Job r) { return json_string(r.job.het ? r.het_id_set() : ""); }},
    {"het_job_offset", [](Job r) { return json_number(r.job.het ? r.job.het->offset : 0); }},
    {"job_id", [](Job r) { return bare(r.job.id); }},
    {"job_resources", resources},
    {"job_size_str", node_counts},
    {"job_state", states},
    {"last_sched_evaluation", [](Job r) { return instant(r.last_evaluated()); }},
    {"licenses", [](Job r) { return json_string(r.asked.licenses); }},
    {"licenses_allocated", [](Job r) { return json_string(r.held_licenses()); }},
    {"mail_type", mail_types},
    {"mail_user", [](Job r) { return json_string(r.spec.mail_user.empty() ? r.job.owner.user : r.spec.mail_user); }},
    {"max_cpus", nullptr, kNumberZero},
    {"max_nodes", [](Job r) { return json_number(r.started() ? 0 : r.asked.max_nodes); }},
    {"mcs_label", [](Job r) { return json_string(r.spec.resources.mcs_label); }},
    {"memory_per_tres", [](Job r) { return json_string(r.memory_per_tres()); }},
    {"memory_update_delay", nullptr, kZero, 45},
    {"memory_update_margin", nullptr, kZero, 45},
    {"name", [](Job r) { return json_string(r.spec.name); }},
    {"network", [](Job r) { return json_string(r.spec.network); }},
    {"nodes", [](Job r) { return json_string(r.node_list()); }},
    {"nice", [](Job r) { return bare(r.spec.nice); }},
    {"tasks_per_core", [](Job r) { return if_limited(r.asked.tasks_per_core); }},
    {"tasks_per_tres", [](Job r) { return json_number(r.asked.tasks_per_gpu); }},
    {"tasks_per_node", [](Job r) { return json_number(r.asked.tasks_per_node); }},
    {"tasks_per_socket", [](Job r) { return if_limited(r.asked.tasks_per_socket); }},
    {"tasks_per_board", nullptr, kNumberZero},
    {"cpus", [](Job r) { return json_number(r.cpu_count()); }},
    {"node_count", [](Job r) { return json_number(r.node_count()); }},
    {"tasks", [](Job r) { return json_number(r.task_count()); }},
    {"partition", [](Job r) { return json_string(r.partition); }},
    {"prefer", [](Job r) { return json_string(r.asked.prefer); }},
    {"memory_per_cpu", [](Job r) { return json_number(r.job.memory_per_cpu); }},
    {"memory_per_node", [](Job r) { return json_number(r.job.memory_per_node); }},
    {"minimum_cpus_per_node", [](Job r) { return json_number(r.min_cpus_per_node()); }},
    {"minimum_tmp_disk_per_node", [](Job r) { return json_number(r.asked.tmp_disk); }},
    {"power", nullptr, R"({"flags":[]})", kOldestJson, 44},
    {"preempt_time", [](Job r) { return instant(r.job.preempted ? r.job.preempted->time : 0); }},
    {"preemptable_time", [](Job r) { return instant(r.view.preemptible_time); }},
    {"pre_sus_time",
     [](Job r) { return json_number(r.job.suspend_time == 0 ? 0 : elapsed(r.job, r.job.suspend_time)); }},
    {"hold", [](Job r) { return bare(r.job.hold != Hold::None); }},
    {"priority", [](Job r) { return json_number(r.job.priority); }},
    {"priority_by_partition", nullptr, "[]"},
    {"profile",
     [](Job r) { return json_strings(split_copy(r.spec.profile.empty() ? "NOT_SET" : to_upper(r.spec.profile))); }},
    {"qos", [](Job r) { return json_string(r.qos()); }},
    {"reboot", nullptr, "false"},
    {"required_nodes", [](Job r) { return json_string(r.asked.required_nodes); }},
    {"required_switches", [](Job r) { return bare(r.asked.switches); }},
    {"requeue", [](Job r) { return bare(r.may_requeue()); }},
    {"resize_time", nullptr, kNumberZero},
    {"restart_cnt", [](Job r) { return bare(r.job.attempt); }},
    {"resv_name", [](Job r) { return json_string(reservation_of(r.job)); }},
    {"scheduled_nodes", [](Job r) { return json_string(r.view.expected_nodes); }},
    {"segment_size", [](Job r) { return bare(r.asked.segment); }},
    {"selinux_context", nullptr, kBlank},
    {"shared", sharing},
    {"step_id", step_id},
    {"sockets_per_board", nullptr, kZero},
    {"sockets_per_node", [](Job r) { return if_asked(r.asked.sockets_per_node); }},
    {"start_time", [](Job r) { return instant(r.start_time()); }},
    {"state_description", [](Job r) { return json_string(r.view.reason_detail.empty() ? "" : r.reason()); }},
    {"state_reason", [](Job r) { return json_string(reason_name(r.view.reason)); }},
    {"standard_input", input_pattern},
    {"standard_output", output_pattern},
    {"standard_error", [](Job r) { return json_string(r.spec.error); }},
    {"stdin_expanded", [](Job r) { return json_string(r.stream_path(Stream::Input, true)); }},
    {"stdout_expanded", [](Job r) { return json_string(r.stream_path(Stream::Output, true)); }},
    {"stderr_expanded",
     [](Job r) { return json_string(r.spec.error.empty() ? "" : r.stream_path(Stream::Error, true)); }},
    {"submit_time", [](Job r) { return instant(r.job.submit_time); }},
    {"submit_line", [](Job r) { return json_string(r.spec.submit_line); }},
    {"suspend_time", [](Job r) { return instant(r.job.suspend_time); }},
    {"system_comment", [](Job r) { return json_string(r.job.failure); }},
    {"time_limit", [](Job r) { return minutes(r.job.time_limit); }},
    {"time_minimum", [](Job r) { return minutes(r.spec.time_min); }},
    {"threads_per_core", [](Job r) { return if_asked(r.asked.threads_per_core); }},
    {"tres_bind", [](Job r) { return json_string(r.spec.gres_binding); }},
    {"tres_freq", nullptr, kBlank},
    {"tres_per_job", [](Job r) { return json_string(r.asked.tres_per_job); }},
    {"tres_per_node", [](Job r) { return json_string(r.asked.tres_per_node); }},
    {"tres_per_socket", [](Job r) { return json_string(r.asked.tres_per_socket); }},
    {"tres_per_task", [](Job r) { return json_string(tres_per_task(r.asked)); }},
    {"tres_req_str", [](Job r) { return json_string(format_tres(r.requested_tres())); }},
    {"tres_alloc_str", [](Job r) { return json_string(format_tres(r.allocated_tres())); }},
    {"user_id", [](Job r) { return bare(r.job.owner.uid); }},
    {"user_name", [](Job r) { return json_string(r.job.owner.user); }},
    {"maximum_switch_wait_time", [](Job r) { return bare(r.asked.switch_wait.value_or(0)); }},
    {"wckey", [](Job r) { return json_string(r.spec.wckey); }},
    {"current_working_directory", [](Job r) { return json_string(r.spec.work_dir); }},
};

}  // namespace

std::string job_json(const JobRow& row, const JsonSite& site) {
  const JsonRow job{row, site};
  std::string json;
  for (const auto& field : kFields) {
    if (site.version < field.since || site.version > field.until) continue;
    json.append(json.empty() ? "{\"" : ",\"").append(field.name).append("\":");
    json += field.value == nullptr ? std::string(field.constant) : field.value(job);
  }
  return json + '}';
}

}  // namespace sluice::render
