// The keys for prologs, epilogs, requeues, mail, completion logs, triggers and crontabs.
#pragma once

#include <functional>

#include "config/key.h"
#include "model/hooks.h"

namespace sluice::config {

constexpr Syntax kPrologFlags =
    flags("Alloc Contain DeferBatch ForceRequeueOnFail NoHold RunInJob Serial X11 neutral: None");
constexpr Syntax kCompletionTypes = choice(
    "jobcomp/none jobcomp/filetxt jobcomp/script unenforced: jobcomp/elasticsearch jobcomp/kafka jobcomp/lua "
    "jobcomp/mysql");

// A copy that the configuration has from now on.
HookSettings& edit_hooks(ClusterConfig& config);

template <auto Field>
void set_hook(ClusterConfig& config, const Value& value) {
  set<Field>(edit_hooks(config), value);
}

void add_pattern(const ClusterConfig& config, std::vector<std::string>& patterns, const Value& value);
template <auto Field>
void add_script(ClusterConfig& config, const Value& value) {
  add_pattern(config, edit_hooks(config).*Field, value);
}

std::optional<IndexSet> parse_exit_codes(std::string_view text);
template <auto Field>
void set_exit_codes(ClusterConfig& config, const Value& value) {
  edit_hooks(config).*Field = parse_exit_codes(value.text).value_or(IndexSet{});
}

void store_prolog_flags(ClusterConfig& config, const Value& value);
void store_mail_program(ClusterConfig& config, const Value& value);
void store_cron_parameters(ClusterConfig& config, const Value& value);
// Of SchedulerParameters and SlurmctldParameters.
void store_hook_parameters(ClusterConfig& config, const Value& value);

// Once all keys are stored. `find` gives the entry of a cluster's key, if the file has one.
void finish_hooks(ClusterConfig& config, const std::function<const Entry*(std::string_view)>& find, Report& report);

}  // namespace sluice::config
