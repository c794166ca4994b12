#include "scheduler/multifactor.h"

#include <algorithm>

#include "model/job_tres.h"

namespace sluice::scheduler {
namespace {

double fraction(double part, double whole) { return whole > 0 ? part / whole : 0; }

double licenses_in(const ClusterConfig& config, const Tres& tres) {
  const auto* license = tres.type == TresType::License ? find_license(config.licenses, tres.name) : nullptr;
  if (license == nullptr) return 0;
  double amount = 0;
  for (const auto& layer : license->layers) amount += layer.count;
  return amount;
}

// A request for all of its nodes' memory counts as the partition's average.
double amount_asked(const Choice& choice, const TresList& asked, const Tres& tres, double total) {
  if (tres.type != TresType::Memory || choice.resources.memory_per_node != 0)
    return static_cast<double>(amount_in(asked, tres));
  return fraction(total, static_cast<double>(choice.partition->nodes.size())) * requested_nodes(choice.resources);
}

}  // namespace

Multifactor::Multifactor(const ClusterConfig& config) : config_(config) {
  for (const auto& node : config.nodes) cpus_ += node.cpus;
  for (const auto& partition : config.partitions) {
    top_partition_factor_ = std::max<double>(top_partition_factor_, partition.priority_job_factor);
    auto& totals = tres_totals_.emplace_back();
    if (config.priority.tres_weights.empty()) continue;
    const auto all = tres_of(config, partition.nodes);
    for (const auto& [tres, weight] : config.priority.tres_weights) {
      totals.push_back(licenses_in(config, tres) + static_cast<double>(amount_in(all, tres)));
    }
  }
}

bool Multifactor::weighs_requests() const {
  const auto& settings = config_.priority;
  return settings.size_weight != 0 || settings.partition_weight != 0 || !settings.tres_weights.empty();
}

double Multifactor::size_factor(const Choice& choice) const {
  const auto& settings = config_.priority;
  const auto cpus = fraction(requested_cpus(choice.resources), cpus_);
  const auto nodes = fraction(requested_nodes(choice.resources), static_cast<double>(config_.nodes.size()));
  const auto minutes = std::max(static_cast<double>(choice.time_limit) / 60, 1.0);
  const auto size = std::min(settings.size_relative_to_time ? cpus / minutes : (cpus + nodes) / 2, 1.0);
  return settings.favor_small ? 1 - size : size;
}

PriorityFactors Multifactor::request_terms(const Choice& choice) const {
  const auto& settings = config_.priority;
  const auto term = [](double factor, double weight) {
    return PriorityTerm{weight != 0 ? factor : 0, factor * weight};
  };
  PriorityFactors factors;
  factors.size = term(size_factor(choice), settings.size_weight);
  factors.of_partition =
      term(fraction(choice.partition->priority_job_factor, settings.raw_partition_factor ? 1 : top_partition_factor_),
           settings.partition_weight);
  const auto& totals = tres_totals_[choice.partition - config_.partitions.data()];
  const auto asked = totals.empty() ? TresList() : tres_of(config_, choice.resources);
  for (std::size_t index = 0; index < totals.size(); ++index) {
    const auto& [tres, weight] = settings.tres_weights[index];
    const auto factor =
        fraction(amount_asked(choice, asked, tres, totals[index]), settings.raw_tres_factors ? 1 : totals[index]);
    if (factor != 0) factors.tres.push_back({to_string(tres), term(factor, weight)});
  }
  return factors;
}

PriorityTerm Multifactor::age_term(Seconds age) const {
  const auto& settings = config_.priority;
  if (settings.age_weight == 0) return {};
  if (age >= settings.max_age) return {1, static_cast<double>(settings.age_weight)};
  const auto per_max_age = [&](double amount) { return amount / static_cast<double>(settings.max_age); };
  return {per_max_age(static_cast<double>(age)), per_max_age(static_cast<double>(age) * settings.age_weight)};
}

double weighted_sum(const PriorityFactors& factors) {
  auto sum = factors.age.points + factors.association.points + factors.fair_share.points + factors.size.points +
             factors.of_partition.points + factors.qos.points;
  for (const auto& tres : factors.tres) sum += tres.term.points;
  return sum;
}

}  // namespace sluice::scheduler
