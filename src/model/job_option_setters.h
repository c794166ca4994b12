// The setters that the rows of job_options.cpp name. Each checks a value's syntax, and knows nothing of the cluster.
#pragma once

#include "model/job_options.h"

namespace sluice::setters {

constexpr std::uint32_t kMaxCountPerNode = 65533;  // Of CPUs, tasks, sockets, cores or threads.
constexpr std::uint32_t kMaxNodeCount = 1 << 24;
constexpr std::int32_t kMaxNice = 2147483645;

template <class T>
T& field(JobRequest& request, T JobRequest::* member) {
  return request.*member;
}
template <class T>
T& field(JobRequest& request, T JobSpec::* member) {
  return request.spec.*member;
}
template <class T>
T& field(JobRequest& request, T Resources::* member) {
  return request.spec.resources.*member;
}

Verdict read_small_count(const OptionValue& value, std::uint32_t& count);
Verdict read_shape_count(const OptionValue& value, std::uint32_t& count);
Verdict read_instant(const OptionValue& value, Instant& instant);
Verdict read_memory(const OptionValue& value, Resources& resources, std::optional<Megabytes>& size);

// For a member of JobRequest, JobSpec or Resources.
template <auto Member>
Verdict text(JobRequest& request, const OptionValue& value) {
  field(request, Member) = value.text;
  return {};
}
template <auto Member>
Verdict flag(JobRequest& request, const OptionValue& value) {
  return read_flag(value, field(request, Member));
}
template <auto Member>
Verdict small_count(JobRequest& request, const OptionValue& value) {
  return read_small_count(value, field(request, Member));
}
template <auto Member>
Verdict shape_count(JobRequest& request, const OptionValue& value) {
  return read_shape_count(value, field(request, Member));
}
template <auto Member>
Verdict instant(JobRequest& request, const OptionValue& value) {
  return read_instant(value, field(request, Member));
}
template <auto Member>
Verdict memory(JobRequest& request, const OptionValue& value) {
  return read_memory(value, request.spec.resources, field(request, Member));
}

using Setter = Verdict(JobRequest&, const OptionValue&);

// What the job runs on: job_option_resources.cpp.
Setter nodes, tasks, total_cpus, node_shape, hint, distribution, exclusive, oversubscribe, tmp_disk, memory_binding;
Setter gpus_per_job, gpus_per_socket, tres_per_node, tres_per_task, gres_binding, gres_flags, licenses, specialized,
    switches, switch_wait;

// All else: job_option_setters.cpp.
Setter unneeded, unsupported, unsupported_unless_off;
Setter time_limit, time_min, delay_boot, warning_signal, immediate, nice, priority, requeue, no_requeue;
Setter oom_kill_step, kill_on_invalid_dependency, open_mode, mail_types, profile, accounting_frequency, get_user_env,
    propagate;
Setter cpu_frequency, gpu_frequency, x11;
Setter wait_all_nodes, verbose;

}  // namespace sluice::setters
