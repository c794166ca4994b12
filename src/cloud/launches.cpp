// Makes a launch's VMs: in bulk, through an instance group's queue, or as a TPU slice.
#include <algorithm>
#include <boost/json/serialize.hpp>

#include "base/text.h"
#include "cloud/project.h"

namespace sluice::cloud {
namespace {

using Api = Project::Api;
using enum LaunchTrouble;

constexpr std::string_view kStockOuts[] = {"RESOURCE_POOL_EXHAUSTED", "VM_MIN_COUNT_NOT_REACHED",
                                           "INSUFFICIENT_RESOURCE_CAPACITY"};
// In an operation these say nothing against the set, so another zone is tried.
constexpr std::string_view kMishaps[] = {"INTERNAL_ERROR", "SERVICE_UNAVAILABLE", "RATE_LIMIT_EXCEEDED",
                                         "RESOURCE_OPERATION_RATE_EXCEEDED", "TIMEOUT"};

bool has_any(std::string_view text, std::span<const std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return text.contains(word); });
}

GoogleCall post(std::string address, const json::object& body) {
  return {"POST", std::move(address), json::serialize(body)};
}

class Launcher {
 public:
  Launcher(Project& project, const CloudNodeSet& set, const VmLaunch& launch, Progress& progress)
      : project_(project), set_(set), launch_(launch), progress_(progress), outcome_{launch.id} {}

  Attempt<LaunchOutcome> run() {
    const auto tried = launch_.is_slice ? make_slice() : make_vms();
    if (!tried && !take_refusal(tried.error())) return std::unexpected(tried.error());
    return std::move(outcome_);
  }

 private:
  // The gravest is kept, and of equals the first.
  void blame(LaunchTrouble trouble, std::string_view message) {
    if (trouble <= outcome_.trouble) return;
    outcome_.trouble = trouble;
    outcome_.message = printable(message);
  }

  // A lack of capacity or quota may also come as the reply to the call itself.
  bool take_refusal(const GoogleFailure& failure) {
    const auto text = format("{} {}", failure.reason, failure.message);
    const bool is_of_slices =
        launch_.is_slice && failure.reason == "RESOURCE_EXHAUSTED" && !text.contains("per minute");
    if (failure.reason == "quotaExceeded" || failure.reason == "QUOTA_EXCEEDED" ||
        (is_of_slices && text.contains("uota"))) {
      blame(Quota, failure.message);
    } else if (has_any(text, kStockOuts) || is_of_slices) {
      blame(NoCapacity, failure.reason);
    }
    return outcome_.trouble != None;
  }

  void take_errors(const json::object& holder, std::string_view path) {
    for (const auto* error : objects_at(holder, path)) {
      const auto code = text_at(*error, "code");
      if (code == "RESOURCE_ALREADY_EXISTS") {
        names_clash_ = true;
      } else if (code == "QUOTA_EXCEEDED") {
        blame(Quota, describe_quota(*error));
      } else if (has_any(code, kStockOuts) || has_any(code, kMishaps)) {
        blame(NoCapacity, code);
      } else {
        blame(Refused, format("{}: {}", code, text_at(*error, "message")));
      }
    }
  }

  static std::string describe_quota(const json::object& error) {
    for (const auto* detail : objects_at(error, "errorDetails")) {
      const auto* limit = member_at(*detail, "quotaInfo.limit");
      if (limit != nullptr && limit->is_number())
        return format("quota {} of {} is used up", text_at(*detail, "quotaInfo.metricName"),
                      limit->to_number<double>());
    }
    return text_at(error, "message");
  }

  std::string address(std::string_view path, std::string_view step, Api api = Api::Stable) const {
    return project_.url(format("{}?requestId={}", path, project_.request_id(launch_.id, step)), api);
  }

  void take_all_as_made() {
    for (const auto& name : launch_.names) outcome_.made.push_back({name});
  }

