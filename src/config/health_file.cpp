#include "config/health_file.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/file.h"
#include "config/siblings.h"
#include "model/constraint.h"
#include "model/cron_schedule.h"

namespace sluice::config {
namespace {

constexpr std::string_view kFile = "health.conf";
constexpr std::size_t kMaxChecks = 64;
constexpr std::size_t kMaxScriptBytes = 64 << 10;
constexpr Seconds kActiveTimeout = 1800;

struct Globals : HealthSettings {
  std::string max_healing_text;
  std::string max_failing_text;
};

constexpr auto kGlobalKeys = std::to_array<Key<Globals>>({
    {"ExemptNodes", kHosts, "", does(""), set<&Globals::exempt_nodes>},
    {"MaxFailing", kText, "", does(""), set<&Globals::max_failing_text>},
    {"MaxHealing", kText, "", does(""), set<&Globals::max_healing_text>},
    {"ReplaceProgram", kProgram, "", does(""), set<&Globals::replace_program>},
    {"ReplaceTimeout", number(1, kUnlimited, "sec"), "", does(""), set<&Globals::replace_timeout>},
});

constexpr std::string_view kPassiveKeys = "Failures|Interval|NodeState|Skip|Stagger";
constexpr std::string_view kActiveKeys =
    "After|Gate|KeepFailed|KeepPassed|MaxJobs|NodesPerJob|Once|Output|Partition|Schedule";

std::vector<Entry> defaults_in(std::string_view script, Place place) {
  constexpr std::string_view kLead = "\n# health.conf: ";
  std::vector<Entry> entries;
  const auto line = split_once(script.substr(script.find(kLead) + kLead.size()), '\n').before;
  for (const auto word : split(line, " ")) {
    const auto [key, value] = split_once(word, '=');
    entries.push_back({std::string(key), std::string(value.value_or("")), place});
  }
  return entries;
}

class HealthFile {
 public:
  HealthFile(std::string_view folder, const ClusterConfig& config, Reader& reader, Report& report)
      : folder_(folder), config_(config), reader_(reader), report_(report), settings_{health_of(config)} {}

  void add(Statement line) {
    place_ = line.front().place;
    if (iequals(line.front().key, "CheckName")) return add_check(line);
    if (iequals(line.front().key, "Cause")) return add_rule(line);
    apply_entries<Globals>(kGlobalKeys, "health.conf, on a line that starts with neither CheckName nor Cause", line,
                           settings_, report_);
    if (const auto most = read_quantity("MaxHealing", settings_.max_healing_text)) settings_.max_healing = *most;
    if (const auto most = read_quantity("MaxFailing", settings_.max_failing_text)) settings_.max_failing = *most;
  }

  HealthSettings finish() {
    order_checks();
    add_program();
    for (const auto& rule : settings_.rules) {
      place_ = places_.at("cause " + rule.cause);
      if (std::ranges::count(rule.cures, Cure::Reboot) != 0 && settings_.reboot_program.empty()) {
        complain("Cure=reboot needs RebootProgram in slurm.conf");
      }
    }
    return settings_;
  }

 private:
  void complain(std::string_view message) { report_.error(place_, message); }

  std::optional<NodeQuantity> read_quantity(std::string_view key, std::string& given) {
    const auto text = std::exchange(given, {});
    const bool is_percentage = text.ends_with('%');
    const auto count =
        parse_number<std::uint32_t>(std::string_view(text).substr(0, text.size() - (is_percentage ? 1 : 0)));
    if (count && (!is_percentage || *count <= 100)) return NodeQuantity{*count, is_percentage};
    if (!text.empty()) complain(format("{}={}: expected a number of nodes, such as 4 or 10%", key, excerpt(text)));
    return std::nullopt;
  }

  void add_check(Statement line) {
    const auto& name = line.front().value;
    const auto all_shipped = shipped_checks();
    const auto shipped = std::ranges::find(all_shipped, to_lower(name), &ShippedCheck::name);
    CheckLine check;
    check.command.timeout = 0;
    if (shipped != all_shipped.end()) {
      check.command.script = shipped->script;
      apply_entries(check_keys(), "a check", defaults_in(shipped->script, place_), check, report_);
    } else if (const auto* type = find_entry(line, "Type"); type == nullptr || !iequals(type->value, "active")) {
      check.when.periodic = true;
    }
    apply_entries(check_keys(), "a check", line, check, report_);
    if (!is_valid_name(name)) return;
    check.command.name = to_lower(name);
    for (auto& earlier : check.after) earlier = to_lower(earlier);
    if (!check.command.program.empty()) check.command.script.clear();
    if (!check.script_path.empty() && !read_script(check)) return;
    if (check.command.timeout == 0) {
      check.command.timeout = check.kind == CheckKind::Active ? kActiveTimeout : CheckCommand{}.timeout;
    }
    if (check.cause.empty()) check.cause = check.name();
    check.max_failing = read_quantity("MaxFailing", check.max_failing_text);
    judge(check, line);
    if (settings_.checks.size() == kMaxChecks) return complain(format("there may be at most {} checks", kMaxChecks));
    if (!places_.emplace(check.name(), place_).second) return complain(format("check {} is defined twice", name));
    settings_.checks.push_back(check);
  }

