#include "kube/operator.h"

#include <algorithm>

#include "kube/statuses.h"
#include "log/log.h"

namespace sluice::kube {
namespace {

constexpr std::string_view kControllers[] = {"checks", "cluster", "hosts", "logins", "notices", "workers"};
constexpr Milliseconds kLongestRest = 60'000;
constexpr Milliseconds kCensusRetry = 500;
// A new operator does not report the controller as lost before it has had time to dial.
constexpr Milliseconds kFirstLinkPatience = 3000;
constexpr int kCensusTries = 3;
constexpr int kWritesInRound = 50;

std::vector<Resource> resources_of(const std::string& cluster, const Mirror<Resource>& mirror) {
  std::vector<Resource> own;
  for (const auto& [name, resource] : mirror.items()) {
    if (resource.spec["cluster"] == cluster && !resource.object.at("metadata.deletionTimestamp"))
      own.push_back(resource);
  }
  return own;
}

}  // namespace

Result<Controllers> parse_controllers(std::string_view list) {
  Controllers chosen;
  Texts barred;
  for (const auto word : split(list, ", ")) {
    const auto name = word.substr(word.starts_with('-') ? 1 : 0);
    if (word != "*" && std::ranges::count(kControllers, name) == 0) {
      return fail(format("'{}' is none of the controllers {}", printable(name),
                         join(Texts(std::begin(kControllers), std::end(kControllers)), ", ")));
    }
    for (const auto known : kControllers) {
      if (word == "*" || word == known) chosen.emplace(known);
    }
    if (name != word) barred.emplace_back(name);
  }
  for (const auto& name : barred) chosen.erase(name);
  return chosen;
}

Operator::Operator(Api& api, Lease& lease, const std::string& cluster, Controllers controllers)
    : cluster_(cluster),
      controllers_(std::move(controllers)),
      world_(api, link_, cluster),
      notices_(api, lease, link_, cluster) {}

void Operator::run() {
  for (; !world_.api.has_hung_up(); world_.bell.wait_until(world_.wake_time)) {
    if (!world_.catch_up() && now_ms() < world_.wake_time) continue;
    world_.wake_time = now_ms() + kLongestRest;
    if (world_.is_filled && draw_blueprint()) run_round();
    world_.wake_at(world_.attempt.end_round(world_.wake_time));
  }
}

bool Operator::draw_blueprint() {
  const auto* cluster = world_.clusters.find(cluster_);
  if (cluster == nullptr || cluster->object.at("metadata.deletionTimestamp")) return false;
  world_.blueprint = {*cluster, resources_of(cluster_, world_.sets), resources_of(cluster_, world_.checks)};
  return true;
}

void Operator::run_round() {
  const bool has_access = access_.provide(world_, controllers_.contains("cluster"));
  world_.is_new = now_ms() < start_time_ + kFirstLinkPatience;
  take_census();
  const bool can_admit = has_access && world_.knows_nodes;
  Standing standing;
  std::optional<AllCounts> counts;
  if (controllers_.contains("workers") && can_admit) {
    world_.writes_left = kWritesInRound;
    counts = keep_workers(world_, controllers_.contains("hosts"));
    world_.writes_left = kWritesInRound;
    admissions_.admit(world_, "worker");
  }
  if (controllers_.contains("cluster")) standing.configuration = keep_cluster(has_access);
  if (controllers_.contains("logins")) {
    standing.logins = can_admit ? keep_logins(world_) : "they wait for the controller";
    world_.writes_left = kWritesInRound;
    if (can_admit) admissions_.admit(world_, "login");
  }
  if (controllers_.contains("notices")) notices_.configure(world_.blueprint.spec()["notices"]);
  if (!world_.knows_nodes && world_.is_new) return;
  if (controllers_.contains("workers")) standing.workers = report_sets(world_, counts ? &*counts : nullptr);
  if (controllers_.contains("checks")) report_checks(world_, standing);
  if (controllers_.contains("cluster")) report_cluster(world_, standing);
}

// A listing is cut off if the nodes change meanwhile.
void Operator::take_census() {
  const bool knew_nodes = std::exchange(world_.knows_nodes, false);
  for (int tries = 0; tries < kCensusTries && !world_.knows_nodes; ++tries)
    world_.knows_nodes = world_.census.refresh(world_.controller, world_.blueprint).has_value();
  world_.wake_at(world_.knows_nodes ? world_.census.next_refresh() : now_ms() + kCensusRetry);
  if (!world_.knows_nodes || (knew_nodes && world_.blueprint.controllers() < 2)) return;
  const auto controllers = world_.controller.ping().value_or(wire::Pong()).controllers;
  const auto leader = std::ranges::find_if(controllers, &wire::ControllerStatus::leads);
  if (leader != controllers.end()) leader_ = leader - controllers.begin();
}

// Returns what the configuration waits for.
std::string Operator::keep_cluster(bool has_access) {
  const auto& blueprint = world_.blueprint;
  Circumstances circumstances{.leader = std::max<std::int64_t>(std::min(leader_, blueprint.controllers() - 1), 0)};
  circumstances.has_members = std::ranges::any_of(world_.pods.items(), [](const auto& entry) {
    return entry.second.role == "worker" || entry.second.role == "login";
  });
  if (has_access && !blueprint.is_external()) circumstances.files = configuration_.prepare(world_);
  owned_.keep(world_, manifests_of(blueprint, circumstances));
  if (!has_access) return "it waits for its keys and addresses";
  if (blueprint.is_external()) return "";
  return configuration_.deliver(world_);
}

}  // namespace sluice::kube
