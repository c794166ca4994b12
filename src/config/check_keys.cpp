// The keys of a check and of a cure in health.conf.
#include <array>

#include "config/health_file.h"

namespace sluice::config {
namespace {

using L = CheckLine;
using R = CureRule;

constexpr Syntax kPeriod = number(1, kUnlimited, "sec");
constexpr Syntax kCount = number(1, kUnlimited);
constexpr Syntax kKept = number(1, 100);
constexpr Use kUsed = does("");

void store_occasions(L& line, const Value& value) {
  line.when = {value.has("before"), value.has("after"), value.has("periodic"),
               value.has("start"),  value.has("boot"),  value.has("join")};
}

void store_skipped(L& line, const Value& value) {
  line.skips_cpu_jobs = value.has("cpu-jobs");
  line.skips_partial_gpu_jobs = value.has("partial-gpu-jobs");
}

void store_cures(R& rule, const Value& value) {
  rule.cures.clear();
  for (const auto word : split(value.text)) {
    for (const auto cure : {Cure::Drain, Cure::Check, Cure::Reboot, Cure::Replace, Cure::Return}) {
      if (iequals(word, cure_name(cure))) rule.cures.push_back(cure);
    }
  }
}

constexpr auto kCheckKeys = std::to_array<Key<L>>({
    {"After", kText, "", kUsed, set<&L::after>},
    {"Arguments", kText, "", kUsed,
     [](L& line, const Value& value) { line.command.arguments = split_copy(value.text, " "); }},
    {"Cause", kName, "", kUsed, set<&L::cause>},
    {"CheckName", kName, "", kUsed, set<&L::command, &CheckCommand::name>},
    {"Constraint", kText, "", kUsed, set<&L::constraint>},
    {"Environment", kText, "", kUsed, set<&L::command, &CheckCommand::variables>},
    {"Failures", kCount, "", kUsed, set<&L::failures>},
    {"Gate", kYesNo, "", kUsed, set<&L::gates>},
    {"Interval", kPeriod, "", kUsed, set<&L::interval>},
    {"KeepFailed", kKept, "", kUsed, set<&L::keep_failed>},
    {"KeepPassed", kKept, "", kUsed, set<&L::keep_passed>},
    {"MaxFailing", kText, "", kUsed, set<&L::max_failing_text>},
    {"MaxJobs", kCount, "", kUsed, set<&L::max_jobs>},
    {"NodeState", flags("any idle nondrained_idle mixed alloc"), "", kUsed,
     [](L& line, const Value& value) { line.states = read_states(value); }},
    {"Nodes", kHosts, "", kUsed, set<&L::nodes>},
    {"NodesPerJob", number(1, 1024), "", kUsed, set<&L::nodes_per_job>},
    {"Once", kYesNo, "", kUsed, set<&L::once>},
    {"OnFailure", choice("drain comment none"), "", kUsed, set<&L::reaction>},
    {"Output", kText, "", kUsed, set<&L::output>},
    {"Partition", kName, "", kUsed, set<&L::partition>},
    {"Platforms", kText, "", kUsed, set<&L::platforms>},
    {"Program", kProgram, "", kUsed, set<&L::command, &CheckCommand::program>},
    {"Schedule", kText, "", kUsed, set<&L::schedule>},
    {"Script", kText, "", kUsed, set<&L::script_path>},
    {"Skip", flags("none cpu-jobs partial-gpu-jobs"), "", kUsed, store_skipped},
    {"Stagger", kYesNo, "", kUsed, set<&L::staggered>},
    {"Suspend", kYesNo, "", kUsed, set<&L::suspended>},
    {"Timeout", kPeriod, "", kUsed, set<&L::command, &CheckCommand::timeout>},
    {"Type", choice("passive active"), "", kUsed, set<&L::kind>},
    {"When", flags("never before after periodic start boot join"), "", kUsed, store_occasions},
});

constexpr auto kCureKeys = std::to_array<Key<R>>({
    {"Cause", kName, "", kUsed, set<&R::cause>},
    {"Cure", kText, "", kUsed, store_cures},
    {"Jobs", choice("wait requeue"), "", kUsed, set<&R::requeues_jobs>},
    {"Memory", kSeconds, "", kUsed, set<&R::memory>},
    {"Reason", kText, "", kUsed, set<&R::reason>},
    {"Wait", kSeconds, "", kUsed, set<&R::wait>},
});

Check& program_of(ClusterConfig& config) { return edit_health(config).program; }

}  // namespace

Keys<CheckLine> check_keys() { return kCheckKeys; }
Keys<CureRule> cure_keys() { return kCureKeys; }

CheckedStates read_states(const Value& value) {
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(value.flags, [&](const Flag& flag) { return iequals(flag.name, name); });
  };
  const CheckedStates named{has("idle") || has("nondrained_idle"), has("idle"), has("mixed"), has("alloc")};
  return has("any") || (!named.idle && !named.mixed && !named.allocated) ? CheckedStates{} : named;
}

void store_check_program(ClusterConfig& config, const Value& value) { program_of(config).command.program = value.text; }

void store_check_interval(ClusterConfig& config, const Value& value) {
  program_of(config).interval = static_cast<Seconds>(value.number);
}

void store_check_states(ClusterConfig& config, const Value& value) {
  Check& check = program_of(config);
  check.states = read_states(value);
  check.staggered = value.has("CYCLE");
  check.when = {.periodic = !value.has("START_ONLY") && !value.has("REBOOT_ONLY"),
                .start = value.has("START_ONLY"),
                .boot = value.has("REBOOT_ONLY")};
}

void store_check_timeout(ClusterConfig& config, const Value& value) {
  if (value.number != 0) program_of(config).command.timeout = static_cast<Seconds>(value.number);
}

void store_feature_plugins(ClusterConfig& config, const Value& value) {
  edit_health(config).features.enabled = value.has("node_features/helpers");
}

void store_reboot_program(ClusterConfig& config, const Value& value) {
  edit_health(config).reboot_program = value.text;
}

}  // namespace sluice::config