  Attempt<void> make_vms() {
    const auto blueprint = project_.blueprint(set_);
    SLUICE_TRY(blueprint);
    if (launch_.companion != Companion::None) {
      const auto made = make_companion(**blueprint);
      SLUICE_TRY(made);
      if (!*made) return {};
    }
    return launch_.companion == Companion::InstanceGroup ? resize_group() : insert_in_bulk(**blueprint);
  }

  json::object describe_group(const Blueprint& blueprint) const {
    json::object metadata;
    for (const auto* item : objects_at(blueprint.overrides, "metadata.items"))
      metadata[text_at(*item, "key")] = text_at(*item, "value");
    json::object configuration;
    configuration["properties"] = {{"metadata", std::move(metadata)}, {"labels", project_.labels(launch_)}};
    return {{"instanceTemplate", blueprint.template_path},
            {"baseInstanceName", set_.name},
            {"targetSize", 0},
            {"instanceLifecyclePolicy", json::object{{"defaultActionOnFailure", "DO_NOTHING"}}},
            {"allInstancesConfig", std::move(configuration)}};
  }

  json::object describe_policy() const {
    json::object placement{{"collocation", "COLLOCATED"}};
    if (set_.max_distance != 0) placement["maxDistance"] = set_.max_distance;
    return {{"groupPlacementPolicy", std::move(placement)}};
  }

  // Whether it is there now.
  Attempt<bool> make_companion(const Blueprint& blueprint) {
    const bool is_group = launch_.companion == Companion::InstanceGroup;
    auto body = is_group ? describe_group(blueprint) : describe_policy();
    body["name"] = companion_name(launch_.id);
    body["description"] = project_.mark();
    const auto path = companion_collection(companion_of(launch_));
    const auto api = set_.max_distance != 0 ? Api::Beta : Api::Stable;
    const auto operation = project_.perform(progress_, "companion", post(address(path, "companion", api), body), true);
    if (!operation && operation.error().status != 409) return std::unexpected(operation.error());
    if (operation) take_errors(*operation, "error.errors");
    if (operation && !std::exchange(names_clash_, false)) return outcome_.trouble == None;
    const auto existing = project_.get(project_.url(format("{}/{}", path, companion_name(launch_.id))));
    SLUICE_TRY(existing);
    return project_.launch_of_companion(*existing) == launch_.id;
  }

  json::object bulk_request(const Blueprint& blueprint) const {
    auto properties = blueprint.overrides;
    const auto labels = project_.labels(launch_);
    properties["labels"] = labels;
    properties["machineType"] = launch_.machine_type;
    if (auto* disks = properties.if_contains("disks"); disks != nullptr && disks->is_array()) {
      for (auto& disk : disks->get_array()) {
        if (!disk.is_object() || !disk.get_object().contains("initializeParams")) continue;
        // A disk that has that name already is attached in place of a new one, and is not ours to delete.
        if (!text_at(disk.get_object(), "initializeParams.diskName").empty()) continue;
        disk.get_object()["autoDelete"] = true;
        if (text_at(disk.get_object(), "type") == "SCRATCH") continue;
        auto& own = object_in(object_in(disk.get_object(), "initializeParams"), "labels");
        for (const auto& [key, value] : labels) own[key] = value;
      }
    }
    if (launch_.companion == Companion::PlacementPolicy) {
      properties["resourcePolicies"] = json::array(1, json::value(companion_name(launch_.id)));
      object_in(properties, "scheduling")["onHostMaintenance"] = "TERMINATE";
    }
    json::object each;
    for (const auto& name : launch_.names) {
      auto& own = object_in(each, name);
      if (!set_.domain.empty()) own["hostname"] = format("{}.{}", name, set_.domain);
    }
    return {{"count", std::to_string(launch_.names.size())},
            {"minCount", std::to_string(launch_.whole ? launch_.names.size() : 1)},
            {"sourceInstanceTemplate", blueprint.template_path},
            {"instanceProperties", std::move(properties)},
            {"perInstanceProperties", std::move(each)}};
  }

