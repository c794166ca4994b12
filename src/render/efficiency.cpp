#include "render/efficiency.h"

#include <algorithm>
#include <utility>

#include "model/job_tres.h"

namespace sluice::render {

Used used_by(std::span<const StepRecord> steps) {
  Used used;
  for (const auto& step : steps) {
    used.cpu_us += amount_of(Metric::Cpu, step.usage);
    const auto spreads = step.spreads.empty() ? spreads_of(step) : step.spreads;
    const auto memory = spreads.empty() ? 0 : spreads[static_cast<std::size_t>(Metric::Resident)].total;
    if (memory > used.memory) used = {used.cpu_us, memory, step.tasks > 1};
  }
  return used;
}

std::uint64_t core_seconds(const JobRecord& job, Instant now) {
  auto left = elapsed(job, now);
  std::uint64_t sum = 0;
  Instant from = job.start_time;
  for (const auto& size : job.earlier_sizes) {
    const auto lasted = std::clamp<Seconds>(size.until - std::exchange(from, size.until), 0, left);
    sum += lasted * find_count(size.tres, TresType::Cpu).value_or(0);
    left -= lasted;
  }
  return sum + left * allocated_cpus(job.allocation);
}

std::uint64_t held_memory_bytes(const JobRecord& job) {
  return find_count(tres_held(job), TresType::Memory).value_or(0) << 20;
}

}  // namespace sluice::render
