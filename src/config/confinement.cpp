#include "config/confinement.h"

#include <regex.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "config/device_keys.h"
#include "config/siblings.h"

namespace sluice::config {
namespace {

using G = CgroupSettings;
using O = OciSettings;

constexpr Use kRead = does("");
constexpr Syntax kPercent = plain(Form::Decimal);

template <auto Field>
void set_percent(G& cgroups, const Value& value) {
  cgroups.*Field = std::strtod(value.text.c_str(), nullptr);
}

void store_extra_controllers(G& cgroups, const Value& value) {
  cgroups.extra_controllers = split_copy(value.has("all") ? "io,pids,rdma,hugetlb,misc" : to_lower(value.text));
}

constexpr auto kCgroupKeys = std::to_array<Key<G>>({
    {"AllowedDevicesFile", kText, "", kRemoved},
    {"AllowedKmemSpace", kText, "", kRemoved},
    {"AllowedRAMSpace", kPercent, "", kRead, set_percent<&G::allowed_memory_percent>},
    {"AllowedSwapSpace", kPercent, "", kRead, set_percent<&G::allowed_swap_percent>},
    {"CgroupAutomount", kYesNo, "", kRemoved},
    {"CgroupJobIdPaths", kYesNo, "", unneeded("a job's group is always named by its id")},
    {"CgroupMountpoint", kText, "", kRead, set<&G::mount_point>},
    {"CgroupPlugin", choice("autodetect cgroup/v1 cgroup/v2 disabled"), "", kRead, set<&G::version>},
    {"CgroupReleaseAgentDir", kText, "", kRemoved},
    {"CgroupSlice", kName, "", kRead, set<&G::slice>},
    {"ConstrainCores", kYesNo, "", kRead, set<&G::cores>},
    {"ConstrainDevices", kYesNo, "", kRead, set<&G::devices>},
    {"ConstrainKmemSpace", kYesNo, "", kRemoved},
    {"ConstrainRAMSpace", kYesNo, "", kRead, set<&G::memory>},
    {"ConstrainSwapSpace", kYesNo, "", kRead, set<&G::swap>},
    {"EnableControllers", kYesNo, "no", inert("means to change the groups above its own")},
    {"EnableExtraControllers", flags("all io pids rdma hugetlb misc"), "", kRead, store_extra_controllers},
    {"IgnoreSystemd", kYesNo, "", kRead, set<&G::ignore_systemd>},
    {"IgnoreSystemdOnFailure", kYesNo, "", kRead, set<&G::ignore_systemd_on_failure>},
    {"MaxKmemPercent", kPercent, "", kRemoved},
    {"MaxRAMPercent", kPercent, "", kRead, set_percent<&G::max_memory_percent>},
    {"MaxSwapPercent", kPercent, "", kRead, set_percent<&G::max_swap_percent>},
    {"MemorySwappiness", number(0, 100), "", kRead,
     [](G& cgroups, const Value& value) { cgroups.swappiness = static_cast<std::uint32_t>(value.number); }},
    {"MinKmemSpace", kText, "", kRemoved},
    {"MinRAMSpace", kMemory, "", kRead, set<&G::min_memory>},
    {"SignalChildrenProcesses", kYesNo, "", unneeded("a step's signals reach all of its processes")},
    {"SystemdTimeout", kNumber, "", kRead, set<&G::systemd_wait_ms>},
    {"TaskAffinity", kYesNo, "", kRemoved},
});

constexpr auto kOciKeys = std::to_array<Key<O>>({
    {"ContainerPath", kText, "", kRead, set<&O::folder>},
    {"CreateEnvFile", choice("disabled|false|no null|true|yes newline"), "", kRead, set<&O::variables_file>},
    {"DebugFlags", kText, "", kTuning},
    {"DisableCleanup", kYesNo, "", kRead, set<&O::keep_files>},
    {"DisableHooks", kText, "", kRead, set<&O::disabled_hooks>},
    {"EnvExclude", kText, "", kRead, set<&O::excluded_variables>},
    {"FileDebug", kText, "", kTuning},
    {"IgnoreFileConfigJson", kYesNo, "", kRead, set<&O::ignore_config>},
    {"MountSpoolDir", kText, "", kRead, set<&O::mount_folder>},
    {"RunTimeCreate", kText, "", kRead, set<&O::create>},
    {"RunTimeDelete", kText, "", kRead, set<&O::remove>},
    {"RunTimeEnvExclude", kText, "", kRead, set<&O::excluded_runtime_variables>},
    {"RunTimeKill", kText, "", kRead, set<&O::kill>},
    {"RunTimeQuery", kText, "", kRead, set<&O::query>},
    {"RunTimeRun", kText, "", kRead, set<&O::run>},
    {"RunTimeStart", kText, "", kRead, set<&O::start>},
    {"SrunArgs", repeated(Form::Text), "", kRead,
     [](O& oci, const Value& value) { oci.srun_arguments.push_back(value.text); }},
    {"SrunPath", kProgram, "", kRead, set<&O::srun_path>},
    {"StdIODebug", kText, "", kTuning},
    {"SyslogDebug", kText, "", kTuning},
});

void check_expression(const Entry* entry, Report& report) {
  if (entry == nullptr) return;
  regex_t compiled;
  if (::regcomp(&compiled, entry->value.c_str(), REG_EXTENDED | REG_NOSUB) == 0) return ::regfree(&compiled);
  report.error(entry->place, format("{}={}: expected a regular expression", entry->key, excerpt(entry->value)));
}

void read_cgroups(std::string_view folder, ConfinementConfig& site, Reader& reader, Report& report) {
  G& cgroups = site.cgroups;
  std::optional<Place> start;
  const auto path = find_sibling(folder, "cgroup.conf", report);
  if (path) {
    reader.read(*path, [&](Statement line) {
      if (!start) start = line.front().place;
      apply_entries<G>(kCgroupKeys, "cgroup.conf", line, cgroups, report);
    });
  }
  const bool constrains = cgroups.cores || cgroups.memory || cgroups.swap || cgroups.devices;
  if (!path && !site.has_task_plugin) {
    cgroups.demand = CgroupDemand::SafeDefault;
  } else if (constrains && site.has_cgroup_plugin) {
    cgroups.demand = CgroupDemand::Required;
  } else {
    if (constrains && start) report.warning(*start, "nothing is constrained, since TaskPlugin lacks task/cgroup");
    cgroups.cores = cgroups.memory = cgroups.swap = cgroups.devices = false;
    cgroups.demand = site.has_cgroup_plugin || site.tracks_by_cgroup ? CgroupDemand::Tracking : CgroupDemand::None;
  }
  if (cgroups.version == CgroupVersion::None && cgroups.demand == CgroupDemand::Required && start) {
    report.error(*start, "nothing can be constrained with CgroupPlugin=disabled");
  }
}

}  // namespace

ConfinementConfig& edit_confinement(ClusterConfig& config) {
  const auto copy = std::make_shared<ConfinementConfig>(config.confinement ? *config.confinement : ConfinementConfig{});
  config.confinement = copy;
  return *copy;
}

void store_task_plugins(ClusterConfig& config, const Value& value) {
  ConfinementConfig& site = edit_confinement(config);
  site.has_task_plugin = !value.flags.empty();
  site.has_cgroup_plugin = value.has("task/cgroup");
}

void store_task_plugin_parameters(ClusterConfig& config, const Value& value) {
  config.node.task_plugin_param = value.text;
  edit_confinement(config).tasks.oom_kills_step = value.has("OOMKillStep");
}

void store_gather_parameters(ClusterConfig& config, const Value& value) {
  edit_confinement(config).tasks.kill_over_memory |= value.has("OverMemoryKill");
  store_gpu_accounting(config, value);
}

void store_memory_enforcement(ClusterConfig& config, const Value& value) {
  if (value.number != 0) edit_confinement(config).tasks.kill_over_memory = true;
}

void store_process_tracking(ClusterConfig& config, const Value& value) {
  edit_confinement(config).tracks_by_cgroup = value.has("proctrack/cgroup");
}

void store_namespace_type(ClusterConfig& config, const Value& value) {
  edit_confinement(config).namespace_type = value.has("namespace/linux")   ? NamespaceType::Linux
                                            : value.has("namespace/tmpfs") ? NamespaceType::Folders
                                                                           : NamespaceType::None;
}

std::optional<OciSettings> read_oci_file(std::string_view folder, Reader& reader, Report& report) {
  const auto path = find_sibling(folder, "oci.conf", report);
  if (!path) return std::nullopt;
  OciSettings oci;
  std::optional<Place> start;
  reader.read(*path, [&](Statement line) {
    if (!start) start = line.front().place;
    apply_entries<O>(kOciKeys, "oci.conf", line, oci, report);
    check_expression(find_entry(line, "EnvExclude"), report);
    check_expression(find_entry(line, "RunTimeEnvExclude"), report);
  });
  if (!start) return std::nullopt;
  if (oci.run.empty() ? oci.create.empty() || oci.start.empty() || oci.query.empty()
                      : !oci.create.empty() || !oci.start.empty()) {
    report.error(*start, "oci.conf needs either RunTimeRun, or RunTimeCreate, RunTimeStart and RunTimeQuery");
  }
  return oci;
}

void read_confinement(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report) {
  ConfinementConfig& site = edit_confinement(config);
  read_cgroups(folder, site, reader, report);
  read_namespaces(folder, site, reader, report);
  site.oci = read_oci_file(folder, reader, report);
}

}  // namespace sluice::config
