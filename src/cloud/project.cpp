#include "cloud/project.h"

#include <algorithm>
#include <random>

#include "base/hex.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "log/log.h"

namespace sluice::cloud {
namespace {

constexpr std::size_t kOwnerBytes = 8;
constexpr int kListTries = 4;
constexpr int kMaxPages = 10'000;
// Each holds a thread for up to two minutes. Further operations are polled.
constexpr int kMaxWaiting = 32;
constexpr Seconds kWaitTimeout = 150;
constexpr std::int64_t kFirstPauseMs = 50;
constexpr std::int64_t kLongestPauseMs = 10'000;

std::int64_t pause_after(int turns) {
  thread_local std::minstd_rand random(std::random_device{}());
  const auto most = std::min(kFirstPauseMs << std::min(turns, 10), kLongestPauseMs);
  return std::uniform_int_distribution(most / 2, most)(random);
}

std::uint64_t number_of(std::string_view text) { return parse_number<std::uint64_t>(text).value_or(0); }

Result<Proof> proof_from(const Attempt<std::string>& digest, std::string vm, bool is_login) {
  if (digest) return Proof{*digest, std::move(vm), is_login};
  const bool may_pass = digest.error().may_pass || digest.error().status == 404;
  return fail(may_pass ? ErrorCode::Unreachable : ErrorCode::Other, describe(digest.error()));
}

}  // namespace

Project::Project(std::shared_ptr<const CloudSettings> given, ClusterIdentity identity)
    : settings(std::move(given)),
      cluster(std::move(identity)),
      owner(to_hex(cluster.authority_key.substr(0, kOwnerBytes))),
      client({settings->key_file, settings->metadata_host}) {}

std::string Project::url(std::string_view path, Api api) const {
  return format("{}/compute/{}/{}{}", settings->compute_url, api == Api::Beta ? "beta" : "v1",
                path.starts_with("projects/") ? "" : format("projects/{}/", settings->project), path);
}

std::string Project::tpu_url(std::string_view zone, std::string_view path) const {
  return format("{}/v2/projects/{}/locations/{}/{}", settings->tpu_url, settings->project, zone, path);
}

std::string Project::request_id(std::uint64_t launch, std::string_view step) const {
  std::uint32_t hash = 2'166'136'261;
  for (const unsigned char letter : step) hash = (hash ^ letter) * 16'777'619;
  return format("{}-{:04x}-{:04x}-{:04x}-{:012x}", owner.substr(0, 8), hash >> 16, hash & 0xffff, launch >> 48,
                launch & 0xffff'ffff'ffff);
}

json::object Project::labels(const VmLaunch& launch) const {
  json::object labels{{"sluice-cluster", cluster.name},
                      {"sluice-owner", owner},
                      {"sluice-set", launch.set},
                      {"sluice-launch", std::to_string(launch.id)}};
  if (launch.job != 0) labels["sluice-job"] = std::to_string(launch.job);
  return labels;
}

std::uint64_t Project::launch_of(const json::object& resource) const {
  return text_at(resource, "labels.sluice-owner") == owner ? number_of(text_at(resource, "labels.sluice-launch")) : 0;
}

std::uint64_t Project::launch_of_companion(const json::object& resource) const {
  if (text_at(resource, "description") != mark()) return 0;
  return number_of(split_once(text_at(resource, "name"), '-').after.value_or(""));
}

Attempt<void> Project::list(const std::string& address, const std::function<void(const json::object&)>& on_page) {
  std::string token;
  for (int pages = 0; pages < kMaxPages; ++pages) {
    const auto page =
        get(token.empty() ? address : format("{}&pageToken={}", address, net::url_escaped(token)), kListTries);
    SLUICE_TRY(page);
    on_page(*page);
    token = text_at(*page, "nextPageToken");
    if (token.empty()) return {};
  }
  return std::unexpected(GoogleFailure{.message = "the listing has no end"});
}

Attempt<void> Project::list_all(std::string_view kind, std::string_view query,
                                const std::function<void(const json::object&)>& visit) {
  std::string unreachable;
  const auto address = url(format("aggregated/{}?maxResults=500&returnPartialSuccess=true&{}", kind, query));
  SLUICE_TRY(list(address, [&](const json::object& page) {
    if (const auto* missing = page.if_contains("unreachables"); missing != nullptr && missing->is_array()) {
      for (const auto& scope : missing->get_array())
        unreachable = scope.is_string() ? scope.get_string().c_str() : "a zone";
    }
    const auto* scopes = page.if_contains("items");
    if (scopes == nullptr || !scopes->is_object()) return;
    for (const auto& [scope, content] : scopes->get_object()) {
      if (!content.is_object()) continue;
      if (text_at(content.get_object(), "warning.code") == "UNREACHABLE") unreachable = scope;
      for (const auto* resource : objects_at(content.get_object(), kind)) visit(*resource);
    }
  }));
  if (unreachable.empty()) return {};
  return std::unexpected(GoogleFailure{.message = last_segment(unreachable) + " does not answer", .may_pass = true});
}

Reply Project::perform(Progress& progress, const std::string& step, GoogleCall call, bool is_urgent) {
  if (const auto done = progress.done.find(step); done != progress.done.end()) return done->second;
  const auto is_done = [](const Reply& operation) { return operation && text_at(*operation, "status") == "DONE"; };
  auto& address = progress.running[step];
  Reply operation = unfinished();
  const bool is_new = address.empty();
  if (is_new) {
    call.tries = 1;
    operation = client.call(call);
    SLUICE_TRY(operation);
    const auto zone = last_segment(text_at(*operation, "zone"));
    const auto region = last_segment(text_at(*operation, "region"));
    const auto scope = !zone.empty() ? "zones/" + zone : !region.empty() ? "regions/" + region : "global";
    address = url(format("{}/operations/{}", scope, net::url_escaped(text_at(*operation, "name"))));
  }
  if (!is_done(operation) && (is_urgent || !is_new)) {
    const bool waits = ++waiting_ <= kMaxWaiting && is_urgent;
    if (!waits) --waiting_;
    operation = waits ? client.call({"POST", address + "/wait", "", kWaitTimeout, 1}) : get(address);
    if (waits) --waiting_;
  }
  // Old operations are forgotten, so the step is asked for again.
  if (is_missing(operation)) address.clear();
  if (is_done(operation)) return progress.done[step] = std::move(*operation);
  return operation || address.empty() ? unfinished() : operation;
}

Reply Project::perform_on_tpu(Progress& progress, const std::string& step, GoogleCall call) {
  auto& address = progress.running[step];
  call.tries = 1;
  auto operation = address.empty() ? client.call(call) : get(address);
  if (is_missing(operation) && !std::exchange(address, {}).empty()) return unfinished();
  SLUICE_TRY(operation);
  address = format("{}/v2/{}", settings->tpu_url, text_at(*operation, "name"));
  const auto* done = operation->if_contains("done");
  return done != nullptr && *done == true ? operation : unfinished();
}

Attempt<std::shared_ptr<const Blueprint>> Project::blueprint(const CloudNodeSet& set, bool anew) {
  if (const std::lock_guard lock(mutex_); !anew && blueprints_.contains(set.name)) return blueprints_[set.name];
  auto read = read_blueprint(*this, set);
  SLUICE_TRY(read);
  const std::lock_guard lock(mutex_);
  return blueprints_[set.name] = std::make_shared<const Blueprint>(std::move(*read));
}

void Project::cancel(std::uint64_t launch) {
  const std::lock_guard lock(mutex_);
  cancelled_.insert(launch);
}

bool Project::take_cancellation(std::uint64_t launch) {
  const std::lock_guard lock(mutex_);
  return cancelled_.erase(launch) != 0;
}

std::vector<const json::object*> objects_at(const json::object& object, std::string_view path) {
  std::vector<const json::object*> objects;
  const auto* member = member_at(object, path);
  if (member == nullptr || !member->is_array()) return objects;
  for (const auto& element : member->get_array()) {
    if (element.is_object()) objects.push_back(&element.get_object());
  }
  return objects;
}

json::object& object_in(json::object& parent, std::string_view name) {
  auto& member = parent[name];
  return member.is_object() ? member.get_object() : member.emplace_object();
}

std::string companion_collection(const CompanionAddress& companion) {
  return companion.kind == Companion::InstanceGroup ? format("zones/{}/instanceGroupManagers", companion.location)
                                                    : format("regions/{}/resourcePolicies", companion.location);
}

std::string last_segment(std::string_view url) { return std::string(url.substr(url.rfind('/') + 1)); }

std::string error_of(const json::object& operation) {
  const auto errors = objects_at(operation, "error.errors");
  if (errors.empty()) return printable(text_at(operation, "error.message"));
  return printable(format("{}: {}", text_at(*errors.front(), "code"), text_at(*errors.front(), "message")));
}

ComputeEngine::ComputeEngine(std::shared_ptr<const CloudSettings> settings, ClusterIdentity identity)
    : project_(std::make_unique<Project>(std::move(settings), std::move(identity))) {}

ComputeEngine::~ComputeEngine() = default;

const std::shared_ptr<const CloudSettings>& ComputeEngine::settings() const { return project_->settings; }

void ComputeEngine::hang_up() { project_->client.hang_up(); }

Turn ComputeEngine::carry_out(const CloudCall& call, std::shared_ptr<Progress>& progress) {
  if (!progress) progress = std::make_shared<Progress>();
  Project& project = *project_;
  const auto again = [&](const GoogleFailure& failure) {
    if (!failure.message.empty() && progress->turns >= 3)
      log::warning("Compute Engine: {}; trying again", describe(failure));
    return Turn{.again_ms = pause_after(progress->turns++)};
  };
  const auto inspect = [&](const InspectSet& asked) {
    const auto read = project.blueprint(*project.settings->find_set(asked.set), true);
    auto facts = read ? (*read)->facts : SetFacts{.failure = describe(read.error()), .may_pass = read.error().may_pass};
    facts.settings = call.settings;
    facts.set = asked.set;
    return Turn{std::move(facts)};
  };
  const auto start = [&](const StartVms& asked) {
    auto outcome = start_vms(project, asked.launch, *progress);
    if (outcome) return Turn{std::move(*outcome)};
    if (outcome.error().may_pass) return again(outcome.error());
    return Turn{LaunchOutcome{asked.launch.id, {}, LaunchTrouble::Refused, describe(outcome.error())}};
  };
  const auto remove = [&](const RemoveVm& asked) {
    auto removed = remove_vm(project, asked, *progress);
    if (removed) return Turn{std::move(*removed)};
    return removed.error().may_pass ? again(removed.error()) : Turn{VmRemoved{asked.vm, describe(removed.error())}};
  };
  const auto tidy = [&](const RemoveCompanion& asked) {
    constexpr int kMostTurns = 12;
    const auto removed = remove_companion(project, asked.companion, *progress);
    if (removed) return Turn{};
    if (removed.error().may_pass) return progress->turns < kMostTurns ? again(removed.error()) : Turn{};
    log::warning("{} cannot be deleted: {}", companion_name(asked.companion.launch), describe(removed.error()));
    return Turn{};
  };
  return std::visit(
      Overloaded{inspect, start, remove, tidy, [&](const Survey& scope) { return Turn{survey(project, scope)}; },
                 [&](const CancelLaunch& asked) {
                   project.cancel(asked.launch);
                   return Turn{};
                 }},
      call.what);
}

Result<Proof> ComputeEngine::read_proof(const VmAddress& vm, std::uint32_t worker) {
  return proof_from(read_attribute(*project_, vm, worker, "proof"), std::to_string(vm.launch), false);
}

Result<Proof> ComputeEngine::find_proof(const std::string& name) {
  std::optional<VmAddress> vm;
  bool is_login = false;
  const auto listed = project_->list_all("instances", "filter=name%3D" + name, [&](const json::object& instance) {
    const auto* set = project_->settings->find_set(text_at(instance, "labels.sluice-join"));
    if (set == nullptr || set->kind == SetKind::Managed || text_at(instance, "name") != name) return;
    for (const auto* account : objects_at(instance, "serviceAccounts")) {
      if (text_at(*account, "email") != set->service_account) continue;
      vm = {.name = name, .zone = last_segment(text_at(instance, "zone")), .id = text_at(instance, "id")};
      is_login = set->kind == SetKind::Login;
    }
  });
  if (vm) return proof_from(read_attribute(*project_, *vm, 0, "proof"), vm->id, is_login);
  if (!listed) return proof_from(std::unexpected(listed.error()), "", false);
  return fail(format(
      "the token is unknown, and no VM called {} has the label sluice-join and that set's ServiceAccount", name));
}

}  // namespace sluice::cloud
