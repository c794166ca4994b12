// Finds and deletes what the cluster owns. A VM is deleted by its id, once its labels or its own creation have given
// that, so no other of the same name is ever hit.
#include <algorithm>
#include <boost/json/serialize.hpp>

#include "base/text.h"
#include "cloud/project.h"

namespace sluice::cloud {
namespace {

constexpr std::string_view kLost[] = {"STOPPING",   "STOPPED",   "SUSPENDING", "SUSPENDED",
                                      "TERMINATED", "PREEMPTED", "DELETING",   "DEPROVISIONING"};
constexpr std::string_view kFields =
    "nextPageToken,unreachables,items/*/warning/code,items/*/instances(name,id,zone,status,labels,resourceStatus)";
// Of one survey. The rest wait for the next.
constexpr std::size_t kMostAskedAfter = 500;
constexpr std::size_t kMaxAttributeBytes = 300;

std::string vm_url(const Project& project, const VmAddress& vm) {
  if (vm.is_slice) return project.tpu_url(vm.zone, "nodes/" + vm.name);
  return project.url(format("zones/{}/instances/{}", vm.zone, vm.id.empty() ? vm.name : vm.id));
}

bool is_busy(std::string_view text) {
  return text.contains("resourceNotReady") || text.contains("RESOURCE_NOT_READY") ||
         text.contains("resourceInUseByAnotherResource") || text.contains("RESOURCE_IN_USE_BY_ANOTHER_RESOURCE");
}

// Done once it is gone.
Attempt<void> erase(Project& project, Progress& progress, const std::string& address, bool is_slice) {
  const GoogleCall call{"DELETE", address};
  const auto operation =
      is_slice ? project.perform_on_tpu(progress, address, call) : project.perform(progress, address, call);
  if (is_missing(operation)) return {};
  if (!operation) return is_busy(operation.error().reason) ? unfinished() : std::unexpected(operation.error());
  const auto error = error_of(*operation);
  if (error.empty() || error.starts_with("RESOURCE_NOT_FOUND")) return {};
  progress.running.erase(address);
  progress.done.erase(address);
  const bool may_pass = is_busy(error) || number_at(*operation, "httpErrorStatusCode") >= 500;
  return std::unexpected(GoogleFailure{.message = error, .may_pass = may_pass});
}

// Only a failure that may pass holds up the deletion.
Attempt<void> take_leave(Project& project, const VmAddress& vm, Parting parting, Progress& progress) {
  if (vm.is_slice || (parting != Parting::FaultyHost && parting != Parting::Maintenance)) return {};
  const bool reports = parting == Parting::FaultyHost;
  const json::object reason{{"behavior", "BEHAVIOR_UNSPECIFIED"}, {"description", "The cluster found it faulty."}};
  const json::object report{{"disruptionSchedule", "IMMEDIATE"}, {"faultReasons", json::array(1, reason)}};
  const auto address =
      format("{}/{}?requestId={}", vm_url(project, vm), reports ? "reportHostAsFaulty" : "performMaintenance",
             project.request_id(vm.launch, vm.name));
  const auto operation = project.perform(progress, "leave", {"POST", address, reports ? json::serialize(report) : ""});
  if (!operation && operation.error().may_pass) return std::unexpected(operation.error());
  progress.done.try_emplace("leave");
  return {};
}

Sighting sighting_of(const json::object& resource, VmAddress vm) {
  const bool is_slice = vm.is_slice;
  Sighting seen{std::move(vm), text_at(resource, is_slice ? "state" : "status")};
  seen.is_lost = std::ranges::count(kLost, seen.status) != 0;
  seen.maintenance = text_at(resource, is_slice ? "upcomingMaintenance.windowStartTime"
                                                : "resourceStatus.upcomingMaintenance.windowStartTime");
  for (const auto* level : {"cluster", "block", "subblock"}) {
    const auto part = text_at(resource, format("resourceStatus.physicalHostTopology.{}", level));
    if (!part.empty()) seen.place += (seen.place.empty() ? "" : "/") + printable(part);
  }
  return seen;
}

class Surveyor {
 public:
  explicit Surveyor(Project& project) : project_(project) {}

  SurveyResult run(const Survey& scope) {
    const auto filter = net::url_escaped("labels.sluice-owner=" + project_.owner);
    note(project_.list_all("instances", format("filter={}&fields={}", filter, net::url_escaped(kFields)),
                           [&](const json::object& instance) {
                             see(instance, {text_at(instance, "name"), last_segment(text_at(instance, "zone")), 0,
                                            false, text_at(instance, "id")});
                           }));
    for (const auto& zone : scope.tpu_zones) {
      note(project_.list(project_.tpu_url(zone, "nodes?pageSize=500"), [&](const json::object& page) {
        for (const auto* slice : objects_at(page, "nodes"))
          see(*slice, {last_segment(text_at(*slice, "name")), zone, 0, true});
      }));
    }
    if (scope.with_policies) list_companions(Companion::PlacementPolicy, "resourcePolicies", "region");
    if (scope.with_groups) list_companions(Companion::InstanceGroup, "instanceGroupManagers", "zone");
    std::size_t asked = 0;
    for (const auto& vm : scope.expected) {
      if (seen_.contains({vm.launch, vm.name})) continue;
      if (++asked > kMostAskedAfter || !ask_after(vm)) break;
    }
    return std::move(result_);
  }

