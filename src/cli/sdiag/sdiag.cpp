#include <algorithm>
#include <array>
#include <ctime>
#include <functional>

#include "cli/command.h"
#include "cli/query/common.h"
#include "cli/query/data_output.h"
#include "documents/diagnosis.h"

namespace sluice::cli {
namespace {

using documents::Diagnosis;
using documents::Statistic;
using wire::RequestTally;

constexpr OptionSyntax kOptions[] = {
    {"all", 'a', "", "", "show the figures; the default"},
    kClustersOption,
    kJsonOption,
    {"no-trunc", 0, "", "", "no effect: no line is cut"},
    {"reset", 'r', "", "", "start counting anew; for operators"},
    {"sort-by-id", 'i', "", "", "order requests by the number of their kind or user"},
    {"sort-by-time", 't', "", "", "order requests by their total time"},
    {"sort-by-time2", 'T', "", "", "order requests by their mean time"},
    kYamlOption,
    {"help", 'h', "", "", "show this help"},
    kUsageOption,
    kVersionOption,
};

constexpr int kRefused = 255;

// Braces hold the key of a Statistic.
constexpr std::string_view kLayout = R"(*******************************************************
sdiag output at {req_time}
Data since      {req_time_start}
*******************************************************
Server thread count:  {server_thread_count}
RPC queue enabled:    0
Agent queue size:     {agent_queue_size}
Agent count:          {agent_count}
Agent thread count:   {agent_thread_count}
DBD Agent queue size: {dbd_agent_queue_size}

Jobs submitted: {jobs_submitted}
Jobs started:   {jobs_started}
Jobs completed: {jobs_completed}
Jobs canceled:  {jobs_canceled}
Jobs failed:    {jobs_failed}

Job states ts:  {job_states_ts}
Jobs pending:   {jobs_pending}
Jobs running:   {jobs_running}

Main schedule statistics (microseconds):
	Last cycle:   {schedule_cycle_last}
	Max cycle:    {schedule_cycle_max}
	Total cycles: {schedule_cycle_total}
	Mean cycle:   {schedule_cycle_mean}
	Mean depth cycle:  {schedule_cycle_mean_depth}
	Cycles per minute: {schedule_cycle_per_minute}
	Last queue length: {schedule_queue_length}

Main scheduler exit:
	End of job queue: {schedule_exit.end_job_queue}
	Hit default_queue_depth: {schedule_exit.default_queue_depth}
	Hit sched_max_job_start: {schedule_exit.max_job_start}
	Blocked on licenses: {schedule_exit.licenses}
	Hit max_rpc_cnt: {schedule_exit.max_rpc_cnt}
	Timeout (max_sched_time): {schedule_exit.max_sched_time}

Backfilling stats
	Total backfilled jobs (since last slurm start): {bf_backfilled_jobs}
	Total backfilled jobs (since last stats cycle start): {bf_last_backfilled_jobs}
	Total backfilled heterogeneous job components: {bf_backfilled_het_jobs}
	Total cycles: {bf_cycle_counter}
	Last cycle when: {bf_when_last_cycle}
	Last cycle: {bf_cycle_last}
	Max cycle:  {bf_cycle_max}
	Mean cycle: {bf_cycle_mean}
	Last depth cycle: {bf_last_depth}
	Last depth cycle (try sched): {bf_last_depth_try}
	Depth Mean: {bf_depth_mean}
	Depth Mean (try depth): {bf_depth_mean_try}
	Last queue length: {bf_queue_len}
	Queue length mean: {bf_queue_len_mean}
	Last table size: {bf_table_size}
	Mean table size: {bf_table_size_mean}

Backfill exit
	End of job queue: {bf_exit.end_job_queue}
	Hit bf_max_job_start: {bf_exit.bf_max_job_start}
	Hit bf_max_job_test: {bf_exit.bf_max_job_test}
	System state changed: {bf_exit.state_changed}
	Hit table size limit (bf_node_space_size): {bf_exit.bf_node_space_size}
	Timeout (bf_max_time): {bf_exit.bf_max_time}

Latency for 1000 calls to gettimeofday(): {gettimeofday_latency} microseconds
)";

std::string text_of(const Diagnosis& diagnosis, std::string_view key) {
  const auto& statistic = *std::ranges::find(documents::statistics(), key, &Statistic::key);
  const auto value = statistic.of(diagnosis);
  if (statistic.form != Statistic::Form::Time) return std::to_string(value);
  if (value == 0) return "N/A";
  const auto time = static_cast<std::time_t>(value);
  std::tm local{};
  std::array<char, 64> text{};
  std::ignore = std::strftime(text.data(), text.size(), "%a %b %d %H:%M:%S %Y", ::localtime_r(&time, &local));
  return format("{} ({})", text.data(), value);
}

void print_tallies(const std::vector<RequestTally>& tallies, int name_width, int id_width) {
  for (const auto& tally : tallies) {
    print(format("\t{:<{}}({:>{}}) count:{:<6} ave_time:{:<6} total_time:{}\n", printable(tally.name), name_width,
                 tally.id, id_width, tally.count, documents::mean_duration(tally), tally.duration));
  }
}

void print_diagnosis(const Diagnosis& diagnosis) {
  for (std::optional<std::string_view> rest = kLayout; rest;) {
    const auto [text, field] = split_once(*rest, '{');
    print(text);
    const auto [key, after] = split_once(field.value_or(""), '}');
    if (field) print(text_of(diagnosis, key));
    rest = after;
  }
  print("\nRemote Procedure Call statistics by message type\n");
  print_tallies(diagnosis.since_reset.kinds, 40, 5);
  print("\nRemote Procedure Call statistics by user\n");
  print_tallies(diagnosis.since_reset.callers, 16, 8);
  print("\nPending RPC statistics\n\tNo pending RPCs\n");
}

void sort_as_asked(const Arguments& arguments, std::vector<RequestTally>& tallies) {
  const auto is_last = [&](std::string_view flag, std::string_view second, std::string_view third) {
    return arguments.prefers(flag, second) && arguments.prefers(flag, third);
  };
  if (is_last("sort-by-id", "sort-by-time", "sort-by-time2")) {
    std::ranges::sort(tallies, {}, &RequestTally::id);
  } else if (is_last("sort-by-time", "sort-by-id", "sort-by-time2")) {
    std::ranges::stable_sort(tallies, std::greater(), &RequestTally::duration);
  } else if (arguments.has("sort-by-time2")) {
    std::ranges::stable_sort(tallies, std::greater(), documents::mean_duration);
  }
}

int reset(Client& client) {
  const auto done =
      client.ask<wire::Done>(wire::GetFigures{std::make_shared<wire::FigureQuery>(wire::FigureQuery{.reset = true})});
  if (!done) {
    print_stderr(format("slurm_reset_statistics: {}", describe(done.error())));
    return kRefused;
  }
  print("Reset scheduling statistics\n");
  return 0;
}

Result<int> run(const Arguments& arguments) {
  if (!arguments.operands.empty()) return fail(format("Unrecognized option: {}", printable(arguments.operands[0])));
  Client client;
  SLUICE_TRY(confirm_cluster(client, arguments));
  if (arguments.prefers("reset", "all")) return reset(client);
  const auto output = read_data_output(client, arguments);
  SLUICE_TRY(output);
  auto diagnosis = documents::read_diagnosis(client);
  if (!diagnosis) {
    print_stderr(format("slurm_get_statistics: {}", describe(diagnosis.error())));
    return kRefused;
  }
  sort_as_asked(arguments, diagnosis->since_reset.kinds);
  sort_as_asked(arguments, diagnosis->since_reset.callers);
  if (!*output) {
    print_diagnosis(*diagnosis);
    return 0;
  }
  auto reply = (*output)->reply();
  SLUICE_TRY(documents::write_diagnosis(*diagnosis, reply));
  return 0;
}

constexpr QueryCommand kSdiag{"sdiag [OPTIONS]", kOptions, [] { return std::string(); }, run};
const Command kCommand{"sdiag", [](int argc, char** argv) { return run_query_command(kSdiag, argc, argv); }};

}  // namespace
}  // namespace sluice::cli
