#include "model/spread.h"

#include <algorithm>
#include <tuple>

#include "model/step.h"

namespace sluice {

std::uint64_t amount_of(Metric metric, const Usage& usage) {
  switch (metric) {
    case Metric::Cpu: return usage.user_cpu_us + usage.system_cpu_us;
    case Metric::Read: return usage.read_bytes;
    case Metric::Written: return usage.written_bytes;
    case Metric::Resident: return usage.max_rss_bytes;
    case Metric::Pages: return usage.major_faults;
    case Metric::Energy: return usage.joules;
    case Metric::GpuMemory: return usage.gpu_memory_bytes.value_or(0);
    case Metric::GpuUse: return usage.gpu_percent.value_or(0);
    case Metric::Virtual: break;
  }
  return usage.max_virtual_bytes;
}

Spreads spreads_of_task(const Usage& usage, std::string_view node, std::uint32_t task) {
  using enum Metric;
  Spreads spreads;
  const Metric last = usage.gpu_percent ? GpuUse : usage.joules != 0 ? Energy : Virtual;
  for (const auto metric : {Cpu, Read, Written, Resident, Pages, Virtual, Energy, GpuMemory, GpuUse}) {
    if (metric > last) break;
    const Extreme only{amount_of(metric, usage), std::string(node), task};
    spreads.push_back({only.value, only, only});
  }
  return spreads;
}

Spreads spreads_of(const StepRecord& step) {
  if (!is_over(step.state) || step.usage.max_rss_bytes == 0) return {};
  return step.tasks == 1 ? spreads_of_task(step.usage, step.node_list, 0) : step.spreads;
}

void add_spreads(Spreads& sum, const Spreads& part) {
  for (std::size_t metric = 0; metric < std::min(sum.size(), part.size()); ++metric) {
    auto& [total, least, most] = sum[metric];
    const Spread& more = part[metric];
    total += more.total;
    if (std::tie(more.least.value, more.least.task) < std::tie(least.value, least.task)) least = more.least;
    if (std::tie(most.value, more.most.task) < std::tie(more.most.value, most.task)) most = more.most;
  }
  if (sum.size() < part.size()) sum.insert(sum.end(), part.begin() + std::ssize(sum), part.end());
}

void add_usage(Usage& sum, const Usage& part) {
  sum.user_cpu_us += part.user_cpu_us;
  sum.system_cpu_us += part.system_cpu_us;
  sum.read_bytes += part.read_bytes;
  sum.written_bytes += part.written_bytes;
  sum.joules += part.joules;
  sum.gpu_memory_bytes = std::max(sum.gpu_memory_bytes, part.gpu_memory_bytes);
  sum.gpu_percent = std::max(sum.gpu_percent, part.gpu_percent);
  sum.major_faults += part.major_faults;
  sum.max_rss_bytes = std::max(sum.max_rss_bytes, part.max_rss_bytes);
  sum.max_virtual_bytes = std::max(sum.max_virtual_bytes, part.max_virtual_bytes);
}

}  // namespace sluice
