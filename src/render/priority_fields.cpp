#include "render/priority_fields.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace sluice::render {
namespace {

using Row = const PriorityRow&;

struct Factor {
  std::string_view weight_key;
  char normalized;
  char weighted;
  PriorityTerm PriorityFactors::* term;
};

enum FactorIndex : std::uint8_t { Age, Association, FairShare, Size, Partition, Qos };
constexpr std::array<Factor, 6> kFactors{{
    {"PriorityWeightAge", 'a', 'A', &PriorityFactors::age},
    {"PriorityWeightAssoc", 'b', 'B', &PriorityFactors::association},
    {"PriorityWeightFairShare", 'f', 'F', &PriorityFactors::fair_share},
    {"PriorityWeightJobSize", 'j', 'J', &PriorityFactors::size},
    {"PriorityWeightPartition", 'p', 'P', &PriorityFactors::of_partition},
    {"PriorityWeightQOS", 'q', 'Q', &PriorityFactors::qos},
}};
constexpr std::string_view kTresKey = "PriorityWeightTRES";

std::int64_t sort_key(double value) { return static_cast<std::int64_t>(std::clamp(value * 1e8, -9e18, 9e18)); }

Cell decimal_cell(double value, int places) {
  return {sort_key(places > 8 ? value * 1e6 : value), format("{:.{}f}", value, places)};
}

template <FactorIndex Index, bool Weighted>
Cell term(Row r) {
  if (r.job == nullptr) return value_of(r.settings, kFactors[Index].weight_key);
  const auto& [factor, points] = r.factors->*kFactors[Index].term;
  return Weighted ? decimal_cell(points, 0) : decimal_cell(factor, 7);
}

template <bool Weighted>
Cell tres(Row r) {
  if (r.job == nullptr) return Weighted ? value_of(r.settings, kTresKey) : "";
  std::vector<std::string> parts;
  double sum = 0;
  for (const auto& [name, term] : r.factors->tres) {
    parts.push_back(Weighted ? format("{}={:.0f}", name, term.points) : format("{}={:.2f}", name, term.factor));
    sum += Weighted ? term.points : term.factor;
  }
  return {sort_key(sum), join(parts)};
}

template <auto Get>
Cell of_job(Row r) {
  return r.job == nullptr ? Cell() : Cell(Get(r));
}

constexpr Field<PriorityRow> kFields[] = {
    {{"AgeFactor", 'a', "AGE"}, term<Age, false>},
    {{"Age", 'A', "AGE"}, term<Age, true>},
    {{"AssocFactor", 'b', "ASSOC"}, term<Association, false>},
    {{"Assoc", 'B', "ASSOC"}, term<Association, true>},
    {{"Cluster", 'c', "CLUSTER"}, of_job<[](Row r) { return r.cluster; }>},
    {{"FairShareFactor", 'f', "FAIRSHARE"}, term<FairShare, false>},
    {{"FairShare", 'F', "FAIRSHARE"}, term<FairShare, true>},
    {{"JobID", 'i', "JOBID"}, [](Row r) { return r.job == nullptr ? Cell("Weights") : Cell(r.job->id); }},
    {{"JobSizeFactor", 'j', "JOBSIZE"}, term<Size, false>},
    {{"JobSize", 'J', "JOBSIZE"}, term<Size, true>},
    {{"QOSName", 'n', "QOSNAME"}, of_job<[](Row r) { return text_or(r.job->spec->qos, "normal"); }>},
    {{"Nice", 'N', "NICE"}, of_job<[](Row r) { return r.job->spec->nice; }>},
    {{"Account", 'o', "ACCOUNT"}, of_job<[](Row r) { return or_null(r.job->spec->account); }>},
    {{"PartitionFactor", 'p', "PARTITION"}, term<Partition, false>},
    {{"PartitionPoints", 'P', "PARTITION"}, term<Partition, true>},
    {{"QOSFactor", 'q', "QOS"}, term<Qos, false>},
    {{"QOS", 'Q', "QOS"}, term<Qos, true>},
    {{"Partition", 'r', "PARTITION"}, of_job<[](Row r) { return r.factors->partition; }>},
    {{"Site", 'S', "SITE"}, [](Row r) { return Cell(r.job == nullptr ? 1 : r.factors->site); }},
    {{"TRESFactors", 't', "TRES"}, tres<false>},
    {{"TRES", 'T', "TRES"}, tres<true>},
    {{"User", 'u', "USER"}, of_job<[](Row r) { return r.job->owner.user; }>},
    {{"PriorityFraction", 'y', "PRIORITY"},
     of_job<[](Row r) { return decimal_cell(static_cast<double>(r.factors->priority) / kUnlimited, 14); }>},
    {{"Priority", 'Y', "PRIORITY"}, of_job<[](Row r) { return r.factors->priority; }>},
};

}  // namespace

Catalogue priority_fields() { return catalogue_of(std::span<const Field<PriorityRow>>(kFields)); }

std::string_view value_of(std::span<const Setting> settings, std::string_view key) {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  return found == settings.end() ? std::string_view() : found->value;
}

std::string usual_priority_format(std::span<const Setting> settings, bool all, bool normalized, bool with_user) {
  const auto counts = [&](std::string_view key) {
    return all || (value_of(settings, key) != "0" && value_of(settings, key) != "(null)");
  };
  std::string text = all || with_user ? "%.15i %9r %.8u" : "%.15i %9r";
  if (all) text += " %.8o";
  text += normalized ? " %10y" : " %.10Y %.10S";
  for (const auto& factor : kFactors) {
    if (all && &factor == &kFactors[Qos]) text += " %.10n";
    if (!counts(factor.weight_key)) continue;
    text += normalized ? format(" %10{}", factor.normalized) : format(" %.10{}", factor.weighted);
  }
  if (all && !normalized) text += " %.11N";
  if (counts(kTresKey)) text += normalized ? " %20t" : " %.20T";
  return text;
}

}  // namespace sluice::render
