// scontrol update, create and delete.
#include <algorithm>

#include "base/time.h"
#include "cli/command.h"
#include "cli/scontrol/shell.h"
#include "model/job_update.h"

namespace sluice::cli::scontrol {
namespace {

using Settings = std::vector<Setting>;

constexpr Keyword kJobId{"JobId", 3};
constexpr Keyword kJobName{"JobName", 4};
constexpr Keyword kName{"Name", 4};
constexpr Keyword kUserId{"UserId", 4};
constexpr Keyword kStepId{"StepId", 4};
constexpr Keyword kReservation{"ReservationName", 3};
constexpr Keyword kNodeName{"NodeName", 3};
constexpr Keyword kPartitionName{"PartitionName", 3};
constexpr Keyword kTimeLimit{"TimeLimit", 2};
constexpr Keyword kLogLevel{"SlurmctldDebug", 2};

constexpr Keyword kNodeKeys[] = {
    {"ActiveFeatures", 3}, {"AvailableFeatures", 3}, {"Comment", 3},  {"Extra", 2},        {"Features", 1},
    {"Reason", 3},         {"ResumeAfter", 3},       {"State", 1},    {"Weight", 1},       {"Topology", 1},
    {"InstanceId", 9},     {"InstanceType", 9},      {"NodeAddr", 5}, {"NodeHostname", 5},
};

// Any other key of a partition goes to the controller as it is typed.
constexpr Keyword kAbbreviatedPartitionKeys[] = {
    {"AllowAccounts", 6}, {"AllowGroups", 6},       {"AllowQos", 6},     {"Alternate", 3},
    {"Default", 7},       {"DefaultTime", 8},       {"Hidden", 1},       {"MaxNodes", 4},
    {"MaxTime", 4},       {"MinNodes", 2},          {"Nodes", 5},        {"OverSubscribe", 5},
    {"RootOnly", 3},      {"PriorityJobFactor", 9}, {"PriorityTier", 9}, {"State", 2},
};

const Keyword* find_keyword(std::span<const Keyword> keywords, std::string_view key) {
  const auto found = std::ranges::find_if(keywords, [&](const auto& keyword) { return keyword.matches(key); });
  return found == keywords.end() ? nullptr : &*found;
}

std::string_view without_quotes(std::string_view value) {
  const bool quoted = value.size() >= 2 && value.front() == '"' && value.back() == '"';
  return quoted ? value.substr(1, value.size() - 2) : value;
}

// "JobId=12", or "job 12". A key may also stand alone, as Nice does.
Settings settings_of(Words words) {
  Settings settings;
  for (std::size_t at = 0; at < words.size(); ++at) {
    auto [key, value] = split_once(words[at], '=');
    if (!value && at == 0 && words.size() > 1 && !words[1].contains('=')) value = words[++at];
    settings.push_back({std::string(key), std::string(without_quotes(value.value_or("")))});
  }
  return settings;
}

// Removes the setting, and returns its value.
std::optional<std::string> take(Settings& settings, const Keyword& keyword) {
  const auto found = std::ranges::find_if(settings, [&](const auto& setting) { return keyword.matches(setting.key); });
  if (found == settings.end()) return std::nullopt;
  auto value = std::move(found->value);
  settings.erase(found);
  return value;
}

int refuse_key(const Shell& shell, const Setting& setting) {
  shell.complain(format("Update of this parameter is not supported: {}={}", setting.key, setting.value));
  return shell.complain("Request aborted");
}

int send_update(Shell& shell, std::string_view failure, RequestBody request) {
  const auto done = shell.client.ask<wire::Done>(std::move(request));
  return done ? 0 : shell.complain(failure, done.error());
}

int update_jobs(Shell& shell, JobFilter filter, std::string_view named, const Settings& settings) {
  if (settings.empty()) return shell.complain("No changes specified");
  UpdateJobs request{.filter = std::move(filter)};
  const auto now = wall_clock();
  for (const auto& setting : settings) {
    auto change = normalise_job_update(setting.key, setting.value, now);
    if (!change && change.error().code == ErrorCode::NotSupported) return refuse_key(shell, setting);
    if (!change) return shell.complain("scontrol: error", change.error());
    request.changes.push_back(std::move(*change));
  }
  const int status = report_outcomes(shell, shell.client.ask<wire::Outcomes>(request), named);
  const bool may_shrink = std::ranges::any_of(request.changes, [](const auto& change) {
    return change.key == "NumNodes" || change.key == "NodeList" || change.key == "ReqNodeList";
  });
  return status == 0 && may_shrink ? write_resize_scripts(shell, request.filter) : status;
}

int update_jobs_by_id(Shell& shell, const std::string& ids, const Settings& settings) {
  auto refs = parse_job_refs(ids);
  if (!refs || refs->empty()) return report_outcomes(shell, fail(ErrorCode::InvalidJobId), ids);
  return update_jobs(shell, {.jobs = std::move(*refs)}, ids, settings);
}

int update_jobs_by_name(Shell& shell, const std::string& name, Settings settings) {
  JobFilter filter{.names = {name},
                   .states = {JobState::Pending, JobState::Running, JobState::Suspended, JobState::SpecialExit,
                              JobState::ReservationDeleted}};
  if (auto user = take(settings, kUserId)) filter.users.push_back(std::move(*user));
  const auto named = shell.client.list_jobs(wire::ListJobs{filter, true});
  if (named && named->jobs.empty()) return shell.complain(format("No jobs with name {}", name));
  return update_jobs(shell, std::move(filter), name, settings);
}

int update_step(Shell& shell, const std::string& id, Settings settings) {
  const auto step = parse_job_ref(id);
  const auto text = take(settings, kTimeLimit);
  if (!settings.empty()) return refuse_key(shell, settings[0]);
  if (!step) return shell.complain("slurm_update error", {ErrorCode::InvalidJobId});
  if (!text) return shell.complain("No changes specified");
  const auto limit = parse_time_limit(*text);
  if (!limit) return shell.complain("scontrol: error: Invalid TimeLimit value");
  return report_outcomes(shell, shell.client.ask<wire::Outcomes>(UpdateStep{*step, *limit}), id);
}

int update_nodes(Shell& shell, std::string nodes, Settings settings) {
  if (settings.empty()) return shell.complain("No changes specified");
  for (auto& setting : settings) {
    const auto* keyword = find_keyword(kNodeKeys, setting.key);
    if (keyword == nullptr) return refuse_key(shell, setting);
    setting.key = keyword->name;
  }
  const auto done = shell.client.ask<wire::Done>(UpdateNodes{std::move(nodes), settings});
  if (done) return 0;
  if (done.error().code == ErrorCode::InvalidNodeState && done.error().detail.empty()) {
    shell.complain(format("Invalid input: state={}", take(settings, {"State", 1}).value_or("")));
    shell.complain("Request aborted");
    shell.complain(
        "Valid states are: NoResp DOWN DRAIN FAIL FUTURE IDLE RESUME POWER_DOWN POWER_DOWN_ASAP POWER_DOWN_FORCE "
        "POWER_UP UNDRAIN");
    return shell.complain("Not all states are valid given a node's prior state");
  }
  return done.error().code == ErrorCode::Other ? shell.complain(done.error().detail)
                                               : shell.complain("slurm_update error", done.error());
}

int edit_partition(Shell& shell, PartitionVerb verb, std::string name, Settings settings, std::string_view failure) {
  for (auto& setting : settings) {
    if (const auto* keyword = find_keyword(kAbbreviatedPartitionKeys, setting.key)) setting.key = keyword->name;
  }
  return send_update(shell, failure, EditPartition{verb, std::move(name), std::move(settings)});
}

bool is_about_reservation(const Settings& settings) {
  return std::ranges::any_of(settings, [](const auto& setting) { return kReservation.matches(setting.key); });
}

}  // namespace

int update(Shell& shell, Words words) {
  auto settings = settings_of(words);
  if (istarts_with(settings[0].key, "SuspendExc"))
    return send_update(shell, "slurm_update error", UpdateNodes{{}, std::move(settings), NodeVerb::ExcludeFromSuspend});
  if (const auto ids = take(settings, kJobId)) return update_jobs_by_id(shell, *ids, settings);
  for (const auto& keyword : {kJobName, kName}) {
    if (const auto name = take(settings, keyword)) return update_jobs_by_name(shell, *name, std::move(settings));
  }
  if (const auto id = take(settings, kStepId)) return update_step(shell, *id, std::move(settings));
  if (is_about_reservation(settings)) return edit_reservation(shell, ReservationVerb::Update, settings);
  if (auto nodes = take(settings, kNodeName)) return update_nodes(shell, std::move(*nodes), std::move(settings));
  if (auto name = take(settings, kPartitionName)) {
    if (settings.empty()) return shell.complain("No changes specified");
    return edit_partition(shell, PartitionVerb::Update, std::move(*name), std::move(settings), "slurm_update error");
  }
  if (auto level = take(settings, kLogLevel))
    return send_update(shell, "slurm_update error", wire::SetLogLevel{std::move(*level)});
  shell.complain("No valid entity in update command");
  return shell.complain(
      R"(Input line must include "NodeName", "PartitionName", "Reservation", "JobId", "StepId" or "SlurmctldDebug")");
}

int create(Shell& shell, Words words) {
  auto settings = settings_of(words);
  if (is_about_reservation(settings)) return edit_reservation(shell, ReservationVerb::Create, settings);
  if (auto nodes = take(settings, kNodeName)) {
    return send_update(shell, "scontrol: error: Error creating node(s)",
                       UpdateNodes{std::move(*nodes), std::move(settings), NodeVerb::Create});
  }
  auto name = take(settings, kPartitionName);
  if (!name) return shell.complain(format("Invalid create entity: {}", settings[0].key));
  return edit_partition(shell, PartitionVerb::Create, std::move(*name), std::move(settings),
                        "Error creating the partition");
}

int remove(Shell& shell, Words words) {
  auto settings = settings_of(words);
  if (settings.size() > 1) return shell.complain("too many arguments for keyword:delete");
  if (is_about_reservation(settings)) return edit_reservation(shell, ReservationVerb::Delete, settings);
  if (auto nodes = take(settings, kNodeName)) {
    return send_update(shell, format("delete_node {}", words[0]), UpdateNodes{std::move(*nodes), {}, NodeVerb::Delete});
  }
  auto name = take(settings, kPartitionName);
  if (!name) return shell.complain(format("Invalid delete entity: {}", settings[0].key));
  return edit_partition(shell, PartitionVerb::Delete, std::move(*name), {}, format("delete_partition {}", words[0]));
}

}  // namespace sluice::cli::scontrol
