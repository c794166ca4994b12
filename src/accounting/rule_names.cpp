// What Slurm calls each limit: as a reason to wait, and in sacctmgr.
#include <algorithm>

#include "accounting/rules.h"
#include "base/text.h"

namespace sluice::accounting {
namespace {

struct Names {
  Scope scope;
  Measure measure;
  std::string_view key;
  std::string_view reason;  // A * stands for the kind of TRES.
  // What takes the place of the * and of all that follows it, where the pattern does not hold.
  std::string_view cpu;
  std::string_view memory;
  std::string_view node;
};

using enum Measure;
constexpr Scope kGroup = Scope::Association;
constexpr Scope kOwn = Scope::OwnAssociation;
constexpr Scope kQos = Scope::Qos;
constexpr Scope kUser = Scope::UserInQos;
constexpr Scope kAccount = Scope::AccountInQos;

constexpr Names kNames[] = {
    {kGroup, Jobs, "GrpJobs", "AssocGrpJobsLimit"},
    {kGroup, Submitted, "GrpSubmitJobs", "AssocGrpSubmitJobsLimit"},
    {kGroup, Wall, "GrpWall", "AssocGrpWallLimit"},
    {kGroup, Tres, "GrpTRES", "AssocGrp*", "CpuLimit", "MemLimit", "NodeLimit"},
    {kGroup, Minutes, "GrpTRESMins", "AssocGrp*Minutes", "CPUMinutesLimit", "MemMinutes"},
    {kGroup, RunMinutes, "GrpTRESRunMins", "AssocGrp*RunMinutes", "CPURunMinutesLimit", "MemRunMinutes"},
    {kOwn, Jobs, "MaxJobs", "AssocMaxJobsLimit"},
    {kOwn, Submitted, "MaxSubmitJobs", "AssocMaxSubmitJobLimit"},
    {kOwn, RunMinutes, "MaxTRESRunMins", "AssocMax*RunMinutes", "", "MemRunMinutes"},
    {kOwn, JobWall, "MaxWall", "AssocMaxWallDurationPerJobLimit"},
    {kOwn, JobTres, "MaxTRES", "AssocMax*PerJob", "CpuPerJobLimit", "MemPerJob", "NodePerJobLimit"},
    {kOwn, NodeTres, "MaxTRESPerNode", "AssocMax*PerNode", "", "MemPerNode"},
    {kOwn, JobMinutes, "MaxTRESMins", "AssocMax*MinutesPerJob", "CpuMinutesPerJobLimit", "MemMinutesPerJob"},
    {kQos, Jobs, "GrpJobs", "QOSGrpJobsLimit"},
    {kQos, Submitted, "GrpSubmitJobs", "QOSGrpSubmitJobsLimit"},
    {kQos, Wall, "GrpWall", "QOSGrpWallLimit"},
    {kQos, Tres, "GrpTRES", "QOSGrp*", "CpuLimit", "MemLimit", "NodeLimit"},
    {kQos, Minutes, "GrpTRESMins", "QOSGrp*Minutes", "CPUMinutesLimit"},
    {kQos, RunMinutes, "GrpTRESRunMins", "QOSGrp*RunMinutes", "CPURunMinutesLimit"},
    {kQos, JobWall, "MaxWall", "QOSMaxWallDurationPerJobLimit"},
    {kQos, JobTres, "MaxTRES", "QOSMax*PerJob", "CpuPerJobLimit", "", "NodePerJobLimit"},
    {kQos, NodeTres, "MaxTRESPerNode", "QOSMax*PerNode"},
    {kQos, JobMinutes, "MaxTRESMins", "QOSMax*MinutesPerJob", "CpuMinutesPerJobLimit"},
    {kQos, LeastTres, "MinTRES", "QOSMin*", "CpuNotSatisfied"},
    {kQos, Measure::FairShare, "UsageThreshold", "QOSUsageThreshold"},
    {kUser, Jobs, "MaxJobsPerUser", "QOSMaxJobsPerUserLimit"},
    {kUser, Submitted, "MaxSubmitJobsPerUser", "QOSMaxSubmitJobPerUserLimit"},
    {kUser, Tres, "MaxTRESPerUser", "QOSMax*PerUser", "CpuPerUserLimit", "", "NodePerUserLimit"},
    {kUser, RunMinutes, "MaxTRESRunMinsPerUser", "QOSMax*RunMinsPerUser"},
    {kAccount, Jobs, "MaxJobsPerAccount", "MaxJobsPerAccount"},
    {kAccount, Submitted, "MaxSubmitJobsPerAccount", "MaxSubmitJobsPerAccount"},
    {kAccount, Tres, "MaxTRESPerAccount", "Max*PerAccount"},
    {kAccount, RunMinutes, "MaxTRESRunMinsPerAccount", "QOSMax*RunMinsPerAccount"},
};
constexpr Names kFallback{kGroup, Jobs, "limit", "AccountingPolicy"};

const Names& names_of(const Rule& rule) {
  const auto* found = std::ranges::find_if(
      kNames, [&](const Names& row) { return row.scope == rule.scope && row.measure == rule.measure; });
  return found != std::end(kNames) ? *found : kFallback;
}

// The word for the pattern, and the irregular ending if there is one.
std::pair<std::string_view, std::string_view> words_for(TresType type, const Names& names) {
  switch (type) {
    case TresType::Cpu: return {"Cpu", names.cpu};
    case TresType::Memory: return {"Memory", names.memory};
    case TresType::Node: return {"Node", names.node};
    case TresType::Energy: return {"Energy", ""};
    case TresType::Billing: return {"Billing", ""};
    case TresType::Gres: return {"GRES", ""};
    case TresType::License: return {"License", ""};
    case TresType::BurstBuffer: return {"BB", ""};
    default: return {"Unknown", ""};
  }
}

}  // namespace

std::string reason_name(const Rule& rule) {
  const auto& names = names_of(rule);
  const auto [prefix, suffix] = split_once(names.reason, '*');
  if (!suffix) return std::string(prefix);
  const auto [word, ending] = words_for(rule.tres.type, names);
  return ending.empty() ? format("{}{}{}", prefix, word, *suffix) : format("{}{}", prefix, ending);
}

std::string key_name(const Rule& rule) {
  const auto& names = names_of(rule);
  return names.reason.contains('*') ? format("{}={}", names.key, to_string(rule.tres)) : std::string(names.key);
}

}  // namespace sluice::accounting
