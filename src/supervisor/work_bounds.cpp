// How a supervisor keeps its work within bounds, and what it says when they are broken.
#include <sys/resource.h>

#include <algorithm>
#include <csignal>

#include "base/text.h"
#include "base/time.h"
#include "base/units.h"
#include "supervisor/work.h"

namespace sluice::supervisor {
namespace {

std::string size_of(std::uint64_t bytes) { return format_memory((bytes + (1 << 19)) >> 20); }

}  // namespace

Result<> Work::enclose(const Bounds& bounds) {
  const TaskRules& rules = assignment_.confinement.tasks;
  const auto& shares = job().allocation.shares;
  const auto share = std::ranges::find(shares, node().name, &NodeShare::node);
  if (share == shares.end()) return fail("the job has no share of this node");
  const confine::Holding of_job{share->cpu_ids, share->memory, share->gres};
  confine::Holding of_step = of_job;
  // The interactive step and helpers hold nothing, and may use what the job has.
  if (const wire::StepPlace* place = bounds.place; place != nullptr && bounds.is_limited)
    of_step = {place->cpu_ids, place->memory != 0 ? place->memory : of_job.memory, place->gres};
  step_ = bounds.id;
  memory_ = of_step.memory;
  oom_kills_step_ = !assignment_.start.enclosure.group.empty() &&
                    bounds.oom_kills_step.value_or(job().spec->oom_kill_step.value_or(rules.oom_kills_step));
  if (rules.propagate_priority != 0) {
    const int least = ::getpriority(PRIO_PROCESS, 0) + (rules.propagate_priority == 2 ? 1 : 0);
    const bool is_free = user().uid == 0 && rules.propagate_priority == 1;
    enclosure_.set_priority(is_free ? bounds.submitted_priority : std::max(bounds.submitted_priority, least));
  }
  return enclosure_.open(assignment_.start, bounds.id, of_job, bounds.place != nullptr ? &of_step : nullptr);
}

bool Work::check_memory() {
  const std::uint64_t kills = enclosure_.count_kills();
  if (kills <= memory_kills_) return false;
  const std::uint64_t fresh = kills - std::exchange(memory_kills_, kills);
  // Workflow tools look for these words.
  announce(format("Detected {} oom_kill event{} in StepId={}.{}. Some of the step tasks have been OOM Killed.", fresh,
                  fresh == 1 ? "" : "s", job().id, step_name(step_)));
  const auto [limit, peak] = enclosure_.memory_use();
  note_out_of_memory("memory", limit, peak);
  if (oom_kills_step_) outcome_.ends_step = true;
  return true;
}

void Work::check_sampled_memory() {
  const Usage& peaks = family_.peaks();
  const std::uint64_t limit = memory_ << 20;
  const std::uint64_t virtual_limit = limit / 100 * assignment_.confinement.tasks.virtual_percent;
  const bool is_virtual = virtual_limit != 0 && peaks.max_virtual_bytes > virtual_limit;
  if (ending_ || limit == 0 || (peaks.max_rss_bytes <= limit && !is_virtual)) return;
  const std::string_view what = is_virtual ? "virtual memory" : "memory";
  const auto [allowed, used] =
      is_virtual ? std::pair(virtual_limit, peaks.max_virtual_bytes) : std::pair(limit, peaks.max_rss_bytes);
  announce(format("StepId={}.{} exceeded {} limit ({} > {}), being killed", job().id, step_name(step_), what, used,
                  allowed));
  note_out_of_memory(what, allowed, used);
  outcome_.ends_step = true;
}

void Work::note_out_of_memory(std::string_view what, std::uint64_t limit_bytes, std::uint64_t peak_bytes) {
  outcome_.out_of_memory =
      format("step {} ran out of {} on {}: {}, and the peak was {}", step_name(step_), what, node().name,
             limit_bytes != 0 ? "the limit was " + size_of(limit_bytes) : "there was no limit", size_of(peak_bytes));
  announce(outcome_.out_of_memory);
  if (what == "memory") outcome_.usage.max_rss_bytes = std::max(outcome_.usage.max_rss_bytes, peak_bytes);
}

void Work::give_up_killing() {
  family_.abandon();
  outcome_.unkillable = true;
  if (step_ != kBatchStep) outcome_.failure = "its processes cannot be killed";
  if (ending_ && outcome_.exit == ExitStatus{}) outcome_.exit.signal = SIGKILL;
  announce_end(format("STEPD TERMINATED ON {} AT {} DUE TO JOB NOT ENDING WITH SIGNALS", node().name,
                      format_instant(wall_clock())));
}

std::unique_ptr<Container> Work::container_for(confine::ContainerTask task) const {
  if (task.bundle.empty() || !assignment_.confinement.oci) return nullptr;
  task.job = job().id;
  task.step = step_;
  task.uid = user().uid;
  task.user = user().user;
  return std::make_unique<Container>(node(), assignment_.confinement, std::move(task));
}

std::string Work::container_notice(std::string_view bundle) const {
  if (bundle.empty() || assignment_.confinement.oci) return "";
  return "slurmstepd: error: --container is ignored, since this cluster has no oci.conf\n";
}

}  // namespace sluice::supervisor
