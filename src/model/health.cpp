#include "model/health.h"

#include <array>
#include <memory>

#include "base/hostlist.h"
#include "base/text.h"
#include "model/constraint.h"

namespace sluice {

const Check* HealthSettings::find_check(std::string_view name) const {
  const auto found = std::ranges::find(checks, name, &Check::name);
  return found == checks.end() ? nullptr : &*found;
}

const CureRule* HealthSettings::find_rule(std::string_view cause) const {
  const auto found = std::ranges::find_if(rules, [&](const CureRule& rule) { return iequals(rule.cause, cause); });
  return found == rules.end() ? nullptr : &*found;
}

const HealthSettings& health_of(const ClusterConfig& config) {
  static const HealthSettings nothing;
  return config.health ? *config.health : nothing;
}

HealthSettings& edit_health(ClusterConfig& config) {
  auto copy = std::make_shared<HealthSettings>(health_of(config));
  config.health = copy;
  return *copy;
}

std::string_view cure_name(Cure cure) {
  constexpr std::array<std::string_view, 5> kNames{"drain", "check", "reboot", "replace", "return"};
  return static_cast<std::size_t>(cure) < kNames.size() ? kNames[static_cast<std::size_t>(cure)] : "unknown";
}

std::optional<bool> is_platform(std::string_view platform, const std::vector<Gres>& gres) {
  const auto gpus = count_gres(gres, kGpu);
  if (iequals(platform, "CPU")) return gpus == 0;
  const auto lower = to_lower(platform);
  const auto [count_text, type] = split_once(lower, 'x');
  const auto count = parse_number<std::uint32_t>(count_text);
  if (!count || !type || type->empty()) return std::nullopt;
  const auto is_other = [wanted = *type](const Gres& one) {
    return one.name == kGpu && wanted != kGpu && !to_lower(one.type).contains(wanted);
  };
  return gpus == *count && std::ranges::none_of(gres, is_other);
}

std::vector<bool> nodes_of(const ClusterConfig& config, const Check& check) {
  std::vector<bool> chosen(config.nodes.size(), check.nodes.empty());
  // One by one, since it may name nodes that have yet to join.
  for (const auto& name : expand_hostlist(check.nodes).value_or(std::vector<std::string>())) {
    for (const auto node : resolve_nodes(config, name).value_or(std::vector<NodeIndex>())) chosen[node] = true;
  }
  const auto constraint = parse_constraint(check.constraint).value_or(Constraint{});
  for (NodeIndex index = 0; index < config.nodes.size(); ++index) {
    const auto& node = config.nodes[index];
    const auto fits = [&](const std::string& platform) {
      return is_platform(platform, config.gres_layouts[node.gres_layout]).value_or(false);
    };
    chosen[index] = chosen[index] && constraint.every_node.holds(node.features) &&
                    (check.platforms.empty() || std::ranges::any_of(check.platforms, fits));
  }
  return chosen;
}

}  // namespace sluice