 private:
  void note(const Attempt<void>& listed) {
    if (!listed && result_.failure.empty()) result_.failure = describe(listed.error());
  }

  void see(const json::object& resource, VmAddress vm) {
    vm.launch = project_.launch_of(resource);
    if (vm.launch != 0 && seen_.emplace(vm.launch, vm.name).second)
      result_.vms.push_back(sighting_of(resource, std::move(vm)));
  }

  void list_companions(Companion kind, std::string_view collection, std::string_view location) {
    note(project_.list_all(collection, "filter=" + net::url_escaped(format(R"(description="{}")", project_.mark())),
                           [&](const json::object& resource) {
                             if (const auto launch = project_.launch_of_companion(resource); launch != 0)
                               result_.companions.push_back({kind, last_segment(text_at(resource, location)), launch});
                           }));
  }

  // Whether the cloud answers at all.
  bool ask_after(const VmAddress& vm) {
    const auto found = get_vm(project_, vm);
    if (is_missing(found)) {
      result_.vms.push_back({vm, std::string(kGoneStatus), true});
    } else if (found) {
      see(*found, vm);
    }
    return found || found.error().status != 0;
  }

  Project& project_;
  SurveyResult result_;
  std::set<std::pair<std::uint64_t, std::string>> seen_;
};

}  // namespace

Reply get_vm(Project& project, const VmAddress& vm) { return project.get(vm_url(project, vm)); }

Attempt<std::string> read_attribute(Project& project, const VmAddress& vm, std::uint32_t worker, std::string_view key) {
  const auto path = format("sluice/{}", key);
  if (!vm.is_slice) {
    const auto found =
        project.get(format("{}/getGuestAttributes?variableKey={}", vm_url(project, vm), net::url_escaped(path)));
    SLUICE_TRY(found);
    return text_at(*found, "variableValue").substr(0, kMaxAttributeBytes);
  }
  const json::object query{{"queryPath", path}, {"workerIds", json::array(1, json::value(std::to_string(worker)))}};
  const auto found = project.client.call({.method = "POST",
                                          .url = vm_url(project, vm) + ":getGuestAttributes",
                                          .body = json::serialize(query),
                                          .tries = 1});
  SLUICE_TRY(found);
  for (const auto* attributes : objects_at(*found, "guestAttributes")) {
    for (const auto* item : objects_at(*attributes, "queryValue.items"))
      return text_at(*item, "value").substr(0, kMaxAttributeBytes);
  }
  return unfinished();
}

Attempt<VmRemoved> remove_vm(Project& project, const RemoveVm& removal, Progress& progress) {
  auto vm = removal.vm;
  auto& notes = progress.done["vm " + vm.name];
  if (removal.parting == Parting::NeverJoined && !notes.contains("words"))
    notes["words"] = printable(read_attribute(project, vm, 0, "failure").value_or(""));
  VmRemoved removed{removal.vm, "", text_at(notes, "words")};
  if (vm.id.empty()) {
    const auto found = get_vm(project, vm);
    if (is_missing(found) || (found && project.launch_of(*found) != vm.launch)) return removed;
    SLUICE_TRY(found);
    if (vm.is_slice && text_at(*found, "state") == "DELETING") return unfinished();
    if (!vm.is_slice) vm.id = text_at(*found, "id");
  }
  SLUICE_TRY(take_leave(project, vm, removal.parting, progress));
  SLUICE_TRY(erase(project, progress, vm_url(project, vm), vm.is_slice));
  return removed;
}

Attempt<void> remove_companion(Project& project, const CompanionAddress& companion, Progress& progress) {
  const auto address = project.url(format("{}/{}", companion_collection(companion), companion_name(companion.launch)));
  const auto found = project.get(address);
  if (is_missing(found) || (found && project.launch_of_companion(*found) != companion.launch)) return {};
  SLUICE_TRY(found);
  if (companion.kind == Companion::InstanceGroup) {
    const auto cancelled = project.perform(progress, "cancel", {"POST", address + "/resizeRequests/all/cancel"});
    if (!cancelled && cancelled.error().may_pass) return std::unexpected(cancelled.error());
    progress.done.try_emplace("cancel");
  }
  return erase(project, progress, address, false);
}

SurveyResult survey(Project& project, const Survey& scope) { return Surveyor(project).run(scope); }

}  // namespace sluice::cloud