  Attempt<void> insert_in_bulk(const Blueprint& blueprint) {
    const auto api = set_.maintenance_interval.empty() ? Api::Stable : Api::Beta;
    const auto call =
        post(address(format("zones/{}/instances/bulkInsert", launch_.zone), "insert", api), bulk_request(blueprint));
    const auto operation = project_.perform(progress_, "insert", call, true);
    if (!operation) return operation.error().status == 409 ? sort_out_names() : std::unexpected(operation.error());
    std::int64_t left = 0;
    const auto* counts = member_at(*operation, "instancesBulkInsertOperationMetadata.perLocationStatus");
    for (const auto& [zone, status] :
         counts != nullptr && counts->is_object() ? counts->get_object() : json::object()) {
      if (status.is_object())
        left += number_at(status.get_object(), "createdVmCount") - number_at(status.get_object(), "deletedVmCount");
    }
    SLUICE_TRY(read_inserts(text_at(*operation, "operationGroupId")));
    take_errors(*operation, "error.errors");
    const bool has_failed = !objects_at(*operation, "error.errors").empty();
    if (has_failed && (launch_.whole || left == 0)) outcome_.made.clear();
    // The listing of operations lags, or names were taken: each VM is asked after.
    const auto expected = has_failed && launch_.whole ? 0 : left;
    if (names_clash_ || (!has_failed && left == 0) || std::ssize(outcome_.made) != expected) return sort_out_names();
    if (outcome_.made.size() < launch_.names.size()) blame(NoCapacity, "VM_MIN_COUNT_NOT_REACHED");
    return {};
  }

  Attempt<void> read_inserts(const std::string& group) {
    if (group.empty()) return {};
    const auto filter = net::url_escaped(format(R"((operationGroupId="{}") AND (operationType="insert"))", group));
    const auto listing = project_.url(format("zones/{}/operations?maxResults=500&filter={}", launch_.zone, filter));
    const std::set<std::string_view> asked(launch_.names.begin(), launch_.names.end());
    return project_.list(listing, [&](const json::object& page) {
      for (const auto* insert : objects_at(page, "items")) {
        take_errors(*insert, "error.errors");
        auto name = last_segment(text_at(*insert, "targetLink"));
        if (!insert->contains("error") && text_at(*insert, "status") == "DONE" && asked.contains(name))
          outcome_.made.push_back({std::move(name), text_at(*insert, "targetId")});
      }
    });
  }

  // Whose it is. One that an earlier launch has left is deleted, so that the next can have its name.
  Attempt<void> judge(const std::string& name, const json::object& existing) {
    const auto maker = project_.launch_of(existing);
    const auto id = launch_.is_slice ? "" : text_at(existing, "id");
    if (maker == launch_.id) {
      outcome_.made.push_back({name, id});
    } else if (maker == 0) {
      outcome_.foreign.push_back(name);
    } else {
      const auto removed = remove_vm(project_, {{name, launch_.zone, maker, launch_.is_slice, id}}, progress_);
      SLUICE_TRY(removed);
      if (!removed->failure.empty()) blame(Refused, removed->failure);
    }
    return {};
  }

  Attempt<void> sort_out_names() {
    outcome_.made.clear();
    for (const auto& name : launch_.names) {
      const auto existing = get_vm(project_, {name, launch_.zone});
      if (is_missing(existing)) continue;
      SLUICE_TRY(existing);
      SLUICE_TRY(judge(name, *existing));
    }
    if (launch_.whole && outcome_.made.size() < launch_.names.size()) outcome_.made.clear();
    return {};
  }

