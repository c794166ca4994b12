#include "documents/processes.h"

#include <algorithm>

#include "base/text.h"
#include "model/step.h"

namespace sluice::documents {
namespace {

using namespace render;
using Process = const wire::JobProcess&;

template <class Key>
Processes one_of_each(Processes processes, Key key) {
  std::ranges::sort(processes, {}, key);
  processes.erase(std::ranges::unique(processes, {}, key).begin(), processes.end());
  return processes;
}

std::int64_t rank(std::optional<std::uint32_t> number) { return number ? std::int64_t{*number} : -1; }

}  // namespace

Result<> write_local_processes(const Processes& processes, Reply& reply) {
  static const Object<wire::JobProcess> process{
      "",
      {
          {"global_task_id", "Its rank in the step; -1 for a task's child", [](Process p) { return rank(p.rank); }},
          {"job_id", "Its job", [](Process p) { return p.job; }},
          {"local_task_id", "Its rank on the node", [](Process p) { return rank(p.local_rank); }},
          {"pid", "The process", [](Process p) { return p.pid; }},
          {"step_id", "Its step", [](Process p) { return step_name(p.step); }},
      }};
  static const auto schema = list_reply("", "listpids_info", "The processes", process);
  return reply.write(schema, each_of(processes));
}

Result<> write_local_jobs(const Processes& processes, Reply& reply) {
  static const Object<wire::JobProcess> job{"", {{"job_id", "The job", [](Process p) { return p.job; }}}};
  static const auto schema = list_reply("", "listjobs_info", "The jobs", job);
  return reply.write(schema, each_of(one_of_each(processes, &wire::JobProcess::job)));
}

Result<> write_local_steps(const Processes& processes, Reply& reply) {
  static const Object<wire::JobProcess> step{
      "", {{"step_id", "JOB.STEP", [](Process p) { return format("{}.{}", p.job, step_name(p.step)); }}}};
  static const auto schema = list_reply("", "liststeps_info", "The steps", step);
  return reply.write(schema, each_of(one_of_each(processes, [](Process p) { return std::pair(p.job, p.step); })));
}

}  // namespace sluice::documents
