#include "documents/configuration.h"

#include <algorithm>
#include <deque>

#include "base/text.h"

namespace sluice::documents {
namespace {

using namespace render;
using Config = const wire::ConfigText&;

// As scontrol shows it, but empty if it is unset.
std::string_view shown(Config config, std::string_view key) {
  const auto found = std::ranges::find_if(config.settings, [&](const Setting& one) { return iequals(one.key, key); });
  return found == config.settings.end() || found->value == "(null)" ? std::string_view() : found->value;
}

std::optional<std::uint64_t> leading_number(std::string_view text) {
  return parse_number<std::uint64_t>(split_once(text, ' ').before);
}

void as_text(Writer& out, std::string_view text) { out.text(text); }
void as_boolean(Writer& out, std::string_view text) { out.boolean(text == "1" || iequals(text, "yes")); }

void as_integer(Writer& out, std::string_view text) {
  constexpr std::uint64_t kSlurmsUnlimited = 0xffff;
  out.natural(text == "UNLIMITED" ? kSlurmsUnlimited : leading_number(text).value_or(0));
}

void as_list(Writer& out, std::string_view text) {
  out.open_list();
  for (const auto word : split(text == "none" ? "" : text)) out.element().text(word);
  out.close_list();
}

template <void (*kAs)(Writer&, std::string_view)>
void write_key(Writer& out, const void* config, const void* key) {
  kAs(out, shown(*static_cast<const wire::ConfigText*>(config), *static_cast<const std::string_view*>(key)));
}

std::vector<std::string_view> priority_flags(Config config) {
  auto flags = split(shown(config, "PriorityFlags"));
  const bool classic = std::erase(flags, "NO_FAIR_TREE") != 0 || std::ranges::count(flags, "DEPTH_OBLIVIOUS") != 0;
  if (!classic) flags.emplace_back("FAIR_TREE");
  return flags;
}

std::vector<std::string_view> preempt_modes(Config config) {
  auto modes = split(shown(config, "PreemptMode"));
  std::ranges::replace(modes, std::string_view("OFF"), std::string_view("DISABLED"));
  return modes;
}

Object<wire::ConfigText> describe_keys() {
  static const Object<wire::ControllerStatus> controller{
      "controller", {{"machine", "Its host", [](const wire::ControllerStatus& c) -> auto& { return c.host; }}}};
  static std::deque<std::string_view> keys;
  constexpr std::string_view kAsInFile = "The key of that name in slurm.conf";
  Object<wire::ConfigText> schema{
      "slurm_conf",
      {
          {"controllers", "The SlurmctldHost lines", controller, [](Config c) -> auto& { return c.controllers; }},
          {"PreemptMode", kAsInFile, [](Config c) { return preempt_modes(c); }},
          {"PriorityFlags", kAsInFile, [](Config c) { return priority_flags(c); }},
          {"SlurmUser", kAsInFile, [](Config c) { return split_once(shown(c, "SlurmUser"), '(').before; }},
      }};
  const auto add = [&](Shape shape, decltype(Getter::write) write, std::string_view names) {
    for (const auto name : split(names, " ")) {
      add_property(schema, {name, kAsInFile, shape, {}, {write, &keys.emplace_back(name)}});
    }
  };
  add(types::text(), write_key<as_text>,
      "AccountingStorageType AuthType ClusterName InteractiveStepOptions JobAcctGatherType MCSPlugin MpiDefault "
      "PreemptType PriorityCalcPeriod PriorityDecayHalfLife PriorityMaxAge PriorityType PriorityUsageResetPeriod "
      "PriorityWeightTRES ProctrackType ReturnToService SchedulerType SelectType SlurmctldDebug SlurmctldLogFile "
      "SlurmdDebug SlurmdLogFile SlurmdSpoolDir StateSaveLocation TmpFS TopologyPlugin");
  add(types::integer(), write_key<as_integer>,
      "FairShareDampeningFactor FirstJobId KillWait MaxArraySize MaxJobCount MaxJobId MaxNodeCount MaxStepCount "
      "MaxTasksPerNode MinJobAge OverTimeLimit PriorityWeightAge PriorityWeightAssoc PriorityWeightFairshare "
      "PriorityWeightJobSize PriorityWeightPartition PriorityWeightQOS ResvOverRun SchedulerTimeSlice SlurmctldPort "
      "SlurmctldTimeout SlurmdTimeout WaitTime");
  add(types::boolean(), write_key<as_boolean>, "JobFileAppend JobRequeue KillOnBadExit PriorityFavorSmall");
  add(list_of(types::text()), write_key<as_list>,
      "AccountingStorageEnforce AccountingStorageTRES AccountingStoreFlags AuthAltTypes DependencyParameters "
      "EnforcePartLimits GresTypes JobAcctGatherFrequency LaunchParameters Licenses MCSParameters PreemptParameters "
      "PrivateData PropagateResourceLimits PropagateResourceLimitsExcept SchedulerParameters SelectTypeParameters "
      "SlurmctldParameters SlurmdParameters TaskPlugin TopologyParam");
  std::ranges::sort(schema.members, {}, &Member::name);
  return schema;
}

const Object<wire::ConfigText>& configuration_reply_schema() {
  static const auto keys = describe_keys();
  static const Object<wire::ConfigText> facts{
      "slurm_conf_meta",
      {
          {"NEXT_JOB_ID", "The next job's id",
           [](Config c) { return Number(leading_number(shown(c, "NEXT_JOB_ID"))); }},
          {"SLURM_CONF", "The file's path", [](Config c) { return shown(c, "SLURM_CONF"); }},
          {"SLURM_VERSION", "The release that Sluice answers as", [](Config c) { return shown(c, "SLURM_VERSION"); }},
      }};
  constexpr auto whole = [](Config config) -> auto& { return config; };
  static const Object<wire::ConfigText> schema{"openapi_conf_resp",
                                               {{"slurm_conf", "The keys that have an effect", keys, whole},
                                                {"slurm_conf_meta", "Facts about the controller", facts, whole}}};
  return schema;
}

}  // namespace

const Schema& configuration_reply() { return configuration_reply_schema(); }

Result<> write_configuration(wire::Client& client, Reply& reply) {
  if (reply.version() < kFirstWithConfiguration) {
    return fail(format("the configuration needs data_parser {}", api_version_name(kFirstWithConfiguration)));
  }
  const auto config = client.ask<wire::ConfigText>(wire::ShowConfig{});
  if (!config) return fail(config.error());
  return reply.write(configuration_reply_schema(), *config);
}

}  // namespace sluice::documents