  bool read_script(CheckLine& check) {
    auto text = reader_.fetch(resolve_path(folder_, check.script_path));
    if (text && (text->empty() || text->size() > kMaxScriptBytes))
      text = fail(format("expected a text of at most {} bytes", kMaxScriptBytes));
    if (text && text->contains("\r\n")) text = fail("it has Windows line ends, which bash cannot read");
    if (!check.command.program.empty()) text = fail("a check has a Program or a Script, not both");
    if (text) check.command.script = *text;
    if (!text) complain(format("Script={}: {}", excerpt(check.script_path), describe(text.error())));
    return text.has_value();
  }

  void judge(const Check& check, Statement line) {
    const bool active = check.kind == CheckKind::Active;
    const auto& command = check.command;
    if (command.script.empty() && !command.program.starts_with('/')) {
      complain(format("no check called {} is shipped, so it needs Program with a full path", check.name()));
    }
    for (const auto& entry : line) {
      if (!has_name(active ? kPassiveKeys : kActiveKeys, entry.key)) continue;
      complain(format("{} is only for {} checks", entry.key, active ? "passive" : "active"));
    }
    for (const auto& variable : command.variables) {
      if (!variable.contains('=')) complain(format("Environment: expected NAME=value, not {}", excerpt(variable)));
    }
    for (const auto& platform : check.platforms) {
      if (is_platform(platform, {}).has_value()) continue;
      complain(format("Platforms: expected 8xH100, 4xGPU or CPU, not {}", excerpt(platform)));
    }
    const auto constraint = parse_constraint(check.constraint);
    if (!constraint || !constraint->one_of.empty() || !constraint->quotas.empty()) {
      complain("Constraint: expected features joined by & and |");
    }
    const auto& when = check.when;
    if (!active && when.join) complain("When=join is only for active checks");
    if (active && (when.before_job || when.after_job || when.periodic || when.start)) {
      complain("an active check runs on join, on boot or by its Schedule");
    }
    if (active) judge_active(check);
  }

  void judge_active(const Check& check) {
    if (const auto times = CronSchedule::parse(check.schedule); !check.schedule.empty() && !times) {
      complain(format("Schedule: {}", describe(times.error())));
    }
    if (!check.partition.empty() && find_partition(config_, check.partition) == nullptr) {
      complain(format("there is no partition {}", check.partition));
    }
    if (!check.output.empty() && !check.output.starts_with('/')) complain("Output needs a full path");
    if (check.once && check.when.boot) complain("Once does not go with When=boot");
    if (check.gates && (check.once || check.reaction != Reaction::Drain || !(check.when.join || check.when.boot))) {
      complain("Gate needs a check of each node that drains, with When=join or When=boot");
    }
  }

  void add_rule(Statement line) {
    CureRule rule;
    apply_entries(cure_keys(), "a cause", line, rule, report_);
    const auto* cures = find_entry(line, "Cure");
    if (cures == nullptr || rule.cures.empty() || rule.cures.size() != split(cures->value).size()) {
      return complain("Cure: expected a list of drain, check, reboot, replace and return");
    }
    if (iequals(rule.cause, "admin") || iequals(rule.cause, "gate") || iequals(rule.cause, "reboot")) {
      return complain(format("a hold with the cause {} is no fault, so it has no cure", rule.cause));
    }
    if (settings_.find_rule(rule.cause) != nullptr) return complain(format("cause {} is named twice", rule.cause));
    places_.emplace("cause " + rule.cause, place_);
    settings_.rules.push_back(std::move(rule));
  }

  void order_checks() {
    auto left = std::exchange(settings_.checks, {});
    const auto is_placed = [&](const std::string& name) {
      const auto* earlier = settings_.find_check(name);
      return earlier != nullptr && earlier->kind == CheckKind::Active;
    };
    while (!left.empty()) {
      const auto next =
          std::ranges::find_if(left, [&](const Check& one) { return std::ranges::all_of(one.after, is_placed); });
      if (next == left.end()) {
        place_ = places_.at(left.front().name());
        return complain("After must name other active checks, and not in a circle");
      }
      settings_.checks.push_back(std::move(*next));
      left.erase(next);
    }
  }

  void add_program() {
    Check check = std::exchange(settings_.program, {});
    if (check.command.program.empty()) return;
    if (check.when.periodic && check.interval == 0) {
      return report_.warning({}, "HealthCheckProgram never runs, since HealthCheckInterval is 0");
    }
    check.command.name = kHealthCheckProgram;
    check.interval = std::max<Seconds>(check.interval, 1);
    check.reaction = Reaction::None;
    settings_.checks.push_back(std::move(check));
  }

  std::string_view folder_;
  const ClusterConfig& config_;
  Reader& reader_;
  Report& report_;
  Globals settings_;
  Place place_;
  std::map<std::string, Place> places_;
};

}  // namespace

void read_health_file(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report) {
  HealthFile file(folder, config, reader, report);
  if (const auto path = find_sibling(folder, kFile, report))
    reader.read(*path, [&](Statement line) { file.add(line); });
  edit_health(config) = file.finish();
}

}  // namespace sluice::config
