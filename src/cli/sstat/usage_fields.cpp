#include "cli/sstat/usage_fields.h"

#include <algorithm>

#include "base/text.h"
#include "model/frequency.h"
#include "render/report.h"
#include "render/usage_figures.h"

namespace sluice::cli {
namespace {

using render::Cell;

using render::Statistic;
using enum Metric;
using enum Statistic;

// The highest memory is a peak; all else is of the present moment.
render::Figures figures_of(const UsageRow& row) {
  render::Figures figures{.tasks = row.tasks.size(), .units = row.units};
  for (const auto& task : row.tasks) {
    auto present = task.usage;
    present.max_rss_bytes = task.rss_bytes;
    auto spreads = spreads_of_task(present, task.node, task.rank);
    spreads[static_cast<std::size_t>(Resident)].most.value = std::max(task.usage.max_rss_bytes, task.rss_bytes);
    add_spreads(figures.spreads, spreads);
  }
  return figures;
}

template <Metric Of, Statistic Kind>
Cell one(const UsageRow& row) {
  return figures_of(row).one(Of, Kind);
}

template <Statistic Kind>
Cell taken_in(const UsageRow& row) {
  return figures_of(row).taken_in(Kind);
}

template <Statistic Kind>
Cell given_out(const UsageRow& row) {
  return figures_of(row).given_out(Kind);
}

Cell pids(const UsageRow& row) {
  std::vector<std::string> all;
  for (const auto& task : row.tasks) {
    for (const auto pid : task.pids) all.push_back(std::to_string(pid));
  }
  return join(all);
}

template <auto Name>
Cell asked(const UsageRow& row) {
  return Name(row.cpu_frequency);
}

std::uint64_t joules(const UsageRow& row) {
  std::uint64_t sum = 0;
  for (const auto& task : row.tasks) sum += task.usage.joules;
  return sum;
}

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
    field("ReqCPUFreqMin", 13, asked<least_frequency_name>),
    field("ReqCPUFreqMax ReqCPUFreq", 13, asked<most_frequency_name>),
    field("ReqCPUFreqGov", 13, asked<asked_governor_name>),
    field("ConsumedEnergy", 14,
          [](const UsageRow& row) -> Cell { return render::format_joules(joules(row), row.units); }),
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
    field("ConsumedEnergyRaw", 17, [](const UsageRow& row) -> Cell { return joules(row); }),
};

}  // namespace

render::Catalogue usage_fields() { return render::catalogue_of<render::Field<UsageRow>>(kFields); }

}  // namespace sluice::cli
