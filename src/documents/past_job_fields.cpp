#include "documents/past_job_fields.h"

#include <pwd.h>

#include <algorithm>
#include <array>

#include "base/hostlist.h"
#include "base/text.h"
#include "documents/exit_code.h"
#include "documents/listing.h"
#include "model/federation.h"
#include "model/file_pattern.h"
#include "model/frequency.h"
#include "model/job_states.h"
#include "model/sluid.h"

namespace sluice::documents {
namespace {

using namespace render;
using Row = const PastRow&;
using Texts = std::vector<std::string>;

constexpr std::uint64_t kMillion = 1'000'000;

Names state_names() {
  static const auto names = known_job_states();
  return {names};
}

template <auto... Figures>
void add_cpu_time(Object<PastRow>& schema, std::string_view seconds, std::string_view microseconds,
                  std::string_view about) {
  schema.add({seconds, about, [](Row r) { return (... + r.total(Figures)) / kMillion; }});
  schema.add({microseconds, "Beyond those seconds", [](Row r) { return (... + r.total(Figures)) % kMillion; }});
}

Number time_limit(Row r) {
  if (r.step != nullptr) return minutes(StepRow{r.job, *r.step}.time_limit());
  return has_time_limit(r.job) ? minutes(r.job.job.time_limit) : Number();
}

// The end of "time", which jobs and steps have alike.
void add_durations(Object<PastRow>& schema) {
  schema.add({"time.suspended", "Seconds for which it was suspended", [](Row r) { return r.suspended(); }});
  add_cpu_time<&Usage::system_cpu_us>(schema, "time.system.seconds", "time.system.microseconds",
                                      "CPU time in the kernel");
  schema.add({"time.limit", "Its time limit in minutes; unset until a partition gives it one",
              [](Row r) { return time_limit(r); }});
  add_cpu_time<&Usage::system_cpu_us, &Usage::user_cpu_us>(schema, "time.total.seconds", "time.total.microseconds",
                                                           "All CPU time");
  add_cpu_time<&Usage::user_cpu_us>(schema, "time.user.seconds", "time.user.microseconds",
                                    "CPU time outside the kernel");
}

Property<PastRow> elapsed_time() {
  return {"time.elapsed", "Seconds that it has run", [](Row r) { return r.elapsed(); }};
}

Property<PastRow> held_tres() {
  return {"tres.allocated", "What it was given", tres_schema(),
          [](Row r) { return with_ids(r.held_tres(), r.all.tres); }};
}

std::string canceller(const JobRecord& job, JobState state) {
  if (state != JobState::Cancelled || !job.cancelled_by) return {};
  if (*job.cancelled_by == job.owner.uid) return job.owner.user;
  // One who cancels has often cancelled many, and a directory may be slow.
  thread_local std::pair<UserId, std::string> last{0, "root"};
  if (last.first == *job.cancelled_by) return last.second;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  ::getpwuid_r(*job.cancelled_by, &entry, buffer.data(), buffer.size(), &found);
  last = {*job.cancelled_by, found != nullptr ? found->pw_name : std::to_string(*job.cancelled_by)};
  return last.second;
}

enum class Figure : std::uint8_t { Most, Least, Average, Total };

// What its tasks took in, or with `kWritten` what they gave out.
template <Figure kFigure, bool kWritten>
TresRows measured(Row r) {
  const auto spreads = spreads_of(*r.step);
  if (spreads.empty() || r.step->tasks == 0) return {};
  const auto of = [&](Metric metric) {
    const auto& [total, least, most] = spreads.at(static_cast<std::size_t>(metric));
    return std::array{most.value, least.value, total / r.step->tasks, total}[static_cast<std::size_t>(kFigure)];
  };
  const Tres disk{TresType::FileSystem, "disk"};
  if (kWritten) return with_ids({{disk, of(Metric::Written)}}, r.all.tres);
  TresList list{{{TresType::Cpu}, of(Metric::Cpu) / 1000},
                {{TresType::Memory}, of(Metric::Resident)},
                {disk, of(Metric::Read)},
                {{TresType::VirtualMemory}, of(Metric::Virtual)},
                {{TresType::Pages}, of(Metric::Pages)}};
  for (const auto& [metric, tres] :
       {std::pair(Metric::Energy, Tres{TresType::Energy}), std::pair(Metric::GpuMemory, Tres{TresType::Gres, "gpumem"}),
        std::pair(Metric::GpuUse, Tres{TresType::Gres, "gpuutil"})}) {
    if (static_cast<std::size_t>(metric) < spreads.size()) count_of(list, tres) = of(metric);
  }
  return with_ids(list, r.all.tres);
}

template <Figure kFigure, bool kWritten>
Property<PastRow> figure_field(std::string_view path) {
  return {path,
          kWritten
              ? "Over its tasks: the bytes that they wrote"
              : "Over its tasks: CPU time in milliseconds, peak memory and what they read in bytes, and page faults",
          tres_schema(), [](Row r) { return measured<kFigure, kWritten>(r); }};
}

Number frequency(Row r, std::optional<Frequency> CpuFrequency::* bound) {
  const auto asked = parse_cpu_frequency(r.step->cpu_frequency).value_or(CpuFrequency{}).*bound;
  if (asked && asked->exact != 0) return Number(asked->exact);
  return r.step->id == kBatchStep ? Number(0) : Number();
}

void add_all(Object<PastRow>& schema, std::initializer_list<Property<PastRow>> properties) {
  for (const auto& property : properties) schema.add(property);
}

Object<PastRow> make_step_schema() {
  using enum Figure;
  Object<PastRow> schema{"step",
                         {
                             elapsed_time(),
                             {"time.end", "When it ended, or 0", [](Row r) { return Number64(r.end()); }},
                             {"time.start", "When it started", [](Row r) { return Number64(r.start()); }},
                         }};
  add_durations(schema);
  constexpr std::string_view kNoStream = "Not recorded for a step";
  add_all(
      schema,
      {
          {"exit_code", "How it ended", exit_code_schema(), [](Row r) { return r.step->exit; }},
          {"nodes.count", "How many nodes it had", [](Row r) { return r.step->nodes; }},
          {"nodes.range", "Those nodes, folded", [](Row r) { return r.node_list(); }},
          {"nodes.list", "Those nodes", [](Row r) { return expand_hostlist(r.step->node_list).value_or(Texts()); }},
          {"tasks.count", "How many tasks it had", [](Row r) { return r.step->tasks; }},
          {"pid", "Always empty", types::text(), until(44)},
          {"CPU.requested_frequency.min", "In kilohertz, if it was given as a number",
           [](Row r) { return frequency(r, &CpuFrequency::least); }},
          {"CPU.requested_frequency.max", "In kilohertz, if it was given as a number",
           [](Row r) { return frequency(r, &CpuFrequency::most); }},
          {"CPU.governor", "The governor that it asked for",
           [](Row r) { return r.step->id == kBatchStep ? "0" : asked_governor_name(r.step->cpu_frequency); }},
          {"kill_request_user", "Who cancelled it with its job",
           [](Row r) { return canceller(r.job.job, r.step->state); }},
          {"state", "Its state", state_names(), [](Row r) { return std::array{state_name(r.step->state)}; }},
          {"statistics.CPU.actual_frequency", "Not measured", types::integer()},
          {"statistics.energy.consumed", "In joules", [](Row r) { return Number64(r.joules()); }},
          {"step.id", "Its job's id and its own",
           [](Row r) { return format("{}.{}", r.job.job.id, step_name(r.step->id)); }},
          {"step.name", "Its name", [](Row r) -> auto& { return r.step->name; }},
          {"step.stderr", kNoStream, types::text()},
          {"step.stdin", kNoStream, types::text()},
          {"step.stdout", kNoStream, types::text()},
          {"step.stderr_expanded", kNoStream, types::text()},
          {"step.stdin_expanded", kNoStream, types::text()},
          {"step.stdout_expanded", kNoStream, types::text()},
          {"submit_line", "The command that made it", [](Row r) -> auto& { return r.step->submit_line; }, since(45)},
          {"task.distribution", "How its tasks were laid out", [](Row r) { return StepRow{r.job, *r.step}.layout(); }},
          figure_field<Most, false>("tres.requested.max"),
          figure_field<Least, false>("tres.requested.min"),
          figure_field<Average, false>("tres.requested.average"),
          figure_field<Total, false>("tres.requested.total"),
          figure_field<Most, true>("tres.consumed.max"),
          figure_field<Least, true>("tres.consumed.min"),
          figure_field<Average, true>("tres.consumed.average"),
          figure_field<Total, true>("tres.consumed.total"),
          held_tres(),
      });
  return schema;
}

std::vector<PastRow> steps_of(Row r) {
  std::vector<PastRow> rows;
  for (const auto& step : r.steps) {
    if (r.all.selection.shows_step(r.job.job, step)) rows.push_back({{r.job, r.steps, &step, r.clip}, r.all});
  }
  return rows;
}

// "0x3FE" for the tasks 1 to 9.
std::string task_mask(Row r) {
  const auto& array = r.job.job.array;
  if (!array || r.job.task || array->tasks.empty()) return {};
  std::string digits(array->tasks.back() / 4 + 1, '\0');
  array->tasks.for_each([&](std::uint32_t index) {
    auto& digit = digits[digits.size() - 1 - index / 4];
    digit = static_cast<char>(digit | 1 << index % 4);
  });
  for (auto& digit : digits) digit = std::string_view("0123456789ABCDEF")[digit];
  return "0x" + digits;
}

template <Stream kStream, bool kExpanded>
std::string stream(Row r) {
  const auto& spec = r.job.spec;
  if (spec.kind != JobKind::Batch || (kStream == Stream::Error && spec.error.empty())) return {};
  if (kExpanded) return r.job.stream_path(kStream, true);
  if (kStream == Stream::Error) return spec.error;
  return std::string(kStream == Stream::Input ? input_pattern(r.job.job) : output_pattern(r.job.job));
}

std::string_view script(Row r) {
  const auto found = r.all.scripts.find(r.job.base_id());
  return found != r.all.scripts.end() ? std::string_view(found->second) : "";
}

template <StartedBy kStarter>
bool was_started_by(Row r) {
  return r.job.started() && r.job.job.started_by == kStarter;
}

Object<PastRow> make_job_schema() {
  static const auto step = make_step_schema();
  static const Flags<PastRow> flags{{"NONE"},
                                    {"CLEAR_SCHEDULING"},
                                    {"NOT_SET"},
                                    {"STARTED_ON_SUBMIT", was_started_by<StartedBy::Submit>},
                                    {"STARTED_ON_SCHEDULE", was_started_by<StartedBy::Main>},
                                    {"STARTED_ON_BACKFILL", was_started_by<StartedBy::Backfill>},
                                    {"START_RECEIVED", [](Row r) { return r.job.started(); }}};
  static const Flags<PastRow> wckey_flags{
      {"ASSIGNED_DEFAULT", [](Row r) { return r.job.job.has_default_wckey && !r.job.spec.wckey.empty(); }}};
  Object<PastRow> schema{
      "job",
      {
          {"account", "Its account", [](Row r) -> auto& { return r.job.spec.account; }},
          {"comment.administrator", "An administrator's comment",
           [](Row r) -> auto& { return r.job.spec.admin_comment; }},
          {"comment.job", "Its owner's comment", [](Row r) -> auto& { return r.job.spec.comment; }},
          {"comment.system", "Why it could not start, or an operator's text",
           [](Row r) -> auto& { return system_comment(r.job); }},
          {"allocation_nodes", "How many nodes it had", [](Row r) { return held_count(r.job, TresType::Node); }},
          {"array.job_id", "Its array, or 0", [](Row r) { return r.job.job.array ? r.job.job.array->id : 0; }},
          {"array.limits.max.running.tasks", "How many of the array's tasks may run at once, or 0",
           [](Row r) { return r.job.job.array ? r.job.job.array->throttle : 0; }},
          {"array.task_id", "Its index, if it is one task", [](Row r) { return Number(r.job.task); }},
          {"array.task", "If it is several tasks that have not started, a bit for each",
           [](Row r) { return task_mask(r); }},
          {"association.account", "The account that is charged",
           [](Row r) { return r.job.job.association != 0 ? std::string_view(r.job.spec.account) : ""; }},
          {"association.cluster", "Its cluster", [](Row r) -> auto& { return r.job.context.cluster; }},
          {"association.partition", "Always empty; the association's own record has it", types::text()},
          {"association.user", "The user who is charged",
           [](Row r) { return r.job.job.association != 0 ? std::string_view(r.job.job.owner.user) : ""; }},
          {"association.id", "The association's number, or 0", [](Row r) { return r.job.job.association; }},
          {"block", "Always empty", types::text()},
          {"cluster", "Its cluster", [](Row r) -> auto& { return r.job.context.cluster; }},
          {"constraints", "The features that it asked for", [](Row r) -> auto& { return r.job.asked.constraint; }},
          {"container", "The OCI bundle's path", [](Row r) -> auto& { return r.job.spec.container; }},
          {"sluid", "An id of this run that is never used again", [](Row r) { return sluid_of(r.job.job); }, since(45)},
          {"derived_exit_code", "How the worst of its steps ended", exit_code_schema(),
           [](Row r) { return r.job.job.derived_exit; }},
          elapsed_time(),
          {"time.eligible", "Since when it could start, or 0", [](Row r) { return r.job.job.eligible_time; }},
          {"time.end", "When it ended, or 0", [](Row r) { return r.end(); }},
          {"time.planned", "Seconds that it waited, once it could start",
           [](Row r) { return Number64(planned(r.job)); }},
          {"time.start", "When it started, or 0", [](Row r) { return r.start(); }},
          {"time.submission", "When it was submitted", [](Row r) { return r.job.job.submit_time; }},
      }};
  add_durations(schema);
  add_all(
      schema,
      {
          {"exclusive", "With whom it shares no nodes", [](Row r) { return r.job.exclusive(); }, since(45)},
          {"exit_code", "How it ended", exit_code_schema(), [](Row r) { return r.job.job.exit; }},
          {"extra", "Its --extra", [](Row r) -> auto& { return r.job.spec.extra; }},
          {"failed_node", "The node whose failure ended it", [](Row r) -> auto& { return r.job.job.failed_node; }},
          {"flags", "What started it", flags},
          {"group", "Its owner's group", [](Row r) -> auto& { return r.job.job.owner.group; }},
          {"het.job_id", "The leader of its heterogeneous job, or 0",
           [](Row r) { return r.job.job.het ? r.job.job.het->leader : 0; }},
          {"het.job_offset", "Its place in that",
           [](Row r) { return r.job.job.het ? Number(r.job.job.het->offset) : Number(); }},
          {"job_id", "Its id", [](Row r) { return r.job.job.id; }},
          {"name", "Its name", [](Row r) -> auto& { return r.job.spec.name; }},
          {"licenses", "The licenses that it asked for", [](Row r) -> auto& { return r.job.asked.licenses; }},
          {"mcs.label", "Its MCS label", [](Row r) -> auto& { return r.job.asked.mcs_label; }},
          {"nodes", "Its nodes, folded", [](Row r) { return r.node_list(); }},
          {"oversubscribe", "Whether it may share CPUs", [](Row r) { return r.job.oversubscribe(); }, since(45)},
          {"partition", "Its partition, or until it starts those that it names", [](Row r) { return r.job.partition; }},
          {"hold", "Whether it is held",
           [](Row r) { return r.job.job.state == JobState::Pending && r.job.job.hold != Hold::None; }},
          {"priority", "Its priority", [](Row r) { return Number(r.job.job.priority); }},
          {"qos", "Its QOS", [](Row r) { return r.job.qos(); }},
          {"qosreq", "The QOS that it asked for",
           [](Row r) { return r.job.job.has_default_qos ? "" : std::string_view(r.job.spec.qos); }},
          {"required.CPUs", "The CPUs that it asked for",
           [](Row r) { return find_count(r.job.requested_tres(), TresType::Cpu).value_or(0); }},
          {"required.memory_per_cpu", "Megabytes for each CPU",
           [](Row r) { return Number64(r.job.job.memory_per_cpu); }},
          {"required.memory_per_node", "Megabytes on each node",
           [](Row r) { return Number64(r.job.job.memory_per_node); }},
          {"kill_request_user", "Who cancelled it", [](Row r) { return canceller(r.job.job, r.job.job.state); }},
          {"restart_cnt", "How often it was requeued before this run", [](Row r) { return r.job.job.attempt; }},
          {"reservation.id", "The reservation's period in which it started, or 0",
           [](Row r) { return r.job.job.allocation.reservation_id; }},
          {"reservation.name", "The reservation that it ran in",
           [](Row r) -> auto& { return r.job.job.allocation.reservation; }},
          {"reservation.requested", "The reservations that it named",
           [](Row r) -> auto& { return r.job.asked.reservation; }},
          {"script", "Its script, if that was asked for and is kept", [](Row r) { return script(r); }},
          {"segment_size", "Its --segment, or 0", [](Row r) { return r.job.asked.segment; }},
          {"original_sluid", "The sluid of its first run", [](Row r) { return original_sluid_of(r.job.job); },
           since(45)},
          {"stdin_expanded", "The path of its input", [](Row r) { return stream<Stream::Input, true>(r); }},
          {"stdout_expanded", "The path of its output", [](Row r) { return stream<Stream::Output, true>(r); }},
          {"stderr_expanded", "The path of its errors, if they go apart",
           [](Row r) { return stream<Stream::Error, true>(r); }},
          {"stdout", "The pattern of its output", [](Row r) { return stream<Stream::Output, false>(r); }},
          {"stderr", "The pattern of its errors, if they go apart",
           [](Row r) { return stream<Stream::Error, false>(r); }},
          {"stdin", "The pattern of its input", [](Row r) { return stream<Stream::Input, false>(r); }},
          {"state.current", "Its state", state_names(),
           [](Row r) {
             return std::array{state_name(runs_elsewhere(r.job.job) ? JobState::Revoked : r.job.job.state)};
           }},
          {"state.reason", "What last kept it from running, other than its turn",
           [](Row r) { return blocking_reason(r.job); }},
          {"steps", "Its steps, the batch step first", step, [](Row r) { return steps_of(r); }},
          {"submit_line", "The command that made it", [](Row r) -> auto& { return r.job.spec.submit_line; }},
          held_tres(),
          {"tres.requested", "What it asked for", tres_schema(),
           [](Row r) { return with_ids(r.job.requested_tres(), r.all.tres); }},
          {"used_gres", "Always empty; see tres", types::text()},
          {"user", "Its owner", [](Row r) -> auto& { return r.job.job.owner.user; }},
          {"wckey.wckey", "Its wckey", [](Row r) -> auto& { return r.job.spec.wckey; }},
          {"wckey.flags", "Whether that was its owner's default", wckey_flags},
          {"working_directory", "The folder that it ran in", [](Row r) -> auto& { return r.job.spec.work_dir; }},
      });
  return schema;
}

}  // namespace

const Object<PastRow>& past_job_schema() {
  static const auto schema = make_job_schema();
  return schema;
}

}  // namespace sluice::documents
