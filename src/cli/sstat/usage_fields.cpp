#include "cli/sstat/usage_fields.h"

#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "render/report.h"

namespace sluice::cli {
namespace {

using render::Cell;

enum class Metric : std::uint8_t { Cpu, Read, Written, Resident, Pages, Virtual };
enum class Statistic : std::uint8_t { Ave, Tot, Max, MaxNode, MaxTask, Min, MinNode, MinTask };
using enum Metric;
using enum Statistic;

std::uint64_t measure(const wire::TaskUsage& task, Metric metric, bool peak) {
  switch (metric) {
    case Cpu: return task.usage.user_cpu_us + task.usage.system_cpu_us;
    case Read: return task.usage.read_bytes;
    case Written: return task.usage.written_bytes;
    case Resident: return peak ? std::max(task.usage.max_rss_bytes, task.rss_bytes) : task.rss_bytes;
    case Pages: return task.major_faults;
    case Virtual: break;
  }
  return task.virtual_bytes;
}

std::string spell(std::uint64_t value, Metric metric, render::Units units) {
  if (metric == Cpu) return format_duration_padded(static_cast<Seconds>(value / 1'000'000));
  if (metric == Pages) return std::to_string(value);
  // Memory is counted in kilobytes, and an average of those should not look more exact.
  return render::format_bytes(metric == Resident || metric == Virtual ? value / 1024 * 1024 : value, units);
}

std::string figure(const UsageRow& row, Metric metric, Statistic statistic) {
  if (row.tasks.empty()) return {};
  const bool highest = statistic >= Max && statistic <= MaxTask;
  const auto value_of = [&](const wire::TaskUsage& task) { return measure(task, metric, highest); };
  if (statistic == Ave || statistic == Tot) {
    std::uint64_t total = 0;
    for (const auto& task : row.tasks) total += value_of(task);
    return spell(statistic == Ave ? total / row.tasks.size() : total, metric, row.units);
  }
  const auto task =
      highest ? std::ranges::max_element(row.tasks, {}, value_of) : std::ranges::min_element(row.tasks, {}, value_of);
  if (statistic == MaxNode || statistic == MinNode) return task->node;
  if (statistic == MaxTask || statistic == MinTask) return std::to_string(task->rank);
  return spell(value_of(*task), metric, row.units);
}

template <Metric Of, Statistic Kind>
Cell one(const UsageRow& row) {
  return figure(row, Of, Kind);
}

template <Statistic Kind>
Cell taken_in(const UsageRow& row) {
  if (row.tasks.empty()) return {};
  return format("cpu={},fs/disk={},mem={},pages={},vmem={}", figure(row, Cpu, Kind), figure(row, Read, Kind),
                figure(row, Resident, Kind), figure(row, Pages, Kind), figure(row, Virtual, Kind));
}

template <Statistic Kind>
Cell given_out(const UsageRow& row) {
  return row.tasks.empty() ? "" : "fs/disk=" + figure(row, Written, Kind);
}

Cell pids(const UsageRow& row) {
  std::vector<std::string> all;
  for (const auto& task : row.tasks) {
    for (const auto pid : task.pids) all.push_back(std::to_string(pid));
  }
  return join(all);
}

Cell unknown(const UsageRow& /*row*/) { return "Unknown"; }
constexpr auto kZero = render::always_zero<UsageRow>;

constexpr render::Field<UsageRow> field(std::string_view name, int width, Cell (*get)(const UsageRow&)) {
  return {render::report_field(name, width), get};
}

constexpr render::Field<UsageRow> kFields[] = {
    field("JobID", -12, [](const UsageRow& row) -> Cell { return row.step; }),
    field("MaxVMSize", 10, one<Virtual, Max>),
    field("MaxVMSizeNode", 14, one<Virtual, MaxNode>),
    field("MaxVMSizeTask", 14, one<Virtual, MaxTask>),
    field("AveVMSize", 10, one<Virtual, Ave>),
    field("MaxRSS", 10, one<Resident, Max>),
    field("MaxRSSNode", 10, one<Resident, MaxNode>),
    field("MaxRSSTask", 10, one<Resident, MaxTask>),
    field("AveRSS", 10, one<Resident, Ave>),
    field("MaxPages", 8, one<Pages, Max>),
    field("MaxPagesNode", 12, one<Pages, MaxNode>),
    field("MaxPagesTask", 14, one<Pages, MaxTask>),
    field("AvePages", 10, one<Pages, Ave>),
    field("MinCPU", 10, one<Cpu, Min>),
    field("MinCPUNode", 10, one<Cpu, MinNode>),
    field("MinCPUTask", 10, one<Cpu, MinTask>),
    field("AveCPU", 10, one<Cpu, Ave>),
    field("NTasks", 8, [](const UsageRow& row) -> Cell { return row.tasks.size(); }),
    field("AveCPUFreq", 10, kZero),
    field("ReqCPUFreqMin", 13, unknown),
    field("ReqCPUFreqMax ReqCPUFreq", 13, unknown),
    field("ReqCPUFreqGov", 13, unknown),
    field("ConsumedEnergy", 14, kZero),
    field("MaxDiskRead", 12, one<Read, Max>),
    field("MaxDiskReadNode", 15, one<Read, MaxNode>),
    field("MaxDiskReadTask", 15, one<Read, MaxTask>),
    field("AveDiskRead", 12, one<Read, Ave>),
    field("MaxDiskWrite", 12, one<Written, Max>),
    field("MaxDiskWriteNode", 16, one<Written, MaxNode>),
    field("MaxDiskWriteTask", 16, one<Written, MaxTask>),
    field("AveDiskWrite", 12, one<Written, Ave>),
    field("TRESUsageInAve", 14, taken_in<Ave>),
    field("TRESUsageInMax", 14, taken_in<Max>),
    field("TRESUsageInMaxNode", 18, taken_in<MaxNode>),
    field("TRESUsageInMaxTask", 18, taken_in<MaxTask>),
    field("TRESUsageInMin", 14, taken_in<Min>),
    field("TRESUsageInMinNode", 18, taken_in<MinNode>),
    field("TRESUsageInMinTask", 18, taken_in<MinTask>),
    field("TRESUsageInTot", 14, taken_in<Tot>),
    field("TRESUsageOutAve", 15, given_out<Ave>),
    field("TRESUsageOutMax", 15, given_out<Max>),
    field("TRESUsageOutMaxNode", 19, given_out<MaxNode>),
    field("TRESUsageOutMaxTask", 19, given_out<MaxTask>),
    field("TRESUsageOutMin", 15, given_out<Min>),
    field("TRESUsageOutMinNode", 19, given_out<MinNode>),
    field("TRESUsageOutMinTask", 19, given_out<MinTask>),
    field("TRESUsageOutTot", 15, given_out<Tot>),
    field("Nodelist", 20, [](const UsageRow& row) -> Cell { return row.nodes; }),
    field("Pids", 20, pids),
    field("ConsumedEnergyRaw", 17, kZero),
};

}  // namespace

render::Catalogue usage_fields() { return render::catalogue_of<render::Field<UsageRow>>(kFields); }

}  // namespace sluice::cli
