#include "model/usage_ledger.h"

#include <algorithm>

#include "model/job_tres.h"
#include "model/reservation.h"

namespace sluice {
namespace {

std::uint32_t to_length(Seconds seconds) { return std::clamp<Seconds>(seconds, 0, Stretch::kStillRunning); }

std::vector<Period> running_periods(const JobRecord& job) {
  const Instant start = job.start_time;
  const Instant resumed = job.suspend_time;
  if (job.state == JobState::Running) {
    if (job.suspended_for == 0) return {{start, kForever}};
    return {{start, resumed - job.suspended_for}, {resumed, kForever}};
  }
  const Seconds total = elapsed(job, 0);
  const Seconds last = job.end_time - resumed;
  // If it ended while suspended, `resumed` is when that suspension began.
  const bool ran_again = is_over(job.state) && job.suspended_for != 0 && resumed != 0 && last > 0 && last <= total &&
                         last != job.suspended_for;
  if (!ran_again) return {{start, start + total}};
  return {{start, start + total - last}, {resumed, job.end_time}};
}

Charge charge_of(const JobRecord& job, Charge::Part part, TresList tres) {
  // Energy is an amount, not something held.
  std::erase_if(tres, [](const TresCount& held) { return held.tres.type == TresType::Energy; });
  return {part, job.allocation.partition, job.spec->qos, job.allocation.reservation, std::move(tres)};
}

}  // namespace

Payer payer_of(const JobRecord& job) {
  const auto& wckey = job.spec->wckey;
  return {job.owner, job.spec->account, job.has_default_wckey && !wckey.starts_with('*') ? "*" + wckey : wckey};
}

std::vector<ChargedStretch> stretches_of(const JobRecord& job) {
  std::vector<ChargedStretch> stretches;
  if (job.state == JobState::Pending) return stretches;
  Instant idle_since = job.eligible_time;
  const auto add = [&](Period period, Charge::Part part, TresList tres) {
    const auto wait = idle_since == 0 ? 0 : to_length(period.begin - idle_since);
    stretches.push_back(
        {{period.begin, to_length(period.end - period.begin), wait}, charge_of(job, part, std::move(tres))});
    idle_since = period.end;
  };
  if (job.start_time == 0) {
    if (idle_since == 0 || job.end_time <= idle_since) return stretches;
    const auto cpus = amount_in(tres_asked(job), {TresType::Cpu}) * (job.array ? job.array->tasks.size() : 1);
    add({job.end_time, job.end_time}, Charge::Part::Unstarted, {{{TresType::Cpu}, cpus}});
    return stretches;
  }
  const auto next_part = [&] { return stretches.empty() ? Charge::Part::First : Charge::Part::Later; };
  for (auto period : running_periods(job)) {
    for (const auto& size : job.earlier_sizes) {
      if (size.until <= period.begin || period.begin >= period.end) continue;
      const Instant end = std::min(size.until, period.end);
      add({std::exchange(period.begin, end), end}, next_part(), size.tres);
    }
    if (period.begin < period.end || stretches.empty()) add(period, next_part(), tres_held(job));
  }
  return stretches;
}

}  // namespace sluice
