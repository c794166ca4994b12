#include "spank/stack.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <tuple>

#include "base/file.h"
#include "base/own_program.h"
#include "base/text.h"
#include "spank/guard.h"
#include "spank/spank.h"

namespace sluice::spank {
namespace {

// In the order of Hook.
constexpr auto kHookNames = std::to_array<const char*>(
    {"slurm_spank_init", "slurm_spank_init_post_opt", "slurm_spank_local_user_init", "slurm_spank_user_init",
     "slurm_spank_task_init_privileged", "slurm_spank_task_init", "slurm_spank_task_post_fork", "slurm_spank_task_exit",
     "slurm_spank_exit", "slurm_spank_job_prolog", "slurm_spank_job_epilog", "slurm_spank_slurmd_exit"});

Stack* the_stack = nullptr;

template <class T>
T* symbol_of(const Plugin& plugin, const char* name) {
  return reinterpret_cast<T*>(::dlsym(plugin.library, name));
}

Result<std::string> locate(const std::string& path, std::string_view folders) {
  if (path.starts_with('/')) return path;
  const auto usual = format("{}/lib/slurm", folder_of(folder_of(sibling_program("sluice"))));
  if (folders.empty()) folders = usual;
  // A relative folder would be the user's to choose.
  for (const auto folder : split(folders, ":")) {
    auto candidate = resolve_path(folder, path);
    if (folder.starts_with('/') && ::access(candidate.c_str(), F_OK) == 0) return candidate;
  }
  return fail(format("{} is not in {}", path, folders));
}

}  // namespace

bool is_hook(std::string_view symbol) { return std::ranges::count(kHookNames, symbol) != 0; }

std::string option_variable(const Plugin& plugin, std::string_view option) {
  auto name = format("_SLURM_SPANK_OPTION_{}_{}", plugin.name, option);
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

std::optional<std::string_view> find_variable(const Variables& variables, std::string_view name) {
  const auto found = std::ranges::find(variables, name, variable_name);
  return found == variables.end() ? std::nullopt : split_once(*found, '=').after;
}

Result<Stack*> Stack::load(const HostPlugins& site, Context context, std::string speaker) {
  // Plugins may call back into it from their own exit handlers.
  the_stack = new Stack;
  Stack& stack = *the_stack;
  stack.context = context;
  stack.speaker_ = std::move(speaker);
  stack.timeout_ = site.hook_timeout;
  const auto lines = read_plugstack(site.plugstack.value_or(SiteFile{}));
  if (!lines) return fail(format("spank: {}", describe(lines.error())));
  for (const auto& line : *lines) {
    const auto added = stack.add(line, site.plugin_folders);
    if (added) continue;
    const auto problem = format("spank: cannot load a plugin: {}", describe(added.error()));
    if (line.required) return fail(problem);
    if (context == Context::Slurmd) stack.say(problem);
  }
  return the_stack;
}

Stack* Stack::loaded() { return the_stack; }

Result<> Stack::add(const PluginLine& line, std::string_view folders) {
  const auto path = locate(line.path, folders);
  SLUICE_TRY(path);
  const Guard guard(speaker_, *path, "loading", timeout_);
  Plugin found{.line = line, .library = ::dlopen(path->c_str(), RTLD_NOW)};
  if (found.library == nullptr) return fail(::dlerror());
  const auto* name = symbol_of<const char>(found, "plugin_name");
  const auto* version = symbol_of<const unsigned>(found, "plugin_version");
  if (name == nullptr || version == nullptr) return fail(format("{} lacks SPANK_PLUGIN", *path));
  if (*version != SLUICE_SPANK_INTERFACE) return fail(format("{} must be built against Sluice's slurm/spank.h", *path));
  found.name = name;
  Plugin& plugin = plugins_.emplace_back(std::move(found));
  for (auto& word : plugin.line.arguments) plugin.arguments.push_back(word.data());
  plugin.arguments.push_back(nullptr);
  auto* table = context == Context::Allocator ? nullptr : symbol_of<spank_option>(plugin, "spank_options");
  hook = Hook::Init;
  for (; table != nullptr && table->name != nullptr; ++table)
    spank_option_register(reinterpret_cast<spank_t>(&plugin), table);
  hook.reset();
  return {};
}

bool Stack::has(Hook wanted) const {
  return std::ranges::any_of(plugins_, [&](const Plugin& plugin) {
    return symbol_of<spank_f>(plugin, kHookNames[static_cast<std::size_t>(wanted)]) != nullptr;
  });
}

std::optional<Failure> Stack::call(Hook called) {
  const char* name = kHookNames[static_cast<std::size_t>(called)];
  for (Plugin& plugin : plugins_) {
    auto* function = symbol_of<spank_f>(plugin, name);
    if (function == nullptr) continue;
    const Guard guard(speaker_, plugin.name, name, timeout_);
    hook = called;
    const int status = function(reinterpret_cast<spank_t>(&plugin), static_cast<int>(plugin.line.arguments.size()),
                                plugin.arguments.data());
    hook.reset();
    if (status == 0) continue;
    auto message = format("spank: {} plugin {}: {} failed with {}", plugin.line.required ? "required" : "optional",
                          plugin.name, name, status);
    if (!plugin.line.required) {
      say("warning: " + message);
      continue;
    }
    const auto* mode = called == Hook::Init ? symbol_of<const int>(plugin, "slurm_spank_init_failure_mode") : nullptr;
    return Failure{std::move(message), mode != nullptr && *mode == ESPANK_JOB_FAILURE};
  }
  return std::nullopt;
}

void Stack::add_option(const Plugin& plugin, Option option) {
  if (std::ranges::count(options, option.name, &Option::name) != 0) return;
  option.plugin = plugin.name;
  option.variable = option_variable(plugin, option.name);
  options.push_back(std::move(option));
}

Result<> Stack::give(const Option& option, const std::optional<std::string>& argument) {
  set_variables(control, {format("{}={}", option.variable, argument ? std::string_view(*argument) : kNoArgument)});
  if (option.callback == nullptr) return {};
  // Plugins keep the pointer.
  static std::deque<std::string> kept;
  const char* text = argument ? kept.emplace_back(*argument).c_str() : nullptr;
  const Guard guard(speaker_, option.plugin, "--" + option.name, timeout_);
  if (option.callback(option.value, text, context == Context::Remote ? 1 : 0) == 0) return {};
  return fail(format("Invalid --{} argument: {}", option.name, printable(argument.value_or(""))));
}

Result<> Stack::give_noted() {
  for (const auto& option : options) {
    const auto value = find_variable(control, option.variable);
    if (!value) continue;
    const bool bare = option.takes == 0 || (option.takes != 1 && *value == kNoArgument);
    SLUICE_TRY(give(option, bare ? std::nullopt : std::optional<std::string>(*value)));
  }
  return {};
}

void Stack::inherit_control(const Variables& all, std::string_view prefix) {
  for (const auto& variable : all) {
    if (variable.starts_with(prefix)) control.push_back(variable.substr(prefix.size()));
  }
}

void Stack::say(std::string_view line) const {
  std::ignore = write_all(STDERR_FILENO, format("{}: {}\n", speaker_, line));
}

}  // namespace sluice::spank
