#include "scheduler/multifactor.h"

#include <algorithm>

#include "base/text.h"
#include "model/gres_request.h"

namespace sluice::scheduler {
namespace {

constexpr std::string_view kGres = "gres/";
constexpr std::string_view kLicense = "license/";

double fraction(double part, double whole) { return whole > 0 ? part / whole : 0; }

// `tres` is "gres/gpu" or "gres/gpu:a100".
bool is_gres(std::string_view tres, std::string_view name, std::string_view type) {
  if (!tres.starts_with(kGres)) return false;
  const auto [wanted_name, wanted_type] = split_once(tres.substr(kGres.size()), ':');
  return iequals(wanted_name, name) && (!wanted_type || iequals(*wanted_type, type));
}

double amount_on(const ClusterConfig& config, const NodeConfig& node, std::string_view tres) {
  if (tres == "cpu") return node.cpus;
  if (tres == "mem") return static_cast<double>(node.memory);
  if (tres == "node") return 1;
  double amount = 0;
  for (const auto& gres : config.gres_layouts[node.gres_layout]) {
    if (is_gres(tres, gres.name, gres.type)) amount += static_cast<double>(gres.count);
  }
  return amount;
}

double gres_asked(const Resources& asked, std::string_view tres) {
  const double nodes = requested_nodes(asked);
  const double tasks = requested_tasks(asked);
  double amount = 0;
  for (const auto& ask : parse_gres_asks(asked).value_or(std::vector<GresAsk>())) {
    if (!is_gres(tres, ask.name, ask.type)) continue;
    amount += std::max({static_cast<double>(ask.per_job), static_cast<double>(ask.per_node) * nodes,
                        static_cast<double>(ask.per_socket) * ask.sockets * nodes,
                        static_cast<double>(ask.per_task) * tasks, fraction(tasks, ask.tasks_per_unit)});
  }
  return amount;
}

// A request for all of its nodes' memory counts as the partition's average.
double memory_asked(const Resources& asked, double per_average_node) {
  if (asked.memory_per_cpu) return static_cast<double>(*asked.memory_per_cpu) * requested_cpus(asked);
  if (asked.memory_per_gpu) return static_cast<double>(*asked.memory_per_gpu) * gres_asked(asked, "gres/gpu");
  if (asked.memory_per_node == 0) return per_average_node * requested_nodes(asked);
  return static_cast<double>(asked.memory_per_node.value_or(0)) * requested_nodes(asked);
}

bool is_license(std::string_view tres, std::string_view name) {
  return tres.starts_with(kLicense) && tres.substr(kLicense.size()) == name;
}

double licenses_in(const ClusterConfig& config, std::string_view tres) {
  double amount = 0;
  for (const auto& license : config.licenses) {
    for (const auto& layer : license.layers) amount += is_license(tres, license.name) ? layer.count : 0;
  }
  return amount;
}

double licenses_of(const ClusterConfig& config, const Resources& asked, std::string_view tres) {
  const auto request = licenses_asked(asked, config.licenses).value_or(LicenseRequest());
  double amount = 0;
  for (const auto& item : request.items) amount += is_license(tres, item.name) ? item.count : 0;
  return amount;
}

double amount_asked(const ClusterConfig& config, const Choice& choice, std::string_view tres, double total) {
  const auto& asked = choice.resources;
  if (tres == "cpu") return requested_cpus(asked);
  if (tres == "mem") return memory_asked(asked, fraction(total, static_cast<double>(choice.partition->nodes.size())));
  if (tres == "node") return requested_nodes(asked);
  return tres.starts_with(kLicense) ? licenses_of(config, asked, tres) : gres_asked(asked, tres);
}

}  // namespace

Multifactor::Multifactor(const ClusterConfig& config) : config_(config) {
  for (const auto& node : config.nodes) cpus_ += node.cpus;
  for (const auto& partition : config.partitions) {
    top_partition_factor_ = std::max<double>(top_partition_factor_, partition.priority_job_factor);
    auto& totals = tres_totals_.emplace_back();
    for (const auto& [name, weight] : config.priority.tres_weights) {
      auto& total = totals.emplace_back(licenses_in(config, name));
      for (const auto node : partition.nodes) total += amount_on(config, config.nodes[node], name);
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
  for (std::size_t index = 0; index < totals.size(); ++index) {
    const auto& [name, weight] = settings.tres_weights[index];
    const auto factor =
        fraction(amount_asked(config_, choice, name, totals[index]), settings.raw_tres_factors ? 1 : totals[index]);
    if (factor != 0) factors.tres.push_back({name, term(factor, weight)});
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
