#include "config/cloud_lines.h"

#include <algorithm>
#include <initializer_list>

#include "base/file.h"
#include "base/hex.h"
#include "config/dynamic_nodes.h"

namespace sluice::config {
namespace {

// Two of them, and the template's own, must fit one value of a VM's metadata.
constexpr std::size_t kMaxScriptBytes = 64 << 10;
constexpr std::size_t kMaxSets = 1000;
constexpr std::size_t kMaxChoices = 32;
constexpr std::size_t kDigestBytes = 32;
constexpr std::string_view kCpuKeys = "Boards|CPUs|Procs|Sockets|SocketsPerBoard|CoresPerSocket";
// These mean nothing until the machine type is known.
constexpr std::string_view kKeysOfShape = "CoreSpecCount|CpuSpecList";

using Rule = std::pair<bool, std::string_view>;

std::string_view first_broken(std::initializer_list<Rule> rules) {
  const auto* broken = std::ranges::find(rules, false, &Rule::first);
  return broken == rules.end() ? "" : broken->second;
}

bool has_key(const CloudNodeSet& set, std::string_view names) {
  return std::ranges::any_of(set.node_keys, [&](const Setting& setting) { return has_name(names, setting.key); });
}

// Such words become parts of addresses.
bool is_path(std::string_view text) {
  return text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-./:") == std::string_view::npos &&
         !text.contains("..");
}

bool is_url(std::string_view text) { return text.starts_with("https://") || text.starts_with("http://"); }

bool are_names(const std::vector<std::string>& names) {
  return names.size() <= kMaxChoices && std::ranges::all_of(names, is_resource_name);
}

std::string_view fault_of_tpus(const CloudNodeSet& set) {
  return first_broken({
      {!set.tpu_runtime.empty(), "TpuType needs TpuRuntime"},
      {set.reservation.empty() || set.reservation == "any", "slices take Reservation=any, since their API names none"},
      {gives_cpus(set) && has_key(set, "RealMemory"), "TpuType needs CPUs and RealMemory, which no API tells"},
      {set.max_nodes % set.slice_hosts == 0 && set.static_nodes % set.slice_hosts == 0,
       "MaxNodes and Static must be multiples of SliceHosts"},
      {set.instance_template.empty() && set.machine_types.empty() && !set.placement && !set.is_queued() &&
           set.future_reservation.empty() && set.domain.empty() && set.maintenance_interval.empty() &&
           !set.reports_faults,
       "TPU slices take no Template, MachineTypes, Placement, flex-start, FutureReservation, Domain, "
       "MaintenanceInterval or ReportFaults"},
  });
}

std::string_view fault_of_vms(const CloudNodeSet& set) {
  const bool is_reserved = !set.reservation.empty() || !set.future_reservation.empty();
  return first_broken({
      {!set.instance_template.empty(), "it needs a Template, or a TpuType"},
      {set.tpu_runtime.empty() && set.slice_hosts == 1 && set.subnetwork.empty() && set.service_account.empty(),
       "TpuRuntime, SliceHosts, Subnetwork and ServiceAccount do not go with a Template"},
      {set.placement || (set.max_distance == 0 && set.placement_limit == 0),
       "MaxDistance and PlacementLimit need Placement=yes"},
      {set.reservation.empty() || set.future_reservation.empty(), "give Reservation or FutureReservation, not both"},
      {!is_reserved || (set.zones.size() == 1 && !set.placement && set.provisioning != Provisioning::Spot),
       "a reservation is in one zone, brings its own placement, and is not for Spot"},
      {!set.is_queued() || (!is_reserved && !set.placement && set.machine_types.empty() && set.domain.empty() &&
                            set.maintenance_interval.empty()),
       "flex-start takes no Reservation, Placement, MachineTypes, Domain or MaintenanceInterval"},
  });
}

std::string_view fault_of_managed(const CloudNodeSet& set) {
  const auto fault = first_broken({
      {set.max_nodes != 0, "it needs MaxNodes or Static"},
      {set.static_nodes <= set.max_nodes, "Static is above MaxNodes"},
      {!set.exclusive || set.static_nodes == 0, "exclusive VMs cannot be static"},
      {is_resource_name(set.node_name(set.max_nodes)),
       "CLUSTER-SET-INDEX must be a VM's name: at most 63 small letters, digits and hyphens, from a letter on"},
      {!set.zones.empty(), "it needs Zones, of its own or on the CloudProvider line"},
      {are_names(set.zones) && are_names(set.machine_types), "Zones and MachineTypes are lists of up to 32 names"},
      {is_path(set.instance_template + set.reservation + set.future_reservation + set.domain),
       "Template, Domain and reservations are in small letters, digits and hyphens"},
      {set.prices.size() <= 1 || set.prices.size() == set.machine_types.size(),
       "Price is one number, or one for each of MachineTypes"},
      {set.run_duration > 0 && set.run_duration < kForever, "RunDuration must be finite, and above 0"},
      {!has_key(set, "State|NodeAddr|NodeHostname"), "State, NodeAddr and NodeHostname are the controller's to set"},
  });
  return !fault.empty() ? fault : set.is_tpu() ? fault_of_tpus(set) : fault_of_vms(set);
}

std::string_view fault_of_joining(const CloudNodeSet& set, Statement entries) {
  const auto is_for_managed = [](const Entry& entry) {
    return find_key(cloud_set_keys(), entry.key) != nullptr &&
           !has_name("Kind|ServiceAccount|StartupScript", entry.key);
  };
  return first_broken({
      {!set.service_account.empty(), "it needs the ServiceAccount that its VMs have"},
      {std::ranges::none_of(entries, is_for_managed),
       "VMs that are made elsewhere take only ServiceAccount, StartupScript and the keys of a node"},
      {set.kind != SetKind::Login || set.node_keys.empty(), "login hosts take no keys of a node"},
  });
}

void define_nodes_of(const CloudNodeSet& set, Place place, Nodes& nodes) {
  if (set.kind == SetKind::Login) return;
  if (set.kind == SetKind::SelfRegistering) {
    return nodes.add_generated({}, std::vector<Entry>{{"CloudNodeSet", set.name, place}, {"Feature", set.name, place}});
  }
  const auto names = format("{}[0-{}]", set.node_prefix, set.max_nodes - 1);
  std::vector<Entry> line{{"CloudNodeSet", names, place}, {"State", "CLOUD", place}};
  for (const auto& [key, value] : set.node_keys) {
    if (gives_cpus(set) || !has_name(kKeysOfShape, key)) line.push_back({key, value, place});
  }
  nodes.add_generated(line, std::vector<Entry>{{"CloudNodeSet", set.name, place}, {"Nodes", names, place}});
}

}  // namespace

bool CloudLines::add(Statement statement) {
  const auto& key = statement.front().key;
  auto* lines = iequals(key, "CloudProvider")  ? &providers_
                : iequals(key, "CloudNodeSet") ? &sets_
                : iequals(key, "CloudMount")   ? &mounts_
                                               : nullptr;
  if (lines != nullptr) lines->emplace_back(statement.begin(), statement.end());
  return lines != nullptr;
}

void CloudLines::complain(const Line& line, std::string_view cause) {
  if (!cause.empty()) report_.error(line[0].place, format("{}={}: {}", line[0].key, excerpt(line[0].value), cause));
}

void CloudLines::load_script(std::string& path, Place place) {
  if (path.empty()) return;
  auto text = reader_.fetch(resolve_path(folder_, path));
  if (text && (text->size() > kMaxScriptBytes || text->contains('\0')))
    text = fail(format("it must be text of at most {} bytes", kMaxScriptBytes));
  if (!text) report_.error(place, format("StartupScript={}: {}", excerpt(path), describe(text.error())));
  path = std::move(text).value_or("");
  if (path.starts_with("\xEF\xBB\xBF")) path.erase(0, 3);
  for (auto at = path.find("\r\n"); at != std::string::npos; at = path.find("\r\n", at)) path.erase(at, 1);
}

CloudSettings CloudLines::read_provider(const Line& line) {
  auto cloud = with_defaults(cloud_provider_keys());
  const auto entries = Statement(line).subspan(1);
  apply_entries(cloud_provider_keys(), "CloudProvider", entries, cloud, report_);
  load_script(cloud.startup_script, line[0].place);
  if (!cloud.key_file.empty()) cloud.key_file = resolve_path(folder_, cloud.key_file);
  cloud.package_digest = to_lower(cloud.package_digest);
  const auto urls = {&cloud.compute_url, &cloud.tpu_url, &cloud.storage_url};
  for (auto* url : urls) url->erase(url->find_last_not_of('/') + 1);
  const auto is_sum = [&](std::string_view key, const auto& sum) { return sum || find_entry(entries, key) == nullptr; };
  complain(line, first_broken({
                     {iequals(line[0].value, "gce"), "the only provider is gce"},
                     {!cloud.project.empty() && is_path(cloud.project) && !cloud.project.contains('/'),
                      "it needs the id of a Project"},
                     {std::ranges::all_of(urls, [](const auto* url) { return is_url(*url); }),
                      "a URL starts with https:// or http://"},
                     {cloud.package.empty() || is_url(cloud.package) || cloud.package.starts_with("gs://"),
                      "Package starts with https://, http:// or gs://"},
                     {from_hex(cloud.package_digest).value_or("").size() == (cloud.package.empty() ? 0 : kDigestBytes),
                      "Package and PackageSha256, of 64 digits, go together"},
                     {is_sum("MaxHourlyCost", cloud.max_hourly_cost) && is_sum("MonthlyBudget", cloud.monthly_budget),
                      "a sum of money is at most 1000000000, with up to six decimals"},
                 }));
  return cloud;
}

CloudNodeSet CloudLines::read_set(const Line& line, const CloudSettings& cloud, std::string_view cluster_name) {
  auto set = with_defaults(cloud_set_keys());
  set.name = line[0].value;
  set.node_prefix = format("{}-{}-", cluster_name, set.name);
  Line own;
  Line of_nodes;
  for (const auto& entry : Statement(line).subspan(1))
    (find_key(node_keys(), entry.key) != nullptr ? of_nodes : own).push_back(entry);
  apply_entries(cloud_set_keys(), "CloudNodeSet", own, set, report_);
  for (const auto& entry : of_nodes) set.node_keys.push_back({entry.key, entry.value});
  if (set.kind != SetKind::Managed || !gives_cpus(set)) {
    // No NodeName line is made of these now, which would judge them.
    std::erase_if(of_nodes, [&](const Entry& entry) {
      return set.kind == SetKind::Managed && !has_name(kKeysOfShape, entry.key);
    });
    NodeLine unused;
    apply_entries(node_keys(), "a node", of_nodes, unused, report_);
  }
  load_script(set.startup_script, line[0].place);
  if (set.zones.empty()) set.zones = cloud.zones;
  if (set.max_nodes == 0) set.max_nodes = set.static_nodes;
  const Entry* price = find_entry(own, "Price");
  const bool is_capped = cloud.max_hourly_cost || cloud.monthly_budget;
  auto fault = first_broken({
      {is_resource_name(set.name), "a set's name has small letters, digits and hyphens, from a letter on"},
      {cloud.find_set(set.name) == nullptr, "another set has that name"},
      {cloud.sets.size() < kMaxSets, "there may be at most 1000 sets"},
      {price == nullptr || set.prices.size() == split(price->value).size(),
       "a Price is a number such as 0.19, with up to six decimals"},
      {!is_capped || set.kind != SetKind::Managed || !set.prices.empty(),
       "under MaxHourlyCost or MonthlyBudget it needs a Price, which may be 0"},
      {set.is_queued() || find_entry(own, "RunDuration") == nullptr, "RunDuration needs Provisioning=flex-start"},
  });
  if (fault.empty()) fault = set.kind == SetKind::Managed ? fault_of_managed(set) : fault_of_joining(set, own);
  complain(line, fault);
  return set;
}

CloudMount CloudLines::read_mount(const Line& line, const CloudSettings& cloud) {
  auto mount = with_defaults(cloud_mount_keys());
  mount.path = line[0].value;
  apply_entries(cloud_mount_keys(), "CloudMount", Statement(line).subspan(1), mount, report_);
  const auto is_set = [&](const std::string& name) { return cloud.find_set(name) != nullptr; };
  complain(line, first_broken({{mount.path.starts_with('/'), "expected an absolute path"},
                               {!mount.source.empty(), "it needs a Source"},
                               {std::ranges::all_of(mount.sets, is_set), "NodeSets names what is no CloudNodeSet"}}));
  return mount;
}

void CloudLines::finish(std::string_view cluster_name, Nodes& nodes, ClusterConfig& config) {
  if (providers_.size() > 1) complain(providers_[1], "there may be only one such line");
  if (providers_.empty()) {
    for (const auto* lines : {&sets_, &mounts_}) {
      if (!lines->empty()) complain(lines->front(), "it needs a CloudProvider line");
    }
    return;
  }
  auto cloud = read_provider(providers_[0]);
  for (const auto& line : sets_) {
    auto set = read_set(line, cloud, cluster_name);
    if (set.max_nodes != 0 || set.kind != SetKind::Managed) define_nodes_of(set, line[0].place, nodes);
    cloud.sets.push_back(std::move(set));
  }
  for (const auto& line : mounts_) cloud.mounts.push_back(read_mount(line, cloud));
  config.cloud = std::make_shared<const CloudSettings>(std::move(cloud));
}

bool gives_cpus(const CloudNodeSet& set) { return has_key(set, kCpuKeys); }

Result<> shape_nodes(ClusterConfig& config, const CloudNodeSet& set, const MachineShape& shape) {
  std::vector<Setting> line{{"NodeName", set.node_name(0)}, {"RealMemory", std::to_string(shape.memory)}};
  if (!gives_cpus(set)) {
    line.insert(line.end(), {{"Sockets", std::to_string(shape.sockets)},
                             {"CoresPerSocket", std::to_string(shape.cores_per_socket)},
                             {"ThreadsPerCore", std::to_string(shape.threads_per_core)}});
  }
  if (shape.gpus != 0) line.push_back({"Gres", format("gpu:{}:{}", shape.gpu_type, shape.gpus)});
  line.insert(line.end(), set.node_keys.begin(), set.node_keys.end());
  auto model = define_nodes(line);
  if (!model) return fail(model.error());
  if (shape.gpus != 0 && std::ranges::count(config.gres_types, kGpu) == 0) config.gres_types.emplace_back(kGpu);
  SLUICE_TRY(lay_out_devices(config, *model));
  for (std::uint32_t position = 0; position < set.max_nodes; ++position) {
    const auto index = find_node(config, set.node_name(position));
    if (!index) continue;
    const auto old = std::exchange(config.nodes[*index], model->front());
    auto& node = config.nodes[*index];
    node.name = node.address = old.name;
    node.host_name = set.domain.empty() ? old.name : format("{}.{}", old.name, set.domain);
    node.state = old.state;
    node.reason = old.reason;
  }
  return {};
}

}  // namespace sluice::config
