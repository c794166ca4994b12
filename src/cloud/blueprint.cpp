// Reads a set's template, machine types and reservation, and works out what its VMs are and what to ask for.
#include <algorithm>
#include <ctime>

#include "base/text.h"
#include "base/time.h"
#include "cloud/project.h"

namespace sluice::cloud {
namespace {

constexpr int kTries = 3;
constexpr std::string_view kWithoutPlacement = "e2,n1,t2d,t2a,m1,m2,m3,f1,g1,custom";
constexpr std::string_view kWithoutSmt = "t2d,t2a,h3,h4d,c4a,n4a,a4x";

bool is_of(std::string_view families, std::string_view machine_type) {
  return std::ranges::count(split(families), split_once(machine_type, '-').before) != 0;
}

std::unexpected<GoogleFailure> about(std::string_view subject, const GoogleFailure& failure) {
  return std::unexpected(
      GoogleFailure{.message = format("{}: {}", subject, describe(failure)), .may_pass = failure.may_pass});
}

Reply read(Project& project, std::string_view subject, std::string address) {
  auto reply = project.get(std::move(address), kTries);
  return reply ? reply : about(subject, reply.error());
}

// "2037-03-04T05:06:07.000-08:00"; 0 if it is not of that form.
Instant parse_timestamp(const std::string& text) {
  std::tm parts{};
  const char* rest = ::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  while (rest != nullptr && (*rest == '.' || (*rest >= '0' && *rest <= '9'))) ++rest;
  if (rest == nullptr || ::strptime(rest, "%z", &parts) == nullptr) return 0;
  const auto offset = parts.tm_gmtoff;
  return ::timegm(&parts) - offset;
}

// "n2-custom-8-32768-ext" says it all.
std::optional<json::object> custom_type(std::string_view name) {
  const auto words = split(name, "-");
  const auto custom = std::ranges::find(words, "custom");
  if (words.end() - custom < 3) return std::nullopt;
  const auto cpus = parse_number<std::int64_t>(custom[1]);
  const auto memory = parse_number<std::int64_t>(custom[2]);
  if (!cpus || !memory) return std::nullopt;
  return json::object{{"guestCpus", *cpus}, {"memoryMb", *memory}};
}

bool turns_smt_off(const CloudNodeSet& set) {
  return std::ranges::any_of(set.node_keys,
                             [](const Setting& one) { return iequals(one.key, "ThreadsPerCore") && one.value == "1"; });
}

// The sockets are a guess, which the first VM corrects.
MachineShape shape_of(const std::string& name, const json::object& type, const json::object& properties) {
  const auto cpus = static_cast<std::uint32_t>(std::max<std::int64_t>(number_at(type, "guestCpus"), 1));
  const bool has_smt = cpus % 2 == 0 && !is_of(kWithoutSmt, name) && text_at(type, "architecture") != "ARM64";
  MachineShape shape{1, has_smt ? cpus / 2 : cpus, has_smt ? 2U : 1U};
  if (number_at(properties, "advancedMachineFeatures.threadsPerCore") == 1) shape.threads_per_core = 1;
  if (const auto visible = number_at(properties, "advancedMachineFeatures.visibleCoreCount"); visible > 0)
    shape.cores_per_socket = std::min<std::int64_t>(shape.cores_per_socket, visible);
  const auto memory = number_at(type, "memoryMb");
  shape.memory = std::max<std::int64_t>(memory - 400 - 30 * memory / 1024, 1);
  if (const auto own = objects_at(type, "accelerators"); !own.empty()) {
    shape.gpus = number_at(*own.front(), "guestAcceleratorCount");
    shape.gpu_type = text_at(*own.front(), "guestAcceleratorType");
  } else if (const auto added = objects_at(properties, "guestAccelerators"); !added.empty()) {
    shape.gpus = number_at(*added.front(), "acceleratorCount");
    shape.gpu_type = last_segment(text_at(*added.front(), "acceleratorType"));
  }
  return shape;
}

// Jobs are fitted to what any of the machine types has.
MachineShape least_of(MachineShape a, MachineShape b) {
  if (b.threads() < a.threads()) std::swap(a, b);
  a.memory = std::min(a.memory, b.memory);
  a.gpus = std::min(a.gpus, b.gpus);
  if (a.gpu_type != b.gpu_type) a.gpu_type = a.gpus != 0 ? "any" : "";
  return a;
}

Money price_at(const CloudNodeSet& set, std::size_t type) {
  return set.prices.empty() ? 0 : set.prices[std::min(type, set.prices.size() - 1)];
}

Attempt<void> find_offers(Project& project, const CloudNodeSet& set, const json::object& properties, SetFacts& facts) {
  for (const auto& zone : set.zones) SLUICE_TRY(read(project, "zone " + zone, project.url("zones/" + zone)));
  const auto types =
      set.machine_types.empty() ? std::vector{last_segment(text_at(properties, "machineType"))} : set.machine_types;
  for (std::size_t index = 0; index < types.size(); ++index) {
    const auto& name = types[index];
    const auto offers_before = facts.offers.size();
    for (const auto& zone : set.zones) {
      const auto custom = custom_type(name);
      const auto address = project.url(format("zones/{}/machineTypes/{}", zone, net::url_escaped(name)));
      const auto type = custom ? Reply(*custom) : project.get(address, kTries);
      if (is_missing(type)) continue;
      if (!type) return about("machine type " + name, type.error());
      const auto shape = shape_of(name, *type, properties);
      facts.shape = facts.offers.empty() ? shape : least_of(facts.shape, shape);
      facts.offers.push_back({zone, name, price_at(set, index), !is_of(kWithoutPlacement, name)});
    }
    if (facts.offers.size() == offers_before)
      return std::unexpected(
          GoogleFailure{.message = format("there is no machine type {} in {}", name, join(set.zones))});
  }
  return {};
}

// The name of the reservation to use; empty if there is none, or none yet.
Attempt<std::string> find_reservation(Project& project, const CloudNodeSet& set, SetFacts& facts) {
  if (set.future_reservation.empty()) return set.reservation;
  const auto subject = "future reservation " + set.future_reservation;
  const auto address = format("zones/{}/futureReservations/{}", set.zones.front(), set.future_reservation);
  const auto future = read(project, subject, project.url(address));
  SLUICE_TRY(future);
  if (const auto start = parse_timestamp(text_at(*future, "timeWindow.startTime")); start > wall_clock()) {
    facts.opens = start;
    return "";
  }
  const auto* made = member_at(*future, "status.autoCreatedReservations");
  if (made != nullptr && made->is_array() && !made->get_array().empty() && made->get_array().front().is_string())
    return last_segment(made->get_array().front().get_string());
  return about(subject, {.message = "it is not fulfilled", .may_pass = true});
}

Attempt<void> use_reservation(Project& project, const CloudNodeSet& set, Blueprint& blueprint) {
  const auto name = find_reservation(project, set, blueprint.facts);
  SLUICE_TRY(name);
  if (name->empty()) return {};
  const auto holder = name->starts_with("projects/") ? name->substr(0, name->find("reservations/")) : "";
  const auto address = format("{}zones/{}/reservations/{}", holder, set.zones.front(), last_segment(*name));
  const auto reservation = read(project, "reservation " + *name, project.url(address));
  SLUICE_TRY(reservation);
  auto& overrides = blueprint.overrides;
  if (const auto count = number_at(*reservation, "specificReservation.count"); count > 0)
    blueprint.facts.reserved = count;
  overrides["reservationAffinity"] = {{"consumeReservationType", "SPECIFIC_RESERVATION"},
                                      {"key", "compute.googleapis.com/reservation-name"},
                                      {"values", json::array(1, json::value(*name))}};
  if (const auto* policies = reservation->if_contains("resourcePolicies");
      policies != nullptr && policies->is_object()) {
    auto& names = overrides["resourcePolicies"].emplace_array();
    for (const auto& [key, link] : policies->get_object()) {
      if (link.is_string()) names.emplace_back(last_segment(link.get_string()));
    }
    if (!names.empty()) object_in(overrides, "scheduling")["onHostMaintenance"] = "TERMINATE";
  }
  if (text_at(*reservation, "deploymentType") == "DENSE") {
    object_in(overrides, "scheduling")["provisioningModel"] = "RESERVATION_BOUND";
    object_in(overrides, "scheduling")["instanceTerminationAction"] = "DELETE";
  }
  return {};
}

// Arrays take the place of the template's, so they carry its elements.
json::object overrides_of(const Project& project, const CloudNodeSet& set, const json::object& properties) {
  json::object overrides;
  StartupExtras extras;
  json::array items;
  for (const auto* item : objects_at(properties, "metadata.items")) {
    const auto key = text_at(*item, "key");
    if (key == "startup-script") extras.template_script = text_at(*item, "value");
    if (key != "startup-script" && key != "enable-guest-attributes") items.emplace_back(*item);
  }
  items.push_back({{"key", "enable-guest-attributes"}, {"value", "TRUE"}});
  items.push_back(
      {{"key", "startup-script"}, {"value", startup_script(*project.settings, set, project.cluster, extras)}});
  object_in(overrides, "metadata")["items"] = std::move(items);
  if (const auto* disks = properties.if_contains("disks")) overrides["disks"] = *disks;
  if (turns_smt_off(set)) object_in(overrides, "advancedMachineFeatures")["threadsPerCore"] = 1;
  if (set.provisioning == Provisioning::Spot) {
    overrides["scheduling"] = {{"provisioningModel", "SPOT"},
                               {"preemptible", true},
                               {"automaticRestart", false},
                               {"onHostMaintenance", "TERMINATE"},
                               {"instanceTerminationAction", "DELETE"}};
  } else if (set.provisioning == Provisioning::Standard) {
    overrides["scheduling"] = {
        {"provisioningModel", "STANDARD"}, {"preemptible", false}, {"instanceTerminationAction", nullptr}};
  }
  if (!set.maintenance_interval.empty())
    object_in(overrides, "scheduling")["maintenanceInterval"] = set.maintenance_interval;
  return overrides;
}

Attempt<Blueprint> read_slices(Project& project, const CloudNodeSet& set) {
  Blueprint blueprint;
  for (const auto& zone : set.zones) {
    SLUICE_TRY(read(project, format("TPU type {} in {}", set.tpu_type, zone),
                    project.tpu_url(zone, "acceleratorTypes/" + net::url_escaped(set.tpu_type))));
    blueprint.facts.offers.push_back({zone, set.tpu_type, price_at(set, 0)});
  }
  return blueprint;
}

}  // namespace

Attempt<Blueprint> read_blueprint(Project& project, const CloudNodeSet& set) {
  if (set.is_tpu()) return read_slices(project, set);
  const auto& name = set.instance_template;
  Blueprint blueprint{.template_path = name.contains('/') ? name.substr(std::min(name.find("projects/"), name.size()))
                                                          : format("projects/{}/global/instanceTemplates/{}",
                                                                   project.settings->project, name)};
  const auto found = read(project, "template " + name, project.url(blueprint.template_path));
  SLUICE_TRY(found);
  const auto* properties = found->if_contains("properties");
  if (properties == nullptr || !properties->is_object())
    return about("template " + name, {.message = "it has no properties"});
  if (set.is_queued() && text_at(*found, "properties.scheduling.provisioningModel") != "FLEX_START")
    return about("template " + name, {.message = "for flex-start its provisioning model must be FLEX_START"});
  blueprint.overrides = overrides_of(project, set, properties->get_object());
  SLUICE_TRY(find_offers(project, set, properties->get_object(), blueprint.facts));
  SLUICE_TRY(use_reservation(project, set, blueprint));
  return blueprint;
}

}  // namespace sluice::cloud
