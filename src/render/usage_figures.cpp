#include "render/usage_figures.h"

#include "base/text.h"
#include "base/time.h"

namespace sluice::render {
namespace {

using enum Metric;
using enum Statistic;

constexpr std::size_t kMetrics = static_cast<std::size_t>(Virtual) + 1;

enum class Within : std::uint8_t { Column, List };

std::string spell(std::uint64_t value, Metric metric, Units units, Within within) {
  if (metric == Cpu) return format_duration_padded(static_cast<Seconds>(value / 1'000'000));
  if (metric == Pages || metric == Energy || metric == GpuUse) return std::to_string(value);
  // Memory is counted in kilobytes, and an average of those should not look more exact.
  if (metric == Resident || metric == Virtual || metric == GpuMemory) return format_bytes(value / 1024 * 1024, units);
  if (value == 0 || units.fixed != 0) return format_bytes(value, units);
  return within == Within::List ? std::to_string(value) : format_quotient(value, 1 << 20) + "M";
}

bool is_measured(const Figures& figures) { return figures.spreads.size() >= kMetrics && figures.tasks != 0; }

std::string figure(const Figures& figures, Metric metric, Statistic statistic, Within within) {
  const auto& [total, least, most] = figures.spreads[static_cast<std::size_t>(metric)];
  const auto& extreme = statistic < Min ? most : least;
  if (statistic == MaxNode || statistic == MinNode) return extreme.node;
  if (statistic == MaxTask || statistic == MinTask) return std::to_string(extreme.task);
  const auto value = statistic == Ave ? total / figures.tasks : statistic == Tot ? total : extreme.value;
  return spell(value, metric, figures.units, within);
}

bool has(const Figures& figures, Metric metric) { return figures.spreads.size() > static_cast<std::size_t>(metric); }

// Even where none is measured, scripts that split these lists expect its place.
std::string energy(const Figures& figures, Statistic statistic, bool is_known) {
  if (is_known) return format("energy={},", figure(figures, Energy, statistic, Within::List));
  if (statistic == MaxTask || statistic == MinTask) return {};
  const bool of_node = statistic == MaxNode || statistic == MinNode;
  return format("energy={},", of_node ? figure(figures, Cpu, statistic, Within::List) : "0");
}

}  // namespace

std::string Figures::one(Metric metric, Statistic statistic) const {
  return is_measured(*this) ? figure(*this, metric, statistic, Within::Column) : "";
}

std::string Figures::taken_in(Statistic statistic) const {
  if (!is_measured(*this)) return {};
  const auto of = [&](Metric metric) { return figure(*this, metric, statistic, Within::List); };
  const auto gpus = has(*this, GpuUse) ? format("gres/gpumem={},gres/gpuutil={},", of(GpuMemory), of(GpuUse)) : "";
  return format("cpu={},{}fs/disk={},{}mem={},pages={},vmem={}", of(Cpu), energy(*this, statistic, has(*this, Energy)),
                of(Read), gpus, of(Resident), of(Pages), of(Virtual));
}

std::string Figures::given_out(Statistic statistic) const {
  if (!is_measured(*this)) return {};
  return format("{}fs/disk={}", energy(*this, statistic, false), figure(*this, Written, statistic, Within::List));
}

std::string format_joules(std::uint64_t joules, Units units) {
  std::string_view prefixes = "KMGTP";
  if (!units.convert || joules < 1000) return std::to_string(joules);
  std::uint64_t unit = 1000;
  for (; joules / unit >= 1000 && prefixes.size() > 1; unit *= 1000) prefixes.remove_prefix(1);
  return (joules % unit == 0 ? std::to_string(joules / unit) : format_quotient(joules, unit)) + prefixes.front();
}

}  // namespace sluice::render
