#include "kube/statuses.h"

#include <algorithm>

#include "base/time.h"

namespace sluice::kube {
namespace {

constexpr std::size_t kMaxMessageBytes = 2000;
constexpr const char* kNoController = "the controller cannot be reached";

struct Condition {
  std::string_view type;
  std::string obstacle;  // Empty: it is true.
};

std::string first_of(std::initializer_list<std::string> texts) {
  const auto* found = std::ranges::find_if_not(texts, &std::string::empty);
  return found == texts.end() ? "" : *found;
}

std::string time_text(Instant time) { return timestamp(time * 1'000'000).substr(0, 19) + "Z"; }

// Cut between two letters.
std::string shortened(std::string text) {
  if (text.size() <= kMaxMessageBytes) return text;
  auto end = kMaxMessageBytes;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0) == 0x80) --end;
  return text.substr(0, end) + "...";
}

void report(World& world, const Kind& kind, Mirror<Resource>& mirror, const Resource& resource, const Json& fields,
            const std::vector<Condition>& conditions) {
  const auto former = resource.object["status"];
  const auto generation = resource.object.at("metadata.generation");
  std::vector<Json> list;
  for (const auto& [type, obstacle] : conditions) {
    const Json status = obstacle.empty() ? "True" : "False";
    Json since = time_text(wall_clock());
    for (const auto& old : former["conditions"].items()) {
      if (old["type"] == type && old["status"] == status) since = old["lastTransitionTime"];
    }
    list.push_back(
        shape(R"({"type": $1, "status": $2, "reason": $3, "message": $4, "lastTransitionTime": $5,
                             "observedGeneration": $6})",
              {type, status, obstacle.empty() ? "Ready" : "NotReady", shortened(obstacle), since, generation}));
  }
  const auto status = fields.with(shape(R"({"observedGeneration": $1, "conditions": $2})", {generation, list}));
  if (former.with(status) == former) return;
  world.attempt(format("status of {} {}", kind.name, resource.name), [&] {
    auto written = world.api.patch(kind, resource.name + "/status", Json::member("status", status));
    if (written) mirror.note(*written);
    return written;
  });
}

std::string obstacle_of(const Resource& set, const SetCounts& counts) {
  if (!counts.conflict.empty()) return counts.conflict;
  if (counts.undefined != 0) return format("{} nodes have yet to be defined", counts.undefined);
  if (counts.leaving != 0) return format("{} workers have yet to leave", counts.leaving);
  if (counts.outdated != 0) return format("{} workers have yet to be updated", counts.outdated);
  if (set.spec["elastic"] && counts.wanted != 0) return {};
  if (counts.gated != 0) return format("{} workers have yet to pass their checks", counts.gated);
  if (counts.ready < counts.wanted) return format("{} of {} workers are ready", counts.ready, counts.wanted);
  return counts.pods > counts.wanted ? format("{} pods have yet to go", counts.pods - counts.wanted) : "";
}

std::string shared_root_obstacle(World& world) {
  const auto name = fill_job_name(world.blueprint);
  const auto* job = world.owned.at(&kJobs).find(name);
  if (job == nullptr) return "it is filled once the login pods and workers have gone";
  for (const auto& condition : job->object.at("status.conditions").items()) {
    if (condition["type"] == "Failed") return format("the Job {} has failed; delete it to try again", name);
  }
  return job->object.at("status.succeeded").number() > 0 ? "" : format("the Job {} is filling it", name);
}

Json last_run_of(const CheckLog& log) {
  if (log.running.empty() && log.ended.empty()) return {};
  const auto& run = log.running.empty() ? log.ended.back() : log.running.back();
  return shape(
      R"({"job": $1, "nodes": $2, "outcome": $3, "time": $4})",
      {run.job, run.nodes, log.running.empty() ? outcome_name(run.outcome) : "running", time_text(run.submit_time)});
}

}  // namespace

std::string report_sets(World& world, const AllCounts* counts) {
  std::string first = counts == nullptr ? kNoController : "";
  for (const auto& set : world.blueprint.sets) {
    const auto* own = counts != nullptr ? find_in(*counts, set.name) : nullptr;
    const auto obstacle = own == nullptr
                              ? kNoController
                              : first_of({world.attempt.fault(format("set {} ", set.name)), obstacle_of(set, *own)});
    auto fields = Json::member("selector", format("{}={}", kSetLabel, set.name));
    if (own != nullptr) {
      fields = fields.with(shape(R"({"replicas": $1, "readyReplicas": $2, "updatedReplicas": $3})",
                                 {own->pods, own->ready, own->updated}));
    }
    report(world, kNodeSets, world.sets, set, fields, {{"Ready", obstacle}});
    if (first.empty() && !obstacle.empty()) first = format("{}: {}", set.name, obstacle);
  }
  if (counts == nullptr) return first;
  for (const auto& [name, own] : *counts) {
    if (first.empty() && own.leaving != 0) first = format("{}: {} workers have yet to leave", name, own.leaving);
  }
  return first_of({first, world.attempt.fault("nodes "), world.attempt.fault("hosts ")});
}

void report_checks(World& world, const Standing& standing) {
  const auto& views = world.census.checks();
  for (const auto& check : world.blueprint.checks) {
    const auto view = std::ranges::find(views, check.name, [](const CheckView& one) { return one.check.name(); });
    const bool is_known = world.knows_nodes && view != views.end();
    const auto obstacle =
        first_of({world.blueprint.is_external() ? "an external controller has its own health.conf" : "",
                  standing.configuration.value_or(""), is_known ? "" : "the controller has yet to report it",
                  is_known && view->distrusted ? "it fails on too many nodes to be believed" : ""});
    const auto fields = !is_known
                            ? shape("{}")
                            : shape(R"({"nodes": $1, "passing": $2, "failing": $3, "erring": $4, "lastRun": $5})",
                                    {view->nodes, view->passing, view->failing, view->erring, last_run_of(view->log)});
    report(world, kChecks, world.checks, check, fields, {{"Ready", obstacle}});
  }
}

void report_cluster(World& world, const Standing& standing) {
  const auto& blueprint = world.blueprint;
  std::vector<Condition> conditions{
      {"Configured", first_of({world.attempt.fault("cluster "), standing.configuration.value_or("")})},
      {"ControllerReady", world.knows_nodes ? "" : kNoController}};
  if (blueprint.spec()["sharedRoot"]) conditions.push_back({"SharedRootReady", shared_root_obstacle(world)});
  if (standing.logins)
    conditions.push_back({"LoginsReady", first_of({world.attempt.fault("logins "), *standing.logins})});
  if (standing.workers) conditions.push_back({"WorkersReady", *standing.workers});
  std::string obstacle;
  for (const auto& condition : conditions) obstacle = first_of({obstacle, condition.obstacle});
  conditions.push_back({"Ready", obstacle});
  const auto* phase = blueprint.is_stopped() ? "Maintenance"
                      : obstacle.empty()     ? "Ready"
                      : world.knows_nodes    ? "Changing"
                                             : "Starting";
  report(world, kClusters, world.clusters, blueprint.cluster, Json::member("phase", phase), conditions);
}

}  // namespace sluice::kube
