#include "api/job_description.h"

#include <algorithm>
#include <array>

#include "api/body.h"
#include "base/text.h"

namespace sluice::api {
namespace {

namespace json = boost::json;
using namespace render;
using Form = RestField::Form;

// What a member makes of its value: flags of job options, each with its argument.
using Options = Result<std::vector<std::pair<std::string_view, std::string>>>;
struct Given {
  const json::object& all;
  const std::string& text;
  std::string other(std::string_view name) const { return member_text(all, name); }
  std::int64_t count(std::string_view name) const { return parse_number<std::int64_t>(other(name)).value_or(0); }
};

// A member that has no row in the table of job options, since it is not one option by itself.
struct Compound {
  RestField field;
  std::string_view description;
  Options (*translate)(const Given&) = nullptr;  // Null if another member, or the route, reads it.
};

Options one(std::string_view flag, std::string argument) { return {{{flag, std::move(argument)}}}; }
Options lacking(const Given& /*given*/) { return fail(ErrorCode::NotSupported); }

Options node_range(const Given& given) {
  const auto least = given.other("minimum_nodes");
  const auto most = given.other("maximum_nodes");
  if (const auto range = given.other("nodes"); !range.empty()) {
    const auto ends = split(range, "-");
    if (std::ranges::count(ends, given.text) == 0) return fail("it disagrees with nodes");
    return {};
  }
  return one("nodes", most.empty() || most == "0" ? least : format("{}-{}", least.empty() ? "1" : least, most));
}

Options total_cpus(const Given& given) {
  const auto cpus = given.count("minimum_cpus");
  const auto tasks = given.count("tasks");
  if (tasks > 0 && cpus / std::max<std::int64_t>(given.count("cpus_per_task"), 1) < tasks) return {};
  // The tasks stay as they are, so each gets its share of the CPUs.
  if (tasks > 0) return one("cpus-per-task", std::to_string((cpus - 1) / tasks + 1));
  return one("NumCPUs", given.text);
}

Options most_cpus(const Given& given) {
  const auto most = given.count("maximum_cpus");
  const auto for_each_task = most / std::max<std::int64_t>(given.count("cpus_per_task"), 1);
  if (given.count("minimum_cpus") > most || given.count("tasks") > for_each_task) return fail("the job asks for more");
  return {};
}

// "gres/gpu:a100:2" and "gres/gpu=2", without the name.
Options of_gpus(std::string_view flag, const Given& given) {
  std::vector<std::string> counts;
  for (auto entry : split(given.text, ",;")) {
    if (entry.starts_with("gres/") || entry.starts_with("gres:")) entry.remove_prefix(5);
    if (entry != "gpu" && !entry.starts_with("gpu:") && !entry.starts_with("gpu="))
      return fail("it takes only gres/gpu");
    std::ranges::replace(counts.emplace_back(entry == "gpu" ? "1" : entry.substr(4)), '=', ':');
  }
  return one(flag, join(counts));
}

Options sharing(const Given& given) {
  const auto word = to_lower(given.text);
  if (word == "false") return one("oversubscribe", "yes");
  return one("exclusive", word == "none" || word == "true" ? "exclusive" : word);
}

Options warning_signal(const Given& given) {
  std::string scope;
  const auto flags = to_upper(given.other("kill_warning_flags"));
  for (const auto flag : split(flags)) {
    if (flag != "BATCH_JOB" && flag != "RESERVATION_JOB") return fail(format("the flag {} is not supported", flag));
    scope += flag.front();
  }
  const auto delay = given.other("kill_warning_delay");
  return one("signal", format("{}{}{}@{}", scope, scope.empty() ? "" : ":", given.text, delay.empty() ? "60" : delay));
}

Options distribution(const Given& given) {
  const auto size = given.other("distribution_plane_size");
  return one("distribution", size.empty() || size == "0" ? to_lower(given.text) : "plane=" + size);
}

Options memory_binding(const Given& given) {
  const auto list = given.other("memory_binding");
  auto words = split_copy(to_lower(given.text));
  for (auto& word : words) {
    if (word == "map" || word == "mask") word += "_mem:" + list;
  }
  return one("mem-bind", join(words));
}

Options flags(const Given& given) {
  constexpr std::array<std::string_view, 3> kFlags[] = {
      {"KILL_INVALID_DEPENDENCY", "kill-on-invalid-dep", "yes"},
      {"NO_KILL_INVALID_DEPENDENCY", "kill-on-invalid-dep", "no"},
      {"GRES_BINDING_ENFORCED", "gres-flags", "enforce-binding"},
      {"GRES_BINDING_DISABLED", "gres-flags", "disable-binding"},
      {"GRES_ONE_TASK_PER_SHARING", "gres-flags", "one-task-per-sharing"},
      {"GRES_MULTIPLE_TASKS_PER_SHARING", "gres-flags", "multiple-tasks-per-sharing"},
      {"SPREAD_JOB", "spread-job", "yes"},
      {"PREFER_MINIMUM_NODE_COUNT", "use-min-nodes", "yes"},
      {"SPREAD_SEGMENTS", "spread-segments", "yes"},
      {"CONSOLIDATE_SEGMENTS", "consolidate-segments", "yes"},
      {"STEPMGR_ENABLED", "stepmgr", "yes"},
      {"EXPEDITED_REQUEUE", "requeue", "expedite"},
      {"TEST_NOW_ONLY", "test-only", "yes"},
  };
  Options options;
  for (const auto flag : split(given.text)) {
    const auto* known = std::ranges::find_if(kFlags, [&](const auto& row) { return iequals(row[0], flag); });
    if (known != std::end(kFlags)) {
      options->emplace_back((*known)[1], (*known)[2]);
    } else if (!istarts_with(flag, "EXACT_") && !istarts_with(flag, "USING_DEFAULT_")) {  // These only describe.
      return fail(format("the flag {} is not supported", printable(flag)));
    }
  }
  return options;
}

using enum Form;
using G = const Given&;
constexpr std::string_view kLacking = "Not supported";

constexpr Compound kCompounds[] = {
    {{"script"}, "The batch script. Its #SBATCH lines are not read"},
    {{"argv", Words}, "A word that stands for the script, and then its arguments"},
    {{"immediate", Boolean}, "Fail unless it starts at once"},
    {{"end_time", Moment}, "In an update, when it must end"},
    {{"site_factor", Integer}, "In an update, what an administrator adds to its priority"},
    {{"minimum_nodes", Integer}, "Least number of nodes", node_range},
    {{"maximum_nodes", Integer}, "Most nodes", node_range},
    {{"minimum_cpus", Integer}, "Least CPUs in all", total_cpus},
    {{"maximum_cpus", Integer}, "Refuse it if it asks for more CPUs than this", most_cpus},
    {{"tres_per_job"}, "GPUs in all, as gres/gpu:2", [](G g) { return of_gpus("gpus", g); }},
    {{"tres_per_socket"}, "GPUs on each socket", [](G g) { return of_gpus("gpus-per-socket", g); }},
    {{"cpus_per_tres"}, "CPUs for each GPU, as gres/gpu:4", [](G g) { return of_gpus("cpus-per-gpu", g); }},
    {{"memory_per_tres"}, "Megabytes for each GPU", [](G g) { return of_gpus("mem-per-gpu", g); }},
    {{"shared", Words}, "Who may share its nodes: none, oversubscribe, user, mcs or topo", sharing},
    {{"exclusive", Words}, "The older form of shared: true, false, user, mcs or topo", sharing},
    {{"kill_on_node_fail", Boolean},
     "End it if one of its nodes fails",
     [](G g) { return one("no-kill", g.text == "yes" ? "no" : "yes"); }},
    {{"kill_warning_signal"}, "A signal to send before the time limit", warning_signal},
    {{"kill_warning_delay", Form::Number}, "How many seconds before"},
    {{"kill_warning_flags", Words}, "BATCH_JOB signals only the script"},
    {{"distribution"}, "How tasks are laid out: block, cyclic, arbitrary or plane", distribution},
    {{"distribution_plane_size", Form::Number}, "The size of a plane", distribution},
    {{"memory_binding_type", Words}, "NONE, LOCAL, RANK, MAP or MASK; also PREFER and VERBOSE", memory_binding},
    {{"memory_binding"}, "The list for MAP or MASK"},
    {{"flags", Words}, "Such as KILL_INVALID_DEPENDENCY, SPREAD_JOB or GRES_BINDING_ENFORCED", flags},
    {{"allocation_node_list"}, "No effect: the job counts as submitted from the controller's host"},
    {{"allocation_node_port", Integer}, "No effect"},
    {{"hetjob_group", Integer}, "No effect: a component's place in the list counts"},
    {{"power_flags", Words}, "No effect, as in Slurm"},
    {{"cpu_binding"}, kLacking, lacking},
    {{"cpu_binding_flags", Words}, kLacking, lacking},
    {{"job_id", Integer}, "No effect in an update; a new job cannot choose its id"},
    {{"memory_update_delay", Integer}, kLacking, lacking},
    {{"memory_update_margin", Integer}, kLacking, lacking},
    {{"minimum_boards_per_node", Integer}, kLacking, lacking},
    {{"minimum_sockets_per_board", Integer}, kLacking, lacking},
    {{"tasks_per_board", Integer}, kLacking, lacking},
    {{"spank_environment", Words}, kLacking, lacking},
    {{"x11_magic_cookie"}, kLacking, lacking},
    {{"x11_target_host"}, kLacking, lacking},
    {{"x11_target_port", Integer}, kLacking, lacking},
};

Shape shape_of(Form form) {
  switch (form) {
    case Integer: return types::integer();
    case Boolean: return types::boolean();
    case Form::Number:
    case Moment: return types::number64();
    case Words: return list_of(types::text());
    case Text: break;
  }
  return types::text();
}

Object<> describe_job(std::string_view name, Presence environment) {
  Object<> schema{
      name,
      {{"environment", "Its variables, as NAME=value", list_of(types::text()), environment},
       {"rlimits",
        "Soft limits for the script, by name: cpu, fsize, data, stack, core, rss, nproc, nofile, memlock, as",
        types::any()}}};
  for (const auto& option : job_options()) {
    if (option.rest.name.empty()) continue;
    const bool is_time = option.rest.name.starts_with("time_");
    const auto about = is_time                      ? "A time limit, in minutes"
                       : option.syntax.help.empty() ? kLacking
                                                    : option.syntax.help;
    schema.add({option.rest.name, about, shape_of(option.rest.form)});
  }
  for (const auto& member : kCompounds)
    schema.add({member.field.name, member.description, shape_of(member.field.form)});
  return schema;
}

// By its flag or, if it has none, by its key in an update.
const JobOption& option_named(std::string_view name) {
  return *std::ranges::find_if(job_options(), [&](const JobOption& option) {
    return (option.syntax.name.empty() ? option.update.name : option.syntax.flag()) == name;
  });
}

// A list in which the names that only REST uses have become those of the commands.
std::string in_command_words(std::string_view list) {
  constexpr std::pair<std::string_view, std::string_view> kNames[] = {
      {"TIME=100%", "TIME_LIMIT"},   {"TIME=90%", "TIME_LIMIT_90"}, {"TIME=80%", "TIME_LIMIT_80"},
      {"TIME=50%", "TIME_LIMIT_50"}, {"NOT_SET", "none"},           {"INVALID_DEPENDENCY", "INVALID_DEPEND"}};
  auto words = split_copy(list);
  for (auto& word : words) {
    const auto* known = std::ranges::find_if(kNames, [&](const auto& name) { return iequals(name.first, word); });
    if (known != std::end(kNames)) word = known->second;
  }
  return join(words);
}

// Clients that are generated from a schema may send every member, with its blank value.
bool is_blank(std::string_view text) { return text.empty() || text == "0" || text == "no"; }

bool counts(const JobOption& option, const std::string& text) {
  if (!is_blank(text)) return true;
  // Turning these off would need rights, or a feature, that leaving them alone does not.
  if (option.syntax.help.empty() || (option.update.admin_only && option.rest.form == Boolean)) return false;
  const auto form = option.rest.form;
  return text != "0" || form == Text || form == Form::Number || form == Moment || option.rest.name == "nice";
}

}  // namespace

const Object<>& batch_description_schema() {
  static const auto schema = describe_job("job_desc_msg", kRequired);
  return schema;
}

const Object<>& job_description_schema() {
  static const auto schema = describe_job("job_options_msg", {});
  return schema;
}

std::string member_text(const json::object& object, std::string_view name) {
  const auto* value = object.if_contains(name);
  return value == nullptr ? "" : setting_text(*value).value_or("");
}

Result<std::vector<GivenOption>> options_in(const json::object& description) {
  std::vector<GivenOption> options;
  // In the table's order, so that the body's order changes nothing.
  for (const auto& option : job_options()) {
    const auto* value = option.rest.name.empty() ? nullptr : description.if_contains(option.rest.name);
    auto text = value == nullptr ? std::nullopt : setting_text(*value);
    if (!text || !counts(option, *text)) continue;
    if (option.rest.form == Moment) *text = *text == "0" ? "now" : "uts" + *text;
    if (option.rest.form == Words) *text = in_command_words(*text);
    if (option.syntax.argument == "0|1") *text = *text == "yes" ? "1" : "0";
    options.push_back({option.rest.name, &option, std::move(*text)});
  }
  for (const auto& member : kCompounds) {
    const auto text = member.translate == nullptr ? "" : member_text(description, member.field.name);
    if (member.field.form == Boolean ? text.empty() : is_blank(text)) continue;
    auto translated = member.translate({description, text});
    if (!translated && translated.error().code == ErrorCode::NotSupported) {
      return fail(ErrorCode::NotSupported, format("{} is not supported by Sluice", member.field.name));
    }
    if (!translated)
      return fail(ErrorCode::InvalidRequest, format("{}: {}", member.field.name, describe(translated.error())));
    for (auto& [flag, argument] : *translated)
      options.push_back({member.field.name, &option_named(flag), std::move(argument)});
  }
  return options;
}

}  // namespace sluice::api
