#include "api/metrics/families.h"
#include "base/text.h"
#include "base/version.h"

namespace sluice::api {
namespace {

using Tallies = std::span<const wire::RequestTally>;

double in_seconds(std::uint64_t microseconds) { return static_cast<double>(microseconds) / kMicrosecondsPerSecond; }

void write_requests(Exposition& out, std::string_view prefix, std::string_view key, Tallies tallies) {
  out.counter(format("{}_calls_total", prefix), "Requests served, from commands and REST alike");
  for (const auto& tally : tallies) out.sample(tally.count, label(key, tally.name));
  out.counter(format("{}_duration_seconds_total", prefix), "Time that requests took of the controller's thread");
  for (const auto& tally : tallies) out.real_sample(in_seconds(tally.duration), label(key, tally.name));
  out.counter(format("{}_limited_total", prefix), "Requests turned away by the rate limit");
  for (const auto& tally : tallies) out.sample(tally.limited, label(key, tally.name));
}

void write_http(Exposition& out, const std::vector<RequestCount>& counts) {
  const auto labels_of = [](const RequestCount& count) {
    return format(R"({},{},status="{}")", label("method", count.route != nullptr ? count.route->method : ""),
                  label("route", count.route != nullptr ? count.route->path : ""), count.status);
  };
  out.counter("sluice_http_requests_total", "HTTP requests answered; the route is empty where none matched");
  for (const auto& count : counts) out.sample(count.requests, labels_of(count));
  out.counter("sluice_http_request_duration_seconds_total", "Time until they were answered");
  for (const auto& count : counts) out.real_sample(in_seconds(count.microseconds), labels_of(count));
}

void write_store(Exposition& out, const wire::StoreFigures& store) {
  out.gauge("sluice_store_writable", "0 while changes are refused").sample(store.writable ? 1 : 0);
  out.counter("sluice_store_failed_commits_total", "Commits that failed").sample(store.failed_commits);
  out.histogram("sluice_store_commit_duration_seconds", "Time until a commit was durable")
      .buckets(store.commits, wire::kMicrosecondBounds, kMicrosecondsPerSecond);
  out.counter("sluice_store_records_written_total", "Records committed").sample(store.records);
  if (store.bytes) out.gauge("sluice_store_size_bytes", "The database's size").sample(*store.bytes);
}

void write_job_flow(Exposition& out, const wire::JobFlow& jobs) {
  out.counter("sluice_jobs_submitted_total", "Jobs and array tasks submitted").sample(jobs.submitted);
  out.counter("sluice_jobs_started_total", "Attempts started").sample(jobs.started);
  out.counter("sluice_jobs_backfilled_total", "Attempts that passed another job").sample(jobs.backfilled);
  out.counter("sluice_jobs_ended_total", "Jobs and attempts that ended, by their state");
  for (auto state = JobState::Completed; state <= JobState::Requeued;
       state = static_cast<JobState>(std::to_underlying(state) + 1)) {
    out.sample(jobs.ended[state], label("state", state_name(state)));
  }
  out.histogram("sluice_job_wait_seconds", "Time from a job's becoming eligible to its start")
      .buckets(jobs.waits, wire::kWaitBounds, 1);
}

}  // namespace

void write_scheduler(Exposition& out, const documents::Diagnosis& diagnosis) {
  for (const auto& row : documents::statistics()) {
    if (!row.metric.empty()) out.gauge(format("slurm_{}", row.metric), row.description).sample(row.of(diagnosis));
  }
  out.histogram("sluice_scheduler_cycle_duration_seconds", "Slices of work in which the scheduler looked at a job")
      .buckets(diagnosis.cycle_durations, wire::kMicrosecondBounds, kMicrosecondsPerSecond);
  write_job_flow(out, diagnosis.since_start.jobs);
}

void write_controller(Exposition& out, const wire::Statistics& statistics, const Call& call) {
  out.gauge("sluice_build_info", "1, with the release and the cluster's name")
      .sample(1, label("version", kVersion) + ',' + label("cluster", call.cluster_name));
  write_store(out, statistics.store);
  write_requests(out, "slurm_controller_rpc", "message_type", statistics.since_start.kinds);
  write_http(out, call.request_counts());
  out.gauge("sluice_connections", "Commands and REST clients that are connected").sample(statistics.connections);
  out.counter("sluice_events_total", "Events since the stream's first reader came").sample(statistics.notices);
  out.gauge("sluice_event_readers", "Readers who wait for an event").sample(statistics.notice_readers);
  out.gauge("process_start_time_seconds", "When counting began").sample(statistics.since_start.since);
  out.counter("process_cpu_seconds_total", "The controller's CPU time").real_sample(in_seconds(statistics.cpu_time));
  out.gauge("process_resident_memory_bytes", "The controller's memory").sample(statistics.resident_bytes);
}

void write_callers(Exposition& out, Tallies callers) {
  write_requests(out, "slurm_controller_rpc_user", "username", callers);
}

}  // namespace sluice::api
