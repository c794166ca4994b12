#include "config/hook_keys.h"

#include <unistd.h>

#include "base/file.h"

namespace sluice::config {

HookSettings& edit_hooks(ClusterConfig& config) {
  const auto copy = std::make_shared<HookSettings>(hooks_of(config));
  config.hooks = copy;
  return *copy;
}

void add_pattern(const ClusterConfig& config, std::vector<std::string>& patterns, const Value& value) {
  if (!value.text.empty()) patterns.push_back(resolve_path(folder_of(config.path), value.text));
}

std::optional<IndexSet> parse_exit_codes(std::string_view text) {
  constexpr std::uint32_t kHighest = 255;
  const auto list = join(split_copy(text, ", "));
  return list.empty() ? IndexSet{} : IndexSet::parse(list, kHighest);
}

void store_prolog_flags(ClusterConfig& config, const Value& value) {
  HookSettings& hooks = edit_hooks(config);
  hooks.defer_batch = value.has("DeferBatch");
  hooks.no_hold = value.has("NoHold");
  hooks.force_requeue = value.has("ForceRequeueOnFail");
  hooks.run_in_job = value.has("RunInJob");
  hooks.serial = value.has("Serial");
  hooks.x11 = value.has("X11");
  hooks.contain = value.has("Contain") || hooks.run_in_job || hooks.x11;
  hooks.at_allocation =
      value.has("Alloc") || hooks.contain || hooks.defer_batch || hooks.no_hold || hooks.force_requeue;
}

void store_mail_program(ClusterConfig& config, const Value& value) {
  const bool has_moved = value.text == "/bin/mail" && ::access("/bin/mail", F_OK) != 0;
  edit_hooks(config).mail_program = has_moved ? "/usr/bin/mail" : value.text;
}

void store_cron_parameters(ClusterConfig& config, const Value& value) {
  HookSettings& hooks = edit_hooks(config);
  hooks.cron = value.has("enable");
  hooks.explicit_cron_cancel = value.has("explicit_scancel");
}

void store_hook_parameters(ClusterConfig& config, const Value& value) {
  HookSettings& hooks = edit_hooks(config);
  hooks.release_after_failure |= value.has("nohold_on_prolog_fail");
  hooks.expedited_requeue |= value.has("enable_expedited_requeue");
  hooks.user_triggers |= value.has("allow_user_triggers");
  hooks.no_triggers |= value.has("disable_triggers");
}

void finish_hooks(ClusterConfig& config, const std::function<const Entry*(std::string_view)>& find, Report& report) {
  HookSettings& hooks = edit_hooks(config);
  if (hooks.no_hold && hooks.contain) {
    report.error(find("PrologFlags")->place, "PrologFlags: NoHold cannot go with Contain, RunInJob or X11");
  }
  if (hooks.serial && hooks.run_in_job) {
    report.error(find("PrologFlags")->place, "PrologFlags: Serial cannot go with RunInJob");
  }
  for (const std::string_view key : {"RequeueExit", "RequeueExitHold"}) {
    if (const Entry* entry = find(key); entry != nullptr && !parse_exit_codes(entry->value)) {
      report.error(entry->place,
                   format("{}={}: expected exit codes up to 255, as in 1-9,18", key, excerpt(entry->value)));
    }
  }
  if (hooks.completion_log == CompletionLog::File && hooks.completion_path.empty()) {
    hooks.completion_path = "/var/log/slurm_jobcomp.log";
  } else if (hooks.completion_log == CompletionLog::Script && hooks.completion_path.empty()) {
    report.error(find("JobCompType")->place, "JobCompType=jobcomp/script needs the script's path in JobCompLoc");
  } else if (hooks.completion_log != CompletionLog::None) {
    hooks.completion_path = resolve_path(folder_of(config.path), hooks.completion_path);
  }
  for (std::string* path : {&config.node.task_prolog, &config.node.task_epilog}) {
    if (!path->empty()) *path = resolve_path(folder_of(config.path), *path);
  }
  if (hooks.shared_timeout != 0) config.node.task_hook_timeout = hooks.finite(0);
}

}  // namespace sluice::config
