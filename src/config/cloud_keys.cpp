#include <array>

#include "config/cloud_lines.h"

namespace sluice::config {
namespace {

using C = CloudSettings;
using S = CloudNodeSet;
using M = CloudMount;

constexpr Syntax kMoney = plain(Form::Decimal);
constexpr Syntax kSomeSeconds = number(1, 86'400, "sec");

// What does not parse is left unset, and reported with the line.
template <auto Field>
void set_money(C& cloud, const Value& value) {
  cloud.*Field = parse_money(value.text);
}

void store_prices(S& set, const Value& value) {
  set.prices.clear();
  for (const auto text : split(value.text)) {
    if (const auto price = parse_money(text)) set.prices.push_back(*price);
  }
}

void store_interval(S& set, const Value& value) { set.maintenance_interval = value.text; }

constexpr auto kProviderKeys = std::to_array<Key<C>>({
    {"ComputeUrl", kText, "https://compute.googleapis.com", does("Where Compute Engine is served."),
     set<&C::compute_url>},
    {"ControllerAddress", kText, "", does("What VMs dial, with any `:PORT`. By default the `SlurmctldHost`."),
     set<&C::controller_address>},
    {"KeyFile", kText, "", does("A service account's key, for a controller outside the cloud."), set<&C::key_file>},
    {"MaxHourlyCost", kMoney, "", does("The most that all VMs together may cost for an hour."),
     set_money<&C::max_hourly_cost>},
    {"MaxVMs", limit(), "UNLIMITED", does("The most VMs of all sets together."), set<&C::max_vms>},
    {"MetadataHost", kText, "", does("Gives access tokens. By default `$GCE_METADATA_HOST`, else Google's."),
     set<&C::metadata_host>},
    {"MonthlyBudget", kMoney, "", does("Once a month has cost this, VMs that have a price take no new jobs."),
     set_money<&C::monthly_budget>},
    {"Package", kText, "",
     does("The `https://` or `gs://` address of Sluice's package. Without it, the image has Sluice."),
     set<&C::package>},
    {"PackageSha256", kText, "", does("The package's digest."), set<&C::package_digest>},
    {"Project", kText, "", does("Where the VMs are made."), set<&C::project>},
    {"RestTime", kSomeSeconds, "120", does("How long a zone is left alone after a stock-out or a quota error."),
     set<&C::rest_time>},
    {"StartupScript", kText, "", does("A file that every VM runs before it joins."), set<&C::startup_script>},
    {"StartupTimeout", kSomeSeconds, "300", does("How long each startup script may take."), set<&C::startup_timeout>},
    {"StorageUrl", kText, "https://storage.googleapis.com", does("Where a `gs://` package is served."),
     set<&C::storage_url>},
    {"SyncInterval", kSomeSeconds, "60", does("How often nodes are compared with the project's VMs."),
     set<&C::sync_interval>},
    {"TpuUrl", kText, "https://tpu.googleapis.com", does("Where the TPU API is served."), set<&C::tpu_url>},
    {"Zones", kText, "", does("For sets that name none."), set<&C::zones>},
});

// Choices are in the order of their enums.
constexpr auto kSetKeys = std::to_array<Key<S>>({
    {"Domain", kText, "", does("Gives the VMs fully qualified host names."), set<&S::domain>},
    {"Exclusive", kYesNo, "no", does("Gives each job VMs of its own, and deletes them when it ends."),
     set<&S::exclusive>},
    {"FutureReservation", kText, "", does("Keeps the set off until that reservation begins, and then uses it."),
     set<&S::future_reservation>},
    {"Kind", choice("managed self-registering login"), "managed",
     does("Whether the controller makes the VMs, or lets those made elsewhere join."), set<&S::kind>},
    {"MachineTypes", kText, "", does("Tried in this order, in the place of the template's."), set<&S::machine_types>},
    {"MaintenanceInterval", choice("AS_NEEDED PERIODIC RECURRENT"), "", does("How often hosts are maintained."),
     store_interval},
    {"MaxDistance", number(1, 3), "", does("How far apart placed VMs may be."), set<&S::max_distance>},
    {"MaxNodes", number(1, 100'000), "", does("The set's nodes, the static ones included. By default `Static`."),
     set<&S::max_nodes>},
    {"Placement", kYesNo, "no", does("Places each job's VMs, and the static ones, close together."),
     set<&S::placement>},
    {"PlacementLimit", number(2, 5000), "",
     does("The most VMs of one placement policy. By default 1500, but 150 and 22 at distances 2 and 1."),
     set<&S::placement_limit>},
    {"Price", kText, "", does("What a VM costs for an hour: one number, or one for each machine type."), store_prices},
    {"Provisioning", choice("template standard spot flex-start"), "template", does("The provisioning model."),
     set<&S::provisioning>},
    {"ReportFaults", kYesNo, "no", does("Reports the host of a VM that is replaced for a fault."),
     set<&S::reports_faults>},
    {"Reservation", kText, "", does("The reservation that the VMs use: `NAME`, or `projects/P/reservations/NAME`."),
     set<&S::reservation>},
    {"ResumeTimeout", kSomeSeconds, "", does("How long a VM may take to join. By default its partition's, else 600."),
     set<&S::resume_timeout>},
    {"RunDuration", kDuration, "7-0", does("The longest that flex-start VMs are asked for."), set<&S::run_duration>},
    {"ServiceAccount", kText, "", does("That VMs made elsewhere must have to join, or that TPU hosts get."),
     set<&S::service_account>},
    {"SliceHosts", number(1, 4096), "1", does("The hosts of one TPU slice."), set<&S::slice_hosts>},
    {"StartupScript", kText, "", does("A file that the set's VMs run after the provider's."), set<&S::startup_script>},
    {"Static", number(0, 100'000), "0", does("So many nodes are always up."), set<&S::static_nodes>},
    {"Subnetwork", kText, "", does("Of TPU hosts."), set<&S::subnetwork>},
    {"Template", kText, "", does("The instance template: `NAME`, or its path from `projects/` on."),
     set<&S::instance_template>},
    {"TpuRuntime", kText, "", does("The runtime version of TPU hosts."), set<&S::tpu_runtime>},
    {"TpuType", kText, "", does("Makes it a set of TPU slices, such as `v4-32`."), set<&S::tpu_type>},
    {"Zones", kText, "", does("Tried in this order."), set<&S::zones>},
});

constexpr auto kMountKeys = std::to_array<Key<M>>({
    {"NodeSets", kText, "", does("The sets whose VMs mount it. By default all."), set<&M::sets>},
    {"Options", kText, "defaults", does("As for `mount -o`."), set<&M::options>},
    {"Source", kText, "", does("The server and its folder, or the bucket."), set<&M::source>},
    {"Type", choice("nfs lustre gcsfuse"), "nfs", does("The file system."), set<&M::type>},
});

}  // namespace

Keys<CloudSettings> cloud_provider_keys() { return kProviderKeys; }
Keys<CloudNodeSet> cloud_set_keys() { return kSetKeys; }
Keys<CloudMount> cloud_mount_keys() { return kMountKeys; }

}  // namespace sluice::config
