#include "documents/diagnosis.h"

#include <pwd.h>

#include <algorithm>
#include <functional>

namespace sluice::documents {
namespace {

using namespace render;
using D = const Diagnosis&;
using Value = std::uint64_t;
using enum Statistic::Form;
using wire::Cycles;
using wire::Reading;

constexpr std::size_t kUserEntryBytes = 16 << 10;
constexpr auto kAll = &wire::Period::cycles;
constexpr auto kBackfill = &wire::Period::backfill_cycles;

// The value that the member pointers lead to.
template <auto... Path>
Value at(D diagnosis) {
  return (diagnosis.*....*Path);
}
template <auto... Path>
Value of_period(D diagnosis) {
  return (diagnosis.since_reset.*....*Path);
}
template <auto Which, auto What>
Value mean(D diagnosis) {
  const Cycles& cycles = diagnosis.since_reset.*Which;
  return (cycles.*What).sum / std::max<Value>(cycles.count, 1);
}
template <auto Which>
Value finished(D diagnosis) {
  return (diagnosis.since_reset.*Which).count - (diagnosis.since_reset.*Which).unfinished;
}

// As in Slurm, a job that ran has completed however it ended, and only the cluster's own faults are failures.
Value completed(D diagnosis) {
  using enum JobState;
  const auto& jobs = diagnosis.since_reset.jobs;
  return jobs.ended[Completed] + jobs.ended[Failed] + jobs.ended[Timeout] + jobs.ended[OutOfMemory] -
         jobs.failed_launches;
}
Value failed(D diagnosis) {
  const auto& jobs = diagnosis.since_reset.jobs;
  return jobs.ended[JobState::NodeFail] + jobs.ended[JobState::BootFail] + jobs.failed_launches;
}
Value cycles_per_minute(D diagnosis) {
  const Seconds passed = diagnosis.time - diagnosis.since_reset.since;
  return passed < 60 ? 0 : diagnosis.since_reset.cycles.count * 60 / passed;
}

// clang-format off
constexpr Statistic kStatistics[] = {
    {"req_time", "", "When these figures were read", at<&Diagnosis::time>, Time},
    {"req_time_start", "", "When counting began", of_period<&wire::Period::since>, Time},
    {"server_thread_count", "server_thread_cnt", "Threads of the controller's process", at<&Diagnosis::threads>},
    {"agent_queue_size", "agent_queue_size", "Orders to nodes that wait for a commit", at<&Diagnosis::waiting_orders>},
    {"agent_count", "agent_cnt", "Always 0: no thread is started to reach a node"},
    {"agent_thread_count", "agent_thread_cnt", "Always 0: no thread is started to reach a node"},
    {"dbd_agent_queue_size", "slurmdbd_queue_size", "Records in the commit that is under way",
     at<&Diagnosis::store, &wire::StoreFigures::records_in_commit>},
    {"gettimeofday_latency", "sdiag_latency", "Microseconds for 1,000 readings of the clock",
     at<&Diagnosis::clock_latency>},
    {"schedule_cycle_max", "schedule_cycle_max", "Microseconds of the longest cycle",
     of_period<kAll, &Cycles::duration, &Reading::most>},
    {"schedule_cycle_last", "schedule_cycle_last", "Microseconds of the last cycle",
     of_period<kAll, &Cycles::duration, &Reading::last>},
    {"schedule_cycle_sum", "schedule_cycle_tot", "Microseconds of all cycles",
     of_period<kAll, &Cycles::duration, &Reading::sum>},
    {"schedule_cycle_total", "schedule_cycle_cnt", "Cycles: slices of work in which the scheduler looked at a job",
     of_period<kAll, &Cycles::count>},
    {"schedule_cycle_mean", "sched_mean_cycle", "Microseconds of the mean cycle", mean<kAll, &Cycles::duration>},
    {"schedule_cycle_mean_depth", "sched_mean_depth_cycle", "Jobs tried in the mean cycle", mean<kAll, &Cycles::trials>},
    {"schedule_cycle_per_minute", "", "Cycles in the mean minute", cycles_per_minute},
    {"schedule_cycle_depth", "schedule_cycle_depth", "Jobs tried in all cycles",
     of_period<kAll, &Cycles::trials, &Reading::sum>},
    {"schedule_exit.end_job_queue", "sched_exit_end", "Cycles that left nothing to do", finished<kAll>},
    {"schedule_exit.default_queue_depth", "sched_exit_max_depth", "Always 0: there is no such limit"},
    {"schedule_exit.max_job_start", "sched_exit_max_job_start", "Always 0: there is no such limit"},
    {"schedule_exit.max_rpc_cnt", "sched_exit_rpc_cnt", "Always 0: there is no such limit"},
    {"schedule_exit.max_sched_time", "sched_exit_timeout", "Cycles that left work for the next",
     of_period<kAll, &Cycles::unfinished>},
    {"schedule_exit.licenses", "sched_exit_lic", "Always 0: licenses end no cycle"},
    {"schedule_queue_length", "schedule_queue_len", "Records that waited only for room after the last cycle",
     of_period<kAll, &Cycles::queued, &Reading::last>},
    {"jobs_submitted", "sdiag_jobs_submitted", "Jobs and array tasks submitted",
     of_period<&wire::Period::jobs, &wire::JobFlow::submitted>},
    {"jobs_started", "sdiag_jobs_started", "Attempts started", of_period<&wire::Period::jobs, &wire::JobFlow::started>},
    {"jobs_completed", "sdiag_jobs_completed", "Jobs that ran to their end or their limit", completed},
    {"jobs_canceled", "sdiag_jobs_canceled", "Jobs cancelled",
     [](D d) { return d.since_reset.jobs.ended[JobState::Cancelled]; }},
    {"jobs_failed", "sdiag_jobs_failed", "Jobs lost with a node, or that could not be launched", failed},
    {"jobs_pending", "sdiag_jobs_pending", "Jobs and array tasks that are pending", at<&Diagnosis::pending_jobs>},
    {"jobs_running", "sdiag_jobs_running", "Jobs that are running", at<&Diagnosis::running_jobs>},
    {"job_states_ts", "sdiag_job_states_ts", "When pending and running jobs were counted", at<&Diagnosis::time>, Time},
    {"bf_backfilled_jobs", "backfilled_jobs", "Jobs that passed another, since the controller started",
     [](D d) { return d.since_start.jobs.backfilled; }},
    {"bf_last_backfilled_jobs", "last_backfilled_jobs", "Jobs that passed another",
     of_period<&wire::Period::jobs, &wire::JobFlow::backfilled>},
    {"bf_backfilled_het_jobs", "backfilled_het_jobs", "Components that passed a job, since the controller started",
     [](D d) { return d.since_start.jobs.backfilled_components; }},
    {"bf_cycle_counter", "bf_cycle_cnt", "Backfill cycles: those that planned ahead, or let a job pass another",
     of_period<kBackfill, &Cycles::count>},
    {"bf_cycle_mean", "bf_mean_cycle", "Microseconds of the mean backfill cycle", mean<kBackfill, &Cycles::duration>},
    {"bf_depth_mean", "bf_depth_mean", "Jobs planned for in the mean backfill cycle", mean<kBackfill, &Cycles::planned>},
    {"bf_depth_mean_try", "bf_try_depth_mean", "Jobs tried in the mean backfill cycle", mean<kBackfill, &Cycles::trials>},
    {"bf_cycle_sum", "bf_cycle_tot", "Microseconds of all backfill cycles",
     of_period<kBackfill, &Cycles::duration, &Reading::sum>},
    {"bf_cycle_last", "bf_cycle_last", "Microseconds of the last backfill cycle",
     of_period<kBackfill, &Cycles::duration, &Reading::last>},
    {"bf_cycle_max", "bf_cycle_max", "Microseconds of the longest backfill cycle",
     of_period<kBackfill, &Cycles::duration, &Reading::most>},
    {"bf_exit.end_job_queue", "", "Backfill cycles that left nothing to do", finished<kBackfill>},
    {"bf_exit.bf_max_job_start", "", "Always 0: there is no such limit"},
    {"bf_exit.bf_max_job_test", "", "Always 0: that limit ends no cycle"},
    {"bf_exit.bf_max_time", "", "Backfill cycles that left work for the next", of_period<kBackfill, &Cycles::unfinished>},
    {"bf_exit.bf_node_space_size", "", "Always 0: there is no such limit"},
    {"bf_exit.state_changed", "", "Always 0: nothing changes during a cycle"},
    {"bf_last_depth", "bf_last_depth", "Jobs planned for in the last backfill cycle",
     of_period<kBackfill, &Cycles::planned, &Reading::last>},
    {"bf_last_depth_try", "bf_last_depth_try", "Jobs tried in the last backfill cycle",
     of_period<kBackfill, &Cycles::trials, &Reading::last>},
    {"bf_depth_sum", "bf_depth_tot", "Jobs planned for in all backfill cycles",
     of_period<kBackfill, &Cycles::planned, &Reading::sum>},
    {"bf_depth_try_sum", "bf_depth_try_tot", "Jobs tried in all backfill cycles",
     of_period<kBackfill, &Cycles::trials, &Reading::sum>},
    {"bf_queue_len", "bf_queue_len", "Records that waited only for room after the last backfill cycle",
     of_period<kBackfill, &Cycles::queued, &Reading::last>},
    {"bf_queue_len_mean", "bf_queue_len_mean", "Records that waited only for room after the mean backfill cycle",
     mean<kBackfill, &Cycles::queued>},
    {"bf_queue_len_sum", "bf_queue_len_tot", "Records that waited only for room, summed over backfill cycles",
     of_period<kBackfill, &Cycles::queued, &Reading::sum>},
    {"bf_table_size", "bf_table_size", "Promised starts after the last backfill cycle",
     of_period<kBackfill, &Cycles::promises, &Reading::last>},
    {"bf_table_size_sum", "bf_table_size_tot", "Promised starts, summed over backfill cycles",
     of_period<kBackfill, &Cycles::promises, &Reading::sum>},
    {"bf_table_size_mean", "bf_mean_table_sz", "Promised starts after the mean backfill cycle",
     mean<kBackfill, &Cycles::promises>},
    {"bf_when_last_cycle", "bf_when_last_cycle", "When the last backfill cycle was",
     of_period<kBackfill, &Cycles::last_time>, Time},
    {"bf_active", "bf_active", "Never: figures are read between cycles", nullptr, Truth},
};
// clang-format on

void write_statistic(Writer& out, const void* row, const void* table) {
  const auto& statistic = *static_cast<const Statistic*>(table);
  const auto value = statistic.of(*static_cast<const Diagnosis*>(row));
  const Number64 number(value);
  switch (statistic.form) {
    case Count: return out.natural(value);
    case Time: return out.object(types::number64(), &number);
    case Truth: return out.boolean(value != 0);
  }
}

const Schema& type_of(Statistic::Form form) {
  if (form == Count) return types::integer();
  return form == Time ? types::number64() : types::boolean();
}

Object<Diagnosis> statistics_schema() {
  using T = const wire::RequestTally&;
  constexpr std::string_view kNoQueue = "Always 0: requests are not queued";
  const Property<wire::RequestTally> count{"count", "Requests served", [](T t) { return t.count; }, kRequired};
  const Property<wire::RequestTally> total{"total_time", "Microseconds that they took of the controller's thread",
                                           [](T t) { return t.duration; }, kRequired};
  const Property<wire::RequestTally> average{"average_time", "Microseconds of the mean one",
                                             [](T t) { return Number64(mean_duration(t)); }, kRequired};
  static const Object<wire::RequestTally> kind{
      "stats_msg_rpc_type",
      {{"type_id", "The kind's number", [](T t) { return t.id; }, kRequired},
       {"message_type", "The kind's name", [](T t) -> auto& { return t.name; }, kRequired},
       count,
       {"queued", kNoQueue, types::integer(), kRequired},
       {"dropped", "Requests turned away by the rate limit", [](T t) { return t.limited; }, kRequired},
       {"cycle_last", kNoQueue, types::integer(), kRequired},
       {"cycle_max", kNoQueue, types::integer(), kRequired},
       total,
       average}};
  static const Object<wire::RequestTally> caller{
      "stats_msg_rpc_user",
      {{"user_id", "The user's number", [](T t) { return t.id; }, kRequired},
       {"user", "The user's name", [](T t) -> auto& { return t.name; }, kRequired},
       count,
       total,
       average}};
  Object<Diagnosis> schema{"stats_msg",
                           {{"parts_packed", "Always 1: the figures are there", [] { return 1; }, until(44)}}};
  for (const auto& row : kStatistics) {
    add_property(schema, {row.key, row.description, type_of(row.form), {}, {write_statistic, &row}});
  }
  schema.add({"rpcs_by_message_type", "Requests by kind", kind, [](D d) -> auto& { return d.since_reset.kinds; }});
  schema.add({"rpcs_by_user", "Requests by user", caller, [](D d) -> auto& { return d.since_reset.callers; }});
  for (const std::string_view name : {"pending_rpcs", "pending_rpcs_by_hostlist"}) {
    schema.add({name, "Always empty: no order is queued for a node that is away", list_of(types::any())});
  }
  return schema;
}

const Object<Diagnosis>& diagnosis_reply_schema() {
  static const auto figures = statistics_schema();
  static const Object<Diagnosis> schema{
      "openapi_diag_resp",
      // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the writer holds the row.
      {{"statistics", "The controller's figures", figures, [](D d) -> D { return d; }, kRequired}}};
  return schema;
}

}  // namespace

std::span<const Statistic> statistics() { return kStatistics; }

void name_callers(std::vector<wire::RequestTally>& callers) {
  std::vector<char> text(kUserEntryBytes);
  for (auto& caller : callers) {
    passwd entry{};
    passwd* found = nullptr;
    ::getpwuid_r(caller.id, &entry, text.data(), text.size(), &found);
    caller.name = found != nullptr ? found->pw_name : std::to_string(caller.id);
  }
}

Result<Diagnosis> read_diagnosis(wire::Client& client) {
  const wire::FigureQuery query{.statistics = true, .callers = true};
  const auto page = client.ask<wire::FigurePage>(wire::GetFigures{std::make_shared<wire::FigureQuery>(query)});
  SLUICE_TRY(page);
  Diagnosis diagnosis{page->figures->statistics.value_or(wire::Statistics{}), page->figures->time};
  auto& period = diagnosis.since_reset;
  name_callers(period.callers);
  for (auto* tallies : {&period.kinds, &period.callers}) {
    std::ranges::sort(*tallies, {}, &wire::RequestTally::id);
    std::ranges::stable_sort(*tallies, std::greater(), &wire::RequestTally::count);
  }
  return diagnosis;
}

const Schema& diagnosis_reply() { return diagnosis_reply_schema(); }

Result<> write_diagnosis(const Diagnosis& diagnosis, Reply& reply) {
  return reply.write(diagnosis_reply_schema(), diagnosis);
}

}  // namespace sluice::documents
