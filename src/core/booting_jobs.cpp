// Jobs that wait for their nodes to reboot, and what helpers say of a node's features.
#include <algorithm>
#include <utility>

#include "core/gates.h"
#include "core/healing.h"
#include "core/reboot.h"
#include "model/changeable_features.h"

namespace sluice::core {
namespace {

bool has_active(const Node& node, const FeatureSet& wanted) {
  return has_all(node.record.booted_features.value_or(FeatureSet()), wanted);
}

// The changeable ones of the first set that all its nodes have active, or else could have.
FeatureSet features_for(const State& state, const JobRecord& job) {
  const auto& config = *state.config;
  const auto& settings = health_of(config).features;
  const auto constraint = parse_constraint(job.spec->resources.constraint).value_or(Constraint{});
  auto sets = feature_sets(settings, constraint).value_or(std::vector<FeatureSet>());
  for (const bool active : {true, false}) {
    for (auto& set : sets) {
      const auto has_it = [&](const NodeShare& share) {
        const auto& node = config.nodes[find_node(config, share.node).value_or(0)];
        return has_all(active ? active_features(node) : node.features, set);
      };
      if (!std::ranges::all_of(job.allocation.shares, has_it)) continue;
      std::erase_if(set, [&](const auto& feature) { return !is_changeable(settings, feature); });
      return set;
    }
  }
  return {};
}

void stop_waiting(State& state, Node& node, Job* job) {
  node.care->booting_job.reset();
  if (node.care->reboot && node.care->reboot->for_job && node.record.reboot == RebootStage::Requested)
    drop_reboot(state, node);
  save_care(state, node);
  const auto still_boots = [&](const NodeShare& share) {
    const Node* other = state.find_node(share.node);
    return other != nullptr && other->care && other->care->booting_job;
  };
  if (job != nullptr && std::ranges::none_of((*job)->allocation.shares, still_boots))
    open_gate(state, *job, Gate::Reboot);
}

}  // namespace

bool reboot_for_job(State& state, const JobRecord& job) {
  const auto& settings = health_of(*state.config);
  const bool must_reboot = job.spec->reboot && !settings.reboot_program.empty();
  if (!must_reboot && (settings.features.helpers.empty() || job.spec->resources.constraint.empty())) return false;
  const auto features = features_for(state, job);
  bool waits = false;
  for (const auto& share : job.allocation.shares) {
    Node& node = *state.find_node(share.node);
    const bool is_on = node.record.power.stage == PowerStage::On;
    if (is_on ? !must_reboot && has_active(node, features) : features.empty()) continue;
    care_of(node).booting_job = BootingJob{attempt_of(job), features, must_reboot && is_on};
    save_care(state, node);
    waits = true;
  }
  return waits;
}

void review_booting_job(State& state, Node& node) {
  auto& care = *node.care;
  if (!care.booting_job) return;
  const BootingJob waiting = *care.booting_job;
  Job* job = state.jobs.find(waiting.attempt);
  if (job == nullptr || !is_closed(**job, Gate::Reboot) || !node.jobs.contains(waiting.attempt.job)) {
    return stop_waiting(state, node, job);
  }
  if (!is_up(node) || !care.awaited.empty()) return;
  const bool has_features = has_active(node, waiting.features);
  if (!waiting.has_rebooted && (waiting.must_reboot || !has_features)) {
    if (care.reboot && care.reboot->for_job) return;
    auto reboot = care.reboot.value_or(Reboot{.user = "root"});
    reboot.for_job = true;
    reboot.features = waiting.features;
    return request_reboot(state, node, std::move(reboot));
  }
  if (!has_features) {
    put_hold(state, node,
             {"features", "features", format("the features {} are not active after a reboot", join(waiting.features))});
  }
  const auto fault = std::ranges::find_if(
      care.holds, [](const NodeHold& hold) { return hold.owner != kAdminOwner && hold.owner != kRebootOwner; });
  if (fault == care.holds.end()) return stop_waiting(state, node, job);
  fail_launch(state, *job, {format("node {}: {}", node.record.name, fault->reason), JobState::BootFail});
  stop_waiting(state, node, nullptr);
}

std::vector<CheckCommand> feature_queries(const State& state, const Node& node) {
  const auto& settings = health_of(*state.config).features;
  std::vector<CheckCommand> queries;
  for (const auto& helper : settings.helpers) {
    if (!helper.serves(node.record.name) || std::ranges::count(queries, helper.program, &CheckCommand::program) != 0)
      continue;
    queries.push_back({.name = std::string(kHelperPrefix) + helper.program,
                       .program = helper.program,
                       .timeout = settings.exec_time});
  }
  return queries;
}

void take_features(State& state, Node& node, const CheckResult& result) {
  const auto program = result.name.substr(kHelperPrefix.size());
  const auto& waiting = node.care->booting_job;
  const bool passed = result.outcome == CheckOutcome::Passed;
  const auto before = node.record.booted_features.value_or(FeatureSet());
  // A helper that says nothing is taken to have done as it was told.
  const auto& said = !result.lines.empty() || !passed   ? result.lines
                     : waiting && waiting->has_rebooted ? waiting->features
                                                        : before;
  auto booted = before;
  for (const auto& helper : health_of(*state.config).features.helpers) {
    if (helper.program != program || !helper.serves(node.record.name)) continue;
    for (const auto& feature : helper.features) {
      std::erase(booted, feature);
      if (std::ranges::count(said, feature) != 0) booted.push_back(feature);
    }
  }
  if (!std::ranges::is_permutation(booted, before)) state.config_outdated = true;
  node.record.booted_features = std::move(booted);
  save_care(state, node);
  if (passed) return lift_hold(state, node, result.name);
  put_hold(state, node, {result.name, "features", format("helper {}: {}", program, one_line(result.message))});
}

Instant boot_delay_end(const ClusterConfig& config, const JobRecord& job) {
  const auto& settings = health_of(config).features;
  const Seconds delay = job.spec->delay_boot.value_or(settings.delay_boot);
  if (settings.helpers.empty() || delay == 0 || job.spec->resources.constraint.empty()) return 0;
  return std::max(job.eligible_time, job.submit_time) + std::min(delay, kForever);
}

bool may_change_features(const State& state, const JobRecord& job) {
  const auto& users = health_of(*state.config).features.allowed_users;
  return state.now >= boot_delay_end(*state.config, job) &&
         (users.empty() || std::ranges::count(users, job.owner.user) != 0 ||
          std::ranges::count(users, std::to_string(job.owner.uid)) != 0);
}

Result<> check_active_features(const State& state, const FeatureSet& available, const FeatureSet& active) {
  auto fixed = available;
  std::erase_if(fixed, [&](const auto& feature) { return is_changeable(health_of(*state.config).features, feature); });
  if (has_all(available, active) && has_all(active, fixed)) return {};
  return fail(ErrorCode::InvalidFeature, fixed.size() == available.size()
                                             ? "ActiveFeatures must equal AvailableFeatures"
                                             : "ActiveFeatures may leave out only changeable AvailableFeatures");
}

}  // namespace sluice::core
