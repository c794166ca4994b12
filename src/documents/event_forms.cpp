#include "documents/event_forms.h"

#include "base/text.h"
#include "base/time.h"
#include "documents/node_standing.h"
#include "render/node_state.h"
#include "render/schema.h"

namespace sluice::documents {
namespace {

using namespace render;
using N = const wire::Notice&;

std::string shown_id(const wire::JobChange& job) {
  if (job.het_leader != 0) return format("{}+{}", job.het_leader, job.part.value_or(0));
  if (job.array_id == 0) return std::to_string(job.id);
  return job.part ? format("{}_{}", job.array_id, *job.part) : format("{}_*", job.array_id);
}

const Object<StreamEvent>& event_schema() {
  using E = const StreamEvent&;
  static const Object<StreamEvent> schema{"event",
                                          {{"id", "Where to resume", [](E e) -> auto& { return e.id; }},
                                           {"kind", "What happened", [](E e) { return e.kind; }},
                                           {"time", "When", [](E e) { return e.time; }}}};
  return schema;
}

const Object<wire::Notice>& job_schema() {
  static const Object<wire::Notice> schema{
      "job_event",
      {
          {"job_id", "The record's id", [](N n) { return n.job->id; }},
          {"array_job_id", "Its array's id, or 0", [](N n) { return n.job->array_id; }},
          {"array_task_id", "Its index, if it is one task",
           [](N n) { return n.job->array_id != 0 ? n.job->part : std::nullopt; }},
          {"tasks", "How many tasks the record stands for", [](N n) { return n.job->tasks; }},
          {"het_job_id", "Its heterogeneous job's id, or 0", [](N n) { return n.job->het_leader; }},
          {"user", "Its owner", [](N n) -> auto& { return n.owner.user; }},
          {"user_id", "Its owner's number", [](N n) { return n.owner.uid; }},
          {"account", "Its account", [](N n) -> auto& { return n.owner.account; }},
          {"partition", "Its partitions", [](N n) -> auto& { return n.owner.partitions; }},
          {"state", "Its state", [](N n) { return state_name(n.job->state); }},
          {"previous_state", "Its state before", [](N n) { return state_name(n.job->previous_state); }},
          {"reason", "Why it ended", [](N n) { return reason_name(n.job->reason); }},
          {"exit_code", "Its exit code", [](N n) { return n.job->exit_code; }},
          {"signal", "The signal that ended it", [](N n) { return n.job->signal; }},
      }};
  return schema;
}

const Object<wire::Notice>& node_event_schema() {
  static const Object<wire::Notice> schema{
      "node_event",
      {
          {"node", "Its name", [](N n) -> auto& { return n.node->name; }},
          {"state", "Its state and flags", [](N n) { return split_copy(complete_state(view_of(*n.node)), "+"); }},
          {"reason", "Why it is out of service", [](N n) -> auto& { return n.node->reason; }},
          {"cpus", "The CPUs that jobs may have", [](N n) { return n.node->effective_cpus; }},
          {"allocated_cpus", "Those that they do have", [](N n) { return n.node->allocated_cpus; }},
      }};
  return schema;
}

std::string job_text(N notice) {
  const auto& job = *notice.job;
  auto text = format("{} {} {}", shown_id(job), printable(notice.owner.user), state_name(job.state));
  if (job.previous_state != job.state) text += format(" was={}", state_name(job.previous_state));
  if (job.tasks > 1) text += format(" tasks={}", job.tasks);
  if (job.exit_code != 0 || job.signal != 0) text += format(" exit={}:{}", job.exit_code, job.signal);
  return text;
}

std::string details_of(const StreamEvent& event) {
  if (event.notice != nullptr && event.notice->job) return job_text(*event.notice);
  if (event.notice == nullptr || !event.notice->node) return std::string(event.cause);
  const auto& node = *event.notice->node;
  return format("{} {}{}{}", node.name, complete_state(view_of(node)),
                node.reason.empty() ? "" : " reason=", printable(node.reason));
}

}  // namespace

std::string event_json(const StreamEvent& event, Writer& out) {
  out.open_object();
  out.members(event_schema(), &event);
  if (!event.cause.empty()) out.key("reason").text(event.cause);
  if (event.notice != nullptr && event.notice->job) out.members(job_schema(), event.notice);
  if (event.notice != nullptr && event.notice->node) out.members(node_event_schema(), event.notice);
  out.close_object();
  return out.take();
}

std::string event_text(const StreamEvent& event) {
  const auto details = details_of(event);
  return format("{} {} {}{}{}", format_instant(event.time), event.id, event.kind, details.empty() ? "" : " ", details);
}

}  // namespace sluice::documents
