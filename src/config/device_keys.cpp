#include "config/device_keys.h"

#include <array>
#include <memory>

#include "base/file.h"
#include "config/files.h"
#include "model/device_settings.h"
#include "model/frequency.h"
#include "model/gather_interval.h"

namespace sluice::config {
namespace {

using I = InfluxSettings;

constexpr Use kOtherMeters = inert("IPMI, HDF5 or network meters");

// Others may share the settings, so each change is to a copy.
DeviceSettings& edit(ClusterConfig& config) {
  auto copy = std::make_shared<DeviceSettings>(device_settings(config));
  config.devices = copy;
  return *copy;
}

std::vector<std::string> words_in(const Value& value) {
  std::vector<std::string> words;
  words.reserve(value.flags.size());
  for (const auto& flag : value.flags) words.push_back(to_lower(flag.name));
  return words;
}

constexpr auto kGatherKeys = std::to_array<Key<I>>({
    {"EnergyIPMICalcAdjustment", kText, "", kOtherMeters},
    {"EnergyIPMIFrequency", kText, "", kOtherMeters},
    {"EnergyIPMIPassword", kText, "", kOtherMeters},
    {"EnergyIPMIPowerSensors", kText, "", kOtherMeters},
    {"EnergyIPMITimeout", kText, "", kOtherMeters},
    {"EnergyIPMIUsername", kText, "", kOtherMeters},
    {"InfinibandOFEDPort", kText, "", kOtherMeters},
    {"ProfileHDF5Default", kText, "", kOtherMeters},
    {"ProfileHDF5Dir", kText, "", kOtherMeters},
    {"ProfileInfluxDBDatabase", kText, "", does(""), set<&I::database>},
    {"ProfileInfluxDBDefault", flags("All None Energy Task inert: Filesystem Lustre Network"), "", does(""),
     set<&I::default_profile>},
    {"ProfileInfluxDBExtraTags", flags("cluster sluid uid user"), "", does(""),
     [](I& influx, const Value& value) { influx.extra_tags = words_in(value); }},
    {"ProfileInfluxDBFlags", flags("grouped_fields"), "", does(""),
     [](I& influx, const Value& value) { influx.grouped_fields = value.has("grouped_fields"); }},
    {"ProfileInfluxDBFrequency", kSeconds, "30", does(""), set<&I::send_interval>},
    {"ProfileInfluxDBHost", kText, "", does(""), set<&I::host>},
    {"ProfileInfluxDBPass", kText, "", does(""), set<&I::password>},
    {"ProfileInfluxDBRTPolicy", kText, "", does(""), set<&I::retention_policy>},
    {"ProfileInfluxDBTimeout", number(1, 300, "sec"), "10", does(""), set<&I::timeout>},
    {"ProfileInfluxDBUser", kText, "", does(""), set<&I::user>},
    {"SysfsInterfaces", kText, "", kOtherMeters},
});

}  // namespace

void store_cpu_view(ClusterConfig& config, const Value& value) {
  edit(config).cpu_view = with_parameters({}, value.text);
}

void store_default_governor(ClusterConfig& config, const Value& value) {
  edit(config).default_governor = value.number == 0 ? "" : to_lower(value.text);
}

void store_energy_interval(ClusterConfig& config, const Value& value) {
  edit(config).energy_interval = parse_gather_interval(value.text, 0, "energy").value_or(0);
}

void store_energy_source(ClusterConfig& config, const Value& value) {
  const bool known = value.number <= static_cast<std::uint64_t>(EnergySource::Rapl);
  edit(config).energy = known ? static_cast<EnergySource>(value.number) : EnergySource::None;
}

void store_gpu_accounting(ClusterConfig& config, const Value& value) {
  edit(config).forbids_gpu_use = value.has("DisableGPUAcct");
}

void store_governors(ClusterConfig& config, const Value& value) { edit(config).governors = words_in(value); }

void store_gpu_frequency(ClusterConfig& config, const Value& value) { edit(config).gpu_frequency = value.text; }

void store_node_interval(ClusterConfig& config, const Value& value) {
  set<&DeviceSettings::node_interval>(edit(config), value);
}

void store_profile_type(ClusterConfig& config, const Value& value) { edit(config).profiles = value.number == 1; }

void store_script_frequency(ClusterConfig& config, const Value& value) {
  edit(config).script_cpu_frequency = value.has("batch_step_set_cpu_freq");
}

void store_use_of_pam(ClusterConfig& config, const Value& value) { edit(config).use_pam = value.number != 0; }

void store_x11_parameters(ClusterConfig& config, const Value& value) {
  edit(config).home_xauthority = value.has("home_xauthority");
}

void track_gpu_use(ClusterConfig& config) {
  auto& tracked = config.accounting.tracked;
  const auto tracks = [&](const char* name) { return std::ranges::count(tracked, Tres{TresType::Gres, name}) != 0; };
  for (const char* name : {"gpumem", "gpuutil"}) {
    if (tracks("gpu") && !tracks(name)) tracked.push_back({TresType::Gres, name});
    if (tracks(name)) edit(config).tracks_gpu_use = true;
  }
}

void read_gather_file(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report) {
  DeviceSettings& settings = edit(config);
  I& influx = settings.influx = with_defaults<I>(kGatherKeys);
  if (const auto path = resolve_path(folder, "acct_gather.conf"); report.files().exists(path)) {
    reader.read(path, [&](Statement line) { apply_entries<I>(kGatherKeys, "acct_gather.conf", line, influx, report); });
  }
  if (settings.profiles && (influx.host.empty() || influx.database.empty())) {
    report.error(
        {}, "acct_gather_profile/influxdb needs ProfileInfluxDBHost and ProfileInfluxDBDatabase in acct_gather.conf");
  }
  if (!influx.extra_tags.empty() && !influx.grouped_fields) {
    report.error({}, "ProfileInfluxDBExtraTags needs ProfileInfluxDBFlags=grouped_fields");
  }
  if (!parse_gpu_frequency(settings.gpu_frequency)) {
    report.error({},
                 format("GpuFreqDef={}: expected a value such as medium,memory=high", excerpt(settings.gpu_frequency)));
  }
}

}  // namespace sluice::config
