#include "config/plugin_files.h"

#include <array>

#include "base/file.h"
#include "config/files.h"
#include "model/hooks.h"
#include "spank/plugstack.h"

namespace sluice::config {
namespace {

using B = BufferSettings;

constexpr std::size_t kMaxLuaBytes = 4 << 20;
constexpr std::string_view kCliFilterPath = "cli_filter_lua_path";
constexpr Syntax kTimeout = number(1, 2'073'600, "sec");
constexpr Use kDataWarp = unneeded("only DataWarp uses it");

template <auto Member>
void store_users(B& settings, const Value& value) {
  settings.*Member = split_copy(value.text, ",: ");
}

void store_flags(B& settings, const Value& value) {
  settings.teardown_on_failure = value.has("TeardownFailure");
  settings.is_private = settings.is_private || value.has("PrivateData");
}

constexpr auto kBufferKeys = std::to_array<Key<B>>({
    {"AllowUsers", kText, "", does("Only these users may have buffers."), store_users<&B::allowed_users>},
    {"DefaultPool", kText, "", kDataWarp},
    {"DenyUsers", kText, "", does("These users may have none."), store_users<&B::denied_users>},
    {"Directive", kName, "BB_LUA", does("What follows the `#` of a directive."), set<&B::directive>},
    {"Flags", flags("PrivateData TeardownFailure neutral: DisablePersistent unneeded: EmulateCray EnablePersistent"),
     "", does("`TeardownFailure` tears down a buffer whose staging has failed."), store_flags},
    {"GetSysState", kText, "", kDataWarp},
    {"GetSysStatus", kText, "", kDataWarp},
    {"Granularity", kText, "", kDataWarp},
    {"OtherTimeout", kTimeout, "300", does("For each function without a time-out of its own."), set<&B::other_timeout>},
    {"PollInterval", kTimeout, "15", does("Between tests of staging that is busy."), set<&B::poll_interval>},
    {"PrivateData", kYesNo, "no", does("Users see only their own buffers."), set<&B::is_private>},
    {"StageInTimeout", kTimeout, "86400", does("For staging in, with its tests."), set<&B::stage_in_timeout>},
    {"StageOutTimeout", kTimeout, "86400", does("For staging out, with its tests."), set<&B::stage_out_timeout>},
    {"ValidateTimeout", kTimeout, "5", does("For `slurm_bb_job_process`."), set<&B::validate_timeout>},
});

// Copies of a configuration share its settings, so each change makes new ones.
PluginSettings& edit(ClusterConfig& config) {
  const auto copy =
      config.plugins ? std::make_shared<PluginSettings>(*config.plugins) : std::make_shared<PluginSettings>();
  config.plugins = copy;
  return *copy;
}

// The words that have no label, by their position.
template <class Filter>
std::vector<Filter> filters_of(const Syntax& syntax, const Value& value) {
  const auto words = words_of(syntax);
  std::vector<Filter> filters;
  for (const auto& flag : value.flags) {
    if (!flag.word || flag.word->support) continue;
    const auto filter = static_cast<Filter>(std::ranges::find(words, flag.word->names, &Word::names) - words.begin());
    if (std::ranges::count(filters, filter) == 0) filters.push_back(filter);
  }
  return filters;
}

SiteFile read_script(const std::string& path, Report& report) {
  auto text = report.files().read(path, kMaxLuaBytes);
  if (!text) report.unenforced({report.add_file(path)}, format("the daemons need it: {}", describe(text.error())));
  return {path, std::move(text).value_or("")};
}

void read_buffer_file(std::string_view folder, BufferSettings& settings, Reader& reader, Report& report) {
  settings.script = read_script(resolve_path(folder, "burst_buffer.lua"), report);
  const auto path = resolve_path(folder, "burst_buffer.conf");
  if (!report.files().exists(path)) return;
  Place last;
  reader.read(path, [&](Statement line) {
    apply_entries(buffer_keys(), "burst_buffer.conf", line, settings, report);
    last = line.front().place;
  });
  if (!settings.allowed_users.empty() && !settings.denied_users.empty()) {
    report.error(last, "AllowUsers and DenyUsers cannot both be set");
  }
}

std::optional<SiteFile> read_plugstack(const std::string& path, Report& report) {
  if (!report.files().exists(path)) return std::nullopt;
  auto text = report.files().read_through(path, spank::portable_plugstack);
  // With a path, a host reads the file that it has there.
  const std::string live = report.files().are_copies() ? "" : path;
  const auto checked = text ? spank::read_plugstack({live, *text}) : fail(text.error());
  if (!checked) report.error({report.add_file(path)}, describe(checked.error()));
  if (!checked || (checked->empty() && text->empty())) return std::nullopt;
  return SiteFile{live, std::move(*text)};
}

}  // namespace

void store_submit_filters(ClusterConfig& config, const Value& value) {
  edit(config).submit_filters = filters_of<SubmitFilter>(kSubmitFilters, value);
}

void store_cli_filters(ClusterConfig& config, const Value& value) {
  edit(config).hosts.cli_filters = filters_of<CliFilter>(kCliFilters, value);
}

void store_cli_filter_parameters(ClusterConfig& config, const Value& value) {
  for (const auto parameter : split(value.text)) {
    const auto [name, path] = split_once(parameter, '=');
    if (iequals(name, kCliFilterPath) && path) edit(config).hosts.cli_filter.path = *path;
  }
}

void store_buffer_type(ClusterConfig& config, const Value& value) {
  if (value.has("burst_buffer/lua")) edit(config).buffers = with_defaults(buffer_keys());
}

void store_lua_timeout(ClusterConfig& config, const Value& value) {
  edit(config).hosts.lua_timeout = static_cast<Seconds>(value.number);
}

void store_plugin_folders(ClusterConfig& config, const Value& value) { edit(config).hosts.plugin_folders = value.text; }
void store_plugstack_path(ClusterConfig& config, const Value& value) { edit(config).plugstack_path = value.text; }

void store_broadcast_parameters(ClusterConfig& config, const Value& value) {
  BroadcastDefaults& defaults = edit(config).hosts.broadcast;
  defaults.sends_libraries = value.has("send_libs");
  for (const auto word : split(value.text)) {
    if (const auto [name, folder] = split_once(word, '='); name == "DestDir") defaults.folder = folder.value_or("");
  }
}

void store_broadcast_exclusions(ClusterConfig& config, const Value& value) {
  if (value.text != kSystemLibraries) edit(config).hosts.broadcast.excluded = value.text;
}

void store_staged_array_tasks(ClusterConfig& config, const Value& value) {
  if (const Flag* flag = value.find("bb_array_stage_cnt")) edit(config).staged_array_tasks = flag->number;
}

Keys<BufferSettings> buffer_keys() { return kBufferKeys; }

void read_plugin_files(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report) {
  auto& settings = edit(config);
  auto& hosts = settings.hosts;
  const auto path_or = [&](const std::string& given, std::string_view usual) {
    return resolve_path(folder, given.empty() ? usual : given);
  };
  hosts.cluster_name = config.node.cluster_name;
  hosts.hook_timeout = hooks_of(config).prolog_timeout();
  hosts.plugstack = read_plugstack(path_or(settings.plugstack_path, "plugstack.conf"), report);
  if (std::ranges::count(hosts.cli_filters, CliFilter::Lua) != 0) {
    hosts.cli_filter = read_script(path_or(hosts.cli_filter.path, "cli_filter.lua"), report);
    if (report.files().are_copies()) hosts.cli_filter.path.clear();
  }
  if (std::ranges::count(settings.submit_filters, SubmitFilter::Lua) != 0) {
    settings.job_submit = read_script(resolve_path(folder, "job_submit.lua"), report);
  }
  if (settings.buffers) read_buffer_file(folder, *settings.buffers, reader, report);
  if (settings.buffers && std::ranges::count(config.accounting.tracked, TresType::BurstBuffer, &Tres::type) != 0) {
    report_use(unenforced("limits or charges on burst buffers"), "AccountingStorageTRES=bb/lua", {}, report);
  }
  if (!host_plugins(config) && settings.submit_filters.empty() && !settings.buffers) config.plugins.reset();
}

}  // namespace sluice::config