  Attempt<void> resize_group() {
    const auto path =
        format("{}/{}/resizeRequests", companion_collection(companion_of(launch_)), companion_name(launch_.id));
    json::array instances;
    for (const auto& name : launch_.names) instances.emplace_back(json::object{{"name", name}});
    const json::object body{{"name", "all"},
                            {"instances", std::move(instances)},
                            {"requestedRunDuration", json::object{{"seconds", std::to_string(launch_.run_time)}}}};
    const auto asked = project_.perform(progress_, "resize", post(address(path, "resize", Api::Beta), body), true);
    if (!asked && asked.error().status != 409) return std::unexpected(asked.error());
    if (asked) take_errors(*asked, "error.errors");
    if (outcome_.trouble != None) return {};
    const auto request = project_.get(project_.url(path + "/all", Api::Beta));
    if (is_missing(request) && names_clash_) return sort_out_names();
    SLUICE_TRY(request);
    const auto state = text_at(*request, "state");
    if (state == "SUCCEEDED") {
      take_all_as_made();
    } else if (state == "FAILED") {
      take_errors(*request, "status.error.errors");
      if (names_clash_) return sort_out_names();
      blame(NoCapacity, "the resize request failed");
    } else if (state != "CANCELLED" && !project_.take_cancellation(launch_.id)) {
      return unfinished();
    }
    // A request that still waits is cancelled with its group.
    return {};
  }

  json::object describe_slice() const {
    const auto position = parse_number<std::uint32_t>(launch_.names.front().substr(set_.node_prefix.size()));
    const auto script =
        startup_script(*project_.settings, set_, project_.cluster, {.first_host = position.value_or(0)});
    json::object body{{"acceleratorType", launch_.machine_type},
                      {"runtimeVersion", set_.tpu_runtime},
                      {"labels", project_.labels(launch_)}};
    body["metadata"] = {{"startup-script", script}, {"enable-guest-attributes", "TRUE"}};
    body["schedulingConfig"] = {{"spot", set_.provisioning == Provisioning::Spot},
                                {"reserved", !set_.reservation.empty()}};
    if (!set_.subnetwork.empty()) object_in(body, "networkConfig")["subnetwork"] = set_.subnetwork;
    if (!set_.service_account.empty()) object_in(body, "serviceAccount")["email"] = set_.service_account;
    return body;
  }

  // That API takes no requestId, so a repeated call meets the slice that the first one began.
  Attempt<void> make_slice() {
    constexpr std::int64_t kResourceExhausted = 8;
    const auto& name = launch_.names.front();
    const auto operation = project_.perform_on_tpu(
        progress_, "create", post(project_.tpu_url(launch_.zone, "nodes?nodeId=" + name), describe_slice()));
    if (operation && !operation->contains("error")) {
      take_all_as_made();
      return {};
    }
    if (operation) {
      const bool lacks = number_at(*operation, "error.code") == kResourceExhausted;
      return std::unexpected(
          GoogleFailure{.reason = lacks ? "RESOURCE_EXHAUSTED" : "", .message = error_of(*operation)});
    }
    if (operation.error().status != 409) return std::unexpected(operation.error());
    const auto existing = get_vm(project_, {name, launch_.zone, launch_.id, true});
    if (is_missing(existing)) return unfinished();
    SLUICE_TRY(existing);
    if (project_.launch_of(*existing) != launch_.id) return judge(name, *existing);
    if (text_at(*existing, "state") == "CREATING") return unfinished();
    take_all_as_made();
    return {};
  }

  Project& project_;
  const CloudNodeSet& set_;
  const VmLaunch& launch_;
  Progress& progress_;
  LaunchOutcome outcome_;
  bool names_clash_ = false;
};

}  // namespace

Attempt<LaunchOutcome> start_vms(Project& project, const VmLaunch& launch, Progress& progress) {
  const auto* set = project.settings->find_set(launch.set);
  const bool has_changed = set == nullptr || set->kind != SetKind::Managed || set->is_tpu() != launch.is_slice;
  // Whatever an earlier try has made is then a stray.
  if (has_changed) return LaunchOutcome{launch.id};
  return Launcher(project, *set, launch, progress).run();
}

}  // namespace sluice::cloud
