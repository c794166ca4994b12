// A job's page: why it waits, its steps and efficiency, and its output.
#include <algorithm>
#include <bit>
#include <tuple>
#include <type_traits>
#include <utility>

#include "api/dashboard.h"
#include "api/routes.h"
#include "base/text.h"
#include "documents/one_job.h"
#include "model/file_pattern.h"
#include "model/job_tres.h"
#include "render/efficiency.h"
#include "wire/codec.h"
#include "wire/output_requests.h"
#include "wire/steps.h"

namespace sluice::api {
namespace {

using namespace render;

// docs/dashboard.md states the first two.
constexpr std::size_t kMaxStepsShown = 200;
constexpr std::uint64_t kMaxOutputBytes = 256 << 10;
constexpr int kNodePatienceMs = 5000;

Result<JobRef> job_named(const Call& call) {
  const auto text = call.parameter("job").value_or("");
  auto ref = parse_job_ref(text);
  if (ref && !ref->step && ref->tasks.size() <= 1) return std::move(*ref);
  return fail(ErrorCode::InvalidRequest, format("{} is not the id of a job or of one task", printable(text)));
}

// Says `frames` to the daemon of the job's first node, through the controller, and gives its first answer.
template <class Answer>
Result<Answer> ask_node(const Call& call, wire::OpenJob open, std::initializer_list<std::string> frames) {
  open.no_redirect = true;
  auto link = call.connect();
  SLUICE_TRY(link.send(std::move(open)));
  // If the controller has refused meanwhile, its reason is still to be read.
  for (const auto& frame : frames) std::ignore = wire::send_frame(link.fd(), frame);
  const auto receive = [&]<class Message>(std::type_identity<Message>) -> Result<Message> {
    const auto frame = wire::receive_frame(link.fd(), link.buffer(), kNodePatienceMs);
    if (!frame) return fail(ErrorCode::Unreachable, "the job's node does not answer");
    auto message = wire::decode<Message>(*frame);
    if (auto* error = message ? std::get_if<Error>(&*message) : nullptr) return fail(std::move(*error));
    return message;
  };
  SLUICE_TRY(receive(std::type_identity<wire::Reply>()));
  auto message = receive(std::type_identity<wire::FromJob>());
  SLUICE_TRY(message);
  if (auto* answer = std::get_if<Answer>(&*message)) return std::move(*answer);
  return fail(ErrorCode::Malformed, "the node's answer is of the wrong kind");
}

struct Detail {
  const documents::ExplainedJob& explained;
  JobRow row;
  bool whole_array = false;
};

std::string shown_path(const JobRow& row, std::string path) {
  return row.spec.kind != JobKind::Batch || path == "/dev/null" ? "" : std::move(path);
}

const Object<Detail>& detail_schema() {
  using D = const Detail&;
  static const Object<Detail> schema{
      "job_page_resp",
      {
          {"job", "Of an array, a record that waits if any does", brief_job_schema(),
           [](D d) -> auto& { return d.row; }},
          {"in_queue", "Whether squeue still has it", [](D d) { return d.explained.in_queue; }},
          {"whole_array", "Whether the id stands for several tasks", [](D d) { return d.whole_array; }},
          {"explanation", "What sluice why prints", [](D d) -> auto& { return d.explained.text; }},
          {"elapsed", "The seconds that it has run", [](D d) { return elapsed(d.row.job, d.row.context.now); }},
          {"memory", "The megabytes that it holds or asks for",
           [](D d) {
             const auto tres = d.row.started() ? d.row.allocated_tres() : d.row.requested_tres();
             return find_count(tres, TresType::Memory).value_or(0);
           }},
          {"exit_code", "Its exit code", [](D d) { return d.row.job.exit.code; }},
          {"signal", "The signal that ended it, or 0", [](D d) { return d.row.job.exit.signal; }},
          {"restarts", "How often it was requeued", [](D d) { return d.row.job.attempt; }},
          {"command", "What it runs", [](D d) { return d.row.command(); }},
          {"work_dir", "Where it runs", [](D d) -> auto& { return d.row.spec.work_dir; }},
          {"comment", "Its owner's comment", [](D d) -> auto& { return d.row.spec.comment; }},
          {"output_path", "Its script's output, if kept",
           [](D d) { return shown_path(d.row, output_path(d.row.job)); }},
          {"error_path", "Its script's errors, if kept", [](D d) { return shown_path(d.row, error_path(d.row.job)); }},
      }};
  return schema;
}

Result<> get_job_page(Call& call) {
  const auto ref = job_named(call);
  SLUICE_TRY(ref);
  const auto explained = documents::explain_job(call.controller(), *ref, false);
  SLUICE_TRY(explained);
  const auto context = brief_job_context();
  const JobRow row(explained->job, context);
  return call.reply().write(detail_schema(), {*explained, row, documents::names_whole_array(*ref, row.job)});
}

struct Steps {
  JobRow row;
  std::vector<StepRow> shown;
  std::size_t count = 0;
  bool measured = false;
  Used used;
};

const Object<Steps>& steps_schema() {
  using R = const StepRow&;
  static const Object<StepRow> step{
      "brief_step",
      {
          {"id", "Within its job", [](R r) { return step_name(r.step.id); }},
          {"name", "Its name", [](R r) -> auto& { return r.step.name; }},
          {"state", "As sacct shows it", [](R r) { return state_name(r.step.state); }},
          {"nodes", "Its nodes", [](R r) -> auto& { return r.step.node_list; }},
          {"tasks", "Its number of tasks", [](R r) { return r.step.tasks; }},
          {"elapsed", "The seconds that it has run", [](R r) { return r.elapsed(); }},
          {"cpu_seconds", "The CPU time that it has used", [](R r) { return used_by({&r.step, 1}).cpu_us / 1e6; }},
          {"memory_bytes", "The sum of its tasks' peaks", [](R r) { return used_by({&r.step, 1}).memory; }},
          {"exit_code", "Its exit code", [](R r) { return r.step.exit.code; }},
          {"signal", "The signal that ended it, or 0", [](R r) { return r.step.exit.signal; }},
      }};
  using S = const Steps&;
  static const Object<Steps> schema{
      "job_steps_resp",
      {
          {"steps", "The last of its steps", step, [](S s) -> auto& { return s.shown; }},
          {"step_count", "How many it has", [](S s) { return s.count; }},
          {"measured", "Whether the usage of all of them is known", [](S s) { return s.measured; }},
          {"cpu_seconds", "The CPU time that it has used", [](S s) { return s.used.cpu_us / 1e6; }},
          {"core_seconds", "The CPU time that it has held",
           [](S s) { return core_seconds(s.row.job, s.row.context.now); }},
          {"memory_bytes", "The memory of the step that used most", [](S s) { return s.used.memory; }},
          {"held_memory_bytes", "The memory that it holds", [](S s) { return held_memory_bytes(s.row.job); }},
      }};
  return schema;
}

// A step's record has its usage only once it has ended. Until then its node tells, as it does to sstat.
Result<> measure_running(const Call& call, const JobRef& ref, std::vector<StepRecord>& steps) {
  const auto usages = ask_node<wire::StepUsages>(call, {.job = ref}, {wire::encode(wire::ToJob(wire::ListUsage{}))});
  SLUICE_TRY(usages);
  for (const auto& usage : usages->steps) {
    const auto step = std::ranges::find(steps, usage.step, &StepRecord::id);
    if (step == steps.end() || is_over(step->state)) continue;
    for (const auto& task : usage.tasks) {
      auto so_far = task.usage;
      so_far.max_rss_bytes = std::max(so_far.max_rss_bytes, task.rss_bytes);
      add_usage(step->usage, so_far);
      add_spreads(step->spreads, spreads_of_task(so_far, task.node, task.rank));
    }
  }
  return {};
}

// Where the site records no jobs or steps, the queue still has those that run.
Result<documents::Attempt> find_steps(wire::Client& client, const JobRef& ref) {
  auto recorded = documents::find_attempt(client, ref);
  SLUICE_TRY(recorded);
  if (*recorded && !((*recorded)->steps.empty() && is_active((*recorded)->job->state))) return std::move(**recorded);
  auto page = client.list_jobs(wire::ListJobs{.filter = {.jobs = {ref}}, .with_steps = true});
  SLUICE_TRY(page);
  if (page->jobs.empty()) return fail(ErrorCode::InvalidJobId);
  const auto& job = page->jobs.front().job;
  std::erase_if(page->steps, [&](const StepRecord& step) { return step.attempt != attempt_of(*job); });
  return documents::Attempt{job, std::move(page->steps)};
}

Result<> get_job_steps(Call& call) {
  const auto ref = job_named(call);
  SLUICE_TRY(ref);
  auto attempt = find_steps(call.controller(), *ref);
  SLUICE_TRY(attempt);
  auto& all = attempt->steps;
  const bool runs = std::ranges::any_of(all, [](const StepRecord& step) { return !is_over(step.state); });
  const bool measured = !all.empty() && (!runs || measure_running(call, *ref, all));
  const JobView view{attempt->job};
  const auto context = brief_job_context();
  Steps steps{JobRow(view, context), {}, all.size(), measured, used_by(all)};
  const auto last = std::span(all).last(std::min(all.size(), kMaxStepsShown));
  steps.shown.reserve(last.size());
  for (const auto& step : last) steps.shown.push_back({steps.row, step});
  return call.reply().write(steps_schema(), steps);
}

struct Output {
  wire::OutputWindow window;
  bool ended = false;
};

const Object<Output>& output_schema() {
  using O = const Output&;
  static const Object<Output> schema{
      "job_output_resp",
      {
          {"text", "What the file has from there on", [](O o) -> auto& { return o.window.bytes; }},
          {"offset", "Where the text begins: later than was asked if much follows, earlier if the file has shrunk",
           [](O o) { return o.window.offset; }},
          {"next_offset", "Where to go on", [](O o) { return o.window.offset + o.window.bytes.size(); }},
          {"ended", "Whether the job will write no more", [](O o) { return o.ended; }},
      }};
  return schema;
}

// The rest of a character that is still being written comes with the next request.
void drop_unfinished_character(std::string& bytes) {
  for (std::size_t back = 1; back <= std::min<std::size_t>(3, bytes.size()); ++back) {
    const std::size_t length = std::countl_one(static_cast<unsigned char>(bytes[bytes.size() - back]));
    if (length == 1) continue;
    if (length > back) bytes.erase(bytes.end() - static_cast<std::ptrdiff_t>(back), bytes.end());
    return;
  }
}

Result<> get_job_output(Call& call) {
  const auto ref = job_named(call);
  SLUICE_TRY(ref);
  const auto found = documents::find_batch_job(call.controller(), *ref);
  SLUICE_TRY(found);
  const JobRecord& job = **found;
  if (!job.failure.empty()) return fail(format("the job could not start: {}", job.failure));
  const bool ended = is_finished(job);
  const wire::ReadOutput read{
      .files = {{call.flag("errors") ? error_path(job) : output_path(job), call.integer("offset").value_or(0)}},
      .follow = !ended,
      .last_bytes = kMaxOutputBytes};
  const auto piece = ask_node<wire::FromPlace>(call, {.job = {.id = job.id}, .for_output = true},
                                               {wire::encode(wire::ToJob(wire::ServeOutput{})), wire::encode(read)});
  SLUICE_TRY(piece);
  auto window = wire::decode<wire::OutputWindow>(piece->report);
  SLUICE_TRY(window);
  if (!ended) drop_unfinished_character(window->bytes);
  return call.reply().write(output_schema(), {std::move(*window), ended});
}

constexpr Parameter kShownJob[] = {{"job", "12, 12_3 or 12+1"}};
constexpr Parameter kOutputParameters[] = {
    kShownJob[0],
    {"offset", "Where in the file to begin", Parameter::Type::Integer},
    {"errors", "Its standard error instead", Parameter::Type::Flag},
};

constexpr Route kJobPageRoutes[] = {
    {.method = "GET",
     .path = "/sluice/v1/jobs/{job}",
     .operation = "get_job_page",
     .summary = "A job of the queue or of the past, and why it waits",
     .handle = get_job_page,
     .reply = untyped<detail_schema>,
     .parameters = kShownJob},
    {.method = "GET",
     .path = "/sluice/v1/jobs/{job}/steps",
     .operation = "get_job_steps",
     .summary = "A job's steps and efficiency",
     .handle = get_job_steps,
     .reply = untyped<steps_schema>,
     .parameters = kShownJob},
    {.method = "GET",
     .path = "/sluice/v1/jobs/{job}/output",
     .operation = "get_job_output",
     .summary = "The end of a batch job's output, read with its owner's rights",
     .handle = get_job_output,
     .reply = untyped<output_schema>,
     .parameters = kOutputParameters},
};

}  // namespace

std::span<const Route> dashboard_job_routes() { return kJobPageRoutes; }

}  // namespace sluice::api
