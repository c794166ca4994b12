#include "cli/submit/option_filters.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <thread>

#include "base/file.h"
#include "base/process.h"
#include "cli/command.h"
#include "cli/srun/child_process.h"
#include "cli/submit/option_view.h"
#include "render/json_text.h"

namespace sluice::cli {
namespace {

constexpr std::string_view kRefused = "cli_filter plugin terminated with error";
constexpr std::size_t kMaxDefaultsBytes = 1 << 20;

// Ends the command, with all that it has started, unless it is destroyed in time.
class Watchdog {
 public:
  explicit Watchdog(Seconds timeout) : thread_([this, timeout] { watch(timeout); }) {}
  ~Watchdog() {
    {
      const std::lock_guard lock(mutex_);
      done_ = true;
    }
    changed_.notify_one();
    thread_.join();
  }

 private:
  void watch(Seconds timeout) {
    std::unique_lock lock(mutex_);
    if (changed_.wait_for(lock, std::chrono::seconds(timeout), [this] { return done_; })) return;
    print_error(format("cli_filter.lua took more than {} s", timeout));
    // What was left would hold the command's output open.
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    for (int round = 0; round < kKillRounds; ++round, ::usleep(1000)) {
      const auto children = read_file(format("/proc/self/task/{}/children", ::getpid())).value_or("");
      for (const auto child : split(children, " ")) {
        if (const auto pid = parse_number<pid_t>(child)) ::kill(*pid, SIGKILL);
      }
    }
    ::_exit(error_status());
  }

