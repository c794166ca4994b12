// Compares all that bears the cluster's labels with the launches, one thing at a time. That a listing lacks something
// means nothing: a VM is lost only if the cloud says so of that VM.
#include <algorithm>

#include "core/cloud_state.h"
#include "core/nodes.h"

namespace sluice::core {
namespace {

constexpr Seconds kLeastSurveyGap = 5;

void follow_vm(State& state, Node& node, const Sighting& seen) {
  auto& cloud = *state.cloud;
  auto& power = node.record.power;
  if (!power.is_made || power.stage == PowerStage::Stopping) return;
  if (seen.is_lost) return lose_vm(state, node, format("is {}", seen.status));
  if (!seen.place.empty() && std::exchange(power.place, seen.place) != seen.place) {
    wake_cloud(cloud, cloud.topology_time = std::min(cloud.topology_time, state.now + 1));
    state.batch.nodes.push_back(node.record);
  }
  if (seen.maintenance.empty() || power.stage != PowerStage::On || power.wants_down == PowerDown::Asap) return;
  state.note("node {} is replaced once it is idle: its host is to be maintained at {}", node.record.name,
             seen.maintenance);
  power.wants_down = PowerDown::Asap;
  // A reserved host would be the next VM's too.
  const auto& set = *terms_of(state, node).pool->set;
  if (!set.reservation.empty() || !set.future_reservation.empty()) power.parting = Parting::Maintenance;
  save_node(state, node);
}

void take_sighting(State& state, const Sighting& seen) {
  auto& cloud = *state.cloud;
  const auto& vm = seen.vm;
  if (const auto launch = cloud.launches.find(vm.launch); launch != cloud.launches.end()) {
    const auto& record = launch->second.record;
    if (!record.resolved) return;
    Node* node = state.find_node(vm.name);
    if (node != nullptr && node->record.power.launch == vm.launch && find_made(record, vm.name) != nullptr)
      return follow_vm(state, *node, seen);
  }
  if (seen.status == kGoneStatus) return;
  cloud.strays.push_back({vm.is_slice ? "slice" : "vm", vm.name, vm.zone, "", "stray"});
  remove_vm(state, vm, Parting::Plain);
}

}  // namespace

void survey_soon(State& state) {
  auto& cloud = *state.cloud;
  cloud.survey_time = std::min(cloud.survey_time, std::max(state.now, cloud.last_survey + kLeastSurveyGap));
  wake_cloud(cloud, cloud.survey_time);
}

void survey_if_due(State& state) {
  auto& cloud = *state.cloud;
  if (cloud.surveys_begun != cloud.surveys_done) return;
  if (cloud.survey_time > state.now) return wake_cloud(cloud, cloud.survey_time);
  ++cloud.surveys_begun;
  cloud.last_survey = state.now;
  cloud.survey_time = state.now + cloud.settings->sync_interval;
  auto survey = cloud.scope;
  for (const auto& [name, pool] : cloud.pools) {
    for (std::size_t position = 0; position < pool.nodes.size(); position += pool.set->slice_hosts) {
      const Node& node = state.nodes[pool.nodes[position]];
      if (node.record.power.is_made && node.record.power.stage != PowerStage::Stopping)
        survey.expected.push_back(address_of(launch_of(state, node)->record, node));
    }
  }
  call_cloud(state, std::move(survey));
}

void take_survey(State& state, SurveyResult result) {
  auto& cloud = *state.cloud;
  if (std::exchange(cloud.survey_failure, result.failure) != result.failure && !result.failure.empty())
    state.note("the project's VMs cannot all be listed: {}", result.failure);
  cloud.strays.clear();
  for (auto& companion : result.companions) {
    if (cloud.launches.contains(companion.launch)) continue;
    cloud.strays.push_back(resource_of(companion, "stray"));
    call_cloud(state, RemoveCompanion{std::move(companion)});
  }
  cloud.sightings = std::move(result.vms);
  cloud.is_digesting = true;
}

bool digest_survey(State& state) {
  auto& cloud = *state.cloud;
  if (!cloud.is_digesting) return false;
  if (cloud.sightings.empty()) {
    cloud.sightings = {};
    cloud.is_digesting = false;
    cloud.surveys_done = cloud.surveys_begun;
    wake_cloud(cloud, cloud.survey_time);
  } else {
    take_sighting(state, cloud.sightings.back());
    cloud.sightings.pop_back();
  }
  return true;
}

wire::OwnedResource resource_of(const CompanionAddress& companion, std::string state) {
  return {companion.kind == Companion::PlacementPolicy ? "policy" : "group", companion_name(companion.launch),
          companion.location, "", std::move(state)};
}

}  // namespace sluice::core