  static constexpr int kKillRounds = 50;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool done_ = false;
  std::thread thread_;
};

bool is_memory(std::string_view flag) { return flag == "mem" || flag == "mem-per-cpu" || flag == "mem-per-gpu"; }

std::string environment_as_json() {
  std::vector<std::string> members;
  for (const auto& variable : own_variables()) {
    const auto [name, value] = split_once(variable, '=');
    const bool is_slurms =
        std::ranges::any_of(std::array{"SLURM_", "SBATCH_", "SALLOC_", "SRUN_", "_SLURM_"},
                            [&, name = name](const char* prefix) { return name.starts_with(prefix); });
    if (!is_slurms || name == "SLURM_JWT") continue;
    members.push_back(format("{}:{}", render::json_string(name), render::json_string(value.value_or(""))));
  }
  return format("{{{}}}", join(members));
}

// Each line is [[COMMAND:]CLUSTER:]OPTION=VALUE.
OrExit<> add_user_defaults(const OptionList& list, std::string_view cluster) {
  const auto path = format("{}/.slurm/defaults", environment_value("HOME").value_or(""));
  if (::access(path.c_str(), F_OK) != 0) return {};
  auto text = read_file(path, kMaxDefaultsBytes);
  if (!text) return report({describe(text.error()), 1});
  if (text->starts_with("\xef\xbb\xbf")) text->erase(0, 3);
  for (const auto line : split(*text, "\r\n")) {
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    const auto [key, value] = split_once(line, '=');
    const auto words = split(key, ": \t");
    if (words.empty() || words.size() > 3) return report({format("{}: no option in '{}'", path, printable(line)), 1});
    const auto admits = [](std::string_view word, std::string_view own) { return word == "*" || iequals(word, own); };
    if (words.size() == 3 && !(admits(words[0], program_name()) && admits(words[1], cluster))) continue;
    if (words.size() == 2 && !admits(words[0], cluster) && !admits(words[0], program_name())) continue;
    const auto name = to_lower(words.back());
    const bool is_known = set_option(list, name, std::string(trim(value.value_or(""))), Origin::Directive);
    // srun has options of its own, so only it can tell that a name is no command's.
    const bool is_others =
        std::ranges::any_of(job_options(), [&](const auto& row) { return row.syntax.flag() == name; });
    if (!is_known && !is_others && (program_name() == "srun" || (words.size() == 3 && words[0] != "*"))) {
      print_notice(format("warning: {}: no option is called '{}'", path, printable(name)));
    }
  }
  return {};
}

}  // namespace

void OptionFilters::log(lua::Level level, std::string_view line) const {
  if (static_cast<std::ptrdiff_t>(level) > verbosity_) return;
  if (level == lua::Level::User) return print_notice(line);
  level == lua::Level::Error ? print_error(format("lua: {}", line)) : print_notice(format("lua: {}", line));
}

void OptionFilters::extend(lua::Interpreter& lua) {
  using Arguments = std::span<const lua::Value>;
  lua.define_function("json_cli_options", [](Arguments arguments) -> Result<lua::Value> {
    const auto* object = std::get_if<std::shared_ptr<lua::Object>>(&lua::argument(arguments, 0));
    const auto* view = object != nullptr ? dynamic_cast<const OptionView*>(object->get()) : nullptr;
    if (view == nullptr) return fail("json_cli_options takes the options");
    return view->json();
  });
  lua.define_function("json_env", [](Arguments) -> Result<lua::Value> { return environment_as_json(); });
  lua.define_function("cli_store", [this](Arguments arguments) -> Result<lua::Value> {
    stored_[lua::text_of(lua::argument(arguments, 0)).value_or("")] = lua::argument(arguments, 1);
    return {};
  });
  lua.define_function("cli_retrieve", [this](Arguments arguments) -> Result<lua::Value> {
    return stored_[lua::text_of(lua::argument(arguments, 0)).value_or("")];
  });
}

OrExit<> OptionFilters::load() {
  const auto& file = site_.cli_filter;
  const auto text = file.path.empty() ? file.text : read_file(file.path).value_or(file.text);
  const Watchdog watchdog(site_.lua_timeout);
  auto loaded = lua::load_script({"cli_filter.lua",
                                  site_.cluster_name,
                                  {"slurm_cli_setup_defaults", "slurm_cli_pre_submit", "slurm_cli_post_submit"},
                                  [this](lua::Level level, const std::string& line) { log(level, line); },
                                  [this](lua::Interpreter& lua) { extend(lua); }},
                                 text);
  if (!loaded) return report({format("{}\n{}", describe(loaded.error()), kRefused), 1});
  lua_ = std::move(*loaded);
  return {};
}

OrExit<> OptionFilters::call(std::string_view function, const OptionList& list, const lua::Value& second,
                             Origin origin) {
  if (!lua_) SLUICE_TRY(load());
  const auto view = std::make_shared<OptionView>(list, origin);
  const Watchdog watchdog(site_.lua_timeout);
  const auto results = lua_->call(function, std::array<lua::Value, 2>{view, second});
  view->expire();
  std::fflush(nullptr);
  if (!results) return report({format("cli_filter.lua failed: {}\n{}", results.error().detail, kRefused), 1});
  return lua::refusal_of(*results) ? report({std::string(kRefused), 1}) : OrExit<>();
}

// A default gives way to anything that the user has said about the same matter.
OrExit<> OptionFilters::add_defaults(const OptionList& list) {
  std::vector<GivenOption> defaults;
  const OptionList own{list.reader, defaults, list.operands};
  for (const auto filter : site_.cli_filters) {
    if (filter == CliFilter::UserDefaults) SLUICE_TRY(add_user_defaults(own, site_.cluster_name));
    if (filter == CliFilter::Lua) SLUICE_TRY(call("slurm_cli_setup_defaults", own, false, Origin::Directive));
  }
  for (auto option = defaults.rbegin(); option != defaults.rend(); ++option) {
    const auto overrules = [flag = option->value.flag](const GivenOption& given) {
      return given.value.flag == flag || (is_memory(flag) && is_memory(given.value.flag));
    };
    if (std::ranges::none_of(list.options, overrules)) list.options.insert(list.options.begin(), std::move(*option));
  }
  return {};
}

OrExit<> OptionFilters::apply(const OptionList& list, std::uint32_t offset) {
  const auto count = [&](std::string_view flag) {
    return std::ranges::count(list.options, flag, [](const GivenOption& option) { return option.value.flag; });
  };
  verbosity_ = count("verbose");
  components_ = offset + 1;
  // A step takes its defaults from its job.
  if (count("jobid") == 0) SLUICE_TRY(add_defaults(list));
  for (const auto filter : site_.cli_filters) {
    if (filter == CliFilter::Lua)
      SLUICE_TRY(call("slurm_cli_pre_submit", list, lua::whole(offset), Origin::CommandLine));
    if (filter == CliFilter::Syslog) described_.push_back(options_as_json(list));
  }
  return {};
}

void OptionFilters::note_submitted(JobId job, std::optional<StepId> step) {
  for (std::uint32_t offset = 0; offset < described_.size(); ++offset) {
    const auto line = format(R"({{"jobid":{},"stepid":{},"options":{},"env":{}}})", job + offset,
                             step.value_or(lua::kNoValue), described_[offset], environment_as_json());
    ::syslog(LOG_USER | LOG_NOTICE, "post_submit: %s", line.c_str());
  }
  if (!lua_) return;
  // The job exists by now, so a script that fails or is cut off must not take the command with it.
  flush_output();
  const pid_t child = ::fork();
  if (child > 0) ::waitpid(child, nullptr, 0);
  if (child != 0) return;
  const Watchdog watchdog(site_.lua_timeout);
  for (std::uint32_t offset = 0; offset < components_; ++offset) {
    const std::array arguments{lua::whole(offset), lua::whole(job + offset), lua::whole(step.value_or(lua::kNoValue))};
    const auto results = lua_->call("slurm_cli_post_submit", arguments);
    if (!results) print_error(format("cli_filter.lua failed: {}", results.error().detail));
  }
  std::fflush(nullptr);
  ::_exit(0);
}

}  // namespace sluice::cli
