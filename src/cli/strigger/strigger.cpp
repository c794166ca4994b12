#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "cli/query/common.h"
#include "wire/hook_requests.h"

namespace sluice::cli {
namespace {

constexpr int kMaxOffset = 32'000;

struct EventOption {
  OptionSyntax syntax;  // Its name is also the event's.
  std::string_view subject;
};

// In TriggerEvent's order.
constexpr auto kEvents = std::to_array<EventOption>({
    {{"up", 'u', "", "", "a node is no longer down"}, "node"},
    {{"down", 'd', "", "", "a node goes down"}, "node"},
    {{"fail", 'F', "", "", "a node is set to FAIL"}, "node"},
    {{"time", 't', "", "", "the job reaches its time limit"}, "job"},
    {{"fini", 'f', "", "", "the job finishes"}, "job"},
    {{"reconfig", 'r', "", "", "the configuration is read, or a node leaves or enters service"}, "node"},
    {{"idle", 'I', "", "", "a node has been idle for --offset seconds"}, "node"},
    {{"drained", 'D', "", "", "a node is drained, and has no jobs left"}, "node"},
    {{"draining", 0, "", "", "a node is drained, and still has jobs"}, "node"},
    {{"resume", 'R', "", "", "a node is back in service"}, "node"},
    {{"primary_slurmctld_failure", 'a', "", "", "the first controller fails"}, "slurmctld"},
    {{"primary_slurmctld_resumed_operation", 'A', "", "", "it runs again"}, "slurmctld"},
    {{"primary_slurmctld_resumed_control", 'b', "", "", "it leads again, after a standby"}, "slurmctld"},
    {{"primary_slurmctld_acct_buffer_full", 'e', "", "", "never happens: accounting has no buffer"}, "slurmctld"},
    {{"backup_slurmctld_failure", 'B', "", "", "a standby fails"}, "slurmctld"},
    {{"backup_slurmctld_resumed_operation", 'c', "", "", "a standby runs again"}, "slurmctld"},
    {{"backup_slurmctld_assumed_control", 'C', "", "", "a standby takes over"}, "slurmctld"},
    {{"primary_slurmdbd_failure", 'g', "", "", "as --primary_database_failure"}, "slurmdbd"},
    {{"primary_slurmdbd_resumed_operation", 'G', "", "", "as --primary_database_resumed_operation"}, "slurmdbd"},
    {{"primary_database_failure", 'h', "", "", "the store cannot be written"}, "database"},
    {{"primary_database_resumed_operation", 'H', "", "", "it can be written again"}, "database"},
    {{"burst_buffer", 0, "", "", "an operation on a burst buffer fails"}, "other"},
});

constexpr auto kOthers = std::to_array<OptionSyntax>({
    {"set", 0, "", "", "make a trigger"},
    {"get", 0, "", "", "list triggers"},
    {"clear", 0, "", "", "remove triggers"},
    kClustersOption,
    {"flags", 0, "PERM", "", "keep the trigger after it has run"},
    {"id", 'i', "ID", "", "only this trigger"},
    {"jobid", 'j', "JOB", "", "the job, by id or SLUID"},
    {"node", 'n', "[HOSTS]", "", "these nodes, or any"},
    {"noheader", 'N', "", "", "no header"},
    {"offset", 'o', "SECONDS", "", "run this long after the event; with --time, before it if negative"},
    {"program", 'p', "PATH", "", "what to run, with any arguments; the nodes or the job are added"},
    {"quiet", 'Q', "", "", "no error if there is nothing to clear"},
    {"user", 0, "USER", "", "only this user's triggers"},
    {"verbose", 'v', "", "", "say what was done"},
    kHelpOption,
    kUsageOption,
    kVersionOption,
});

constexpr auto kOptions = [] {
  std::array<OptionSyntax, kOthers.size() + kEvents.size()> all{};
  std::ranges::transform(kEvents, std::ranges::copy(kOthers, all.begin()).out, &EventOption::syntax);
  return all;
}();

std::vector<TriggerEvent> events_of(const Arguments& arguments) {
  std::vector<TriggerEvent> events;
  for (std::size_t at = 0; at < kEvents.size(); ++at) {
    if (arguments.has(kEvents[at].syntax.name)) events.push_back(static_cast<TriggerEvent>(at));
  }
  return events;
}

Result<wire::ClearTriggers> read_choice(const Arguments& arguments) {
  const auto id = parse_number<std::uint32_t>(arguments.value("id", "0"));
  if (!id) return fail(format("Invalid trigger id: {}", printable(arguments.value("id"))));
  wire::ClearTriggers choice{*id, std::string(arguments.value("jobid"))};
  if (!arguments.has("user")) return choice;
  const std::string name(arguments.value("user"));
  const passwd* user = ::getpwnam(name.c_str());
  choice.user = user != nullptr ? user->pw_uid : parse_number<UserId>(name);
  if (!choice.user) return fail(format("Invalid user {}", printable(name)));
  return choice;
}

Result<wire::HookReply> send_change(Client& client, wire::HookChange change) {
  return client.ask<wire::HookReply>(wire::ChangeHooks{std::make_shared<const wire::HookChange>(std::move(change))});
}

Result<int> set(Client& client, const Arguments& arguments) {
  const auto offset = parse_number<int>(arguments.value("offset", "0"));
  if (!offset || *offset < -kMaxOffset || *offset > kMaxOffset)
    return fail("The --offset parameter must be between +/-32000");
  if (arguments.has("flags") && !istarts_with(arguments.value("flags"), "perm")) {
    return fail(format("Invalid flags {}", printable(arguments.value("flags"))));
  }
  const Trigger trigger{.events = events_of(arguments),
                        .job = std::string(arguments.value("jobid")),
                        .nodes = std::string(arguments.value("node")),
                        .offset = *offset,
                        .permanent = arguments.has("flags"),
                        .program = std::string(arguments.value("program"))};
  if (trigger.events.empty())
    return fail("You must specify a trigger, such as --down, --up, --reconfig, --time or --fini");
  if (trigger.program.empty()) return fail("You must specify a --program value");
  if (!trigger.program.starts_with('/')) return fail("The --program value must start with \"/\"");
  if (::access(split_copy(trigger.program, " \t").front().c_str(), F_OK) != 0)
    return fail("Invalid --program value, file not found");
  if (trigger.job.empty() && (arguments.has("time") || arguments.has("fini")))
    return fail("You must specify a --jobid value");
  if (!trigger.job.empty() && !trigger.nodes.empty()) return fail("--jobid and --node exclude each other");
  if (const auto made = send_change(client, {wire::SetTrigger{trigger}}); !made) {
    print_stderr(format("slurm_set_trigger: {}", describe(made.error())));
    return 1;
  }
  if (arguments.has("verbose")) print_notice("trigger set");
  return 0;
}

Result<int> clear(Client& client, const Arguments& arguments, const wire::ClearTriggers& choice) {
  if (choice.id == 0 && choice.job.empty() && !choice.user)
    return fail("You must specify a --id, --jobid, or --user to clear");
  const auto cleared = send_change(client, {choice});
  if (cleared && arguments.has("verbose")) print_notice("triggers cleared");
  const bool found_none = !cleared && cleared.error().code == ErrorCode::NotFound;
  if (cleared || (found_none && arguments.has("quiet"))) return 0;
  print_stderr(format("slurm_clear_trigger: {}", found_none ? "No such process" : describe(cleared.error())));
  return 1;
}

Result<int> get(Client& client, const Arguments& arguments, const wire::ClearTriggers& choice) {
  const auto reply = client.ask<wire::HookReply>(wire::ListHooks{std::make_shared<const wire::HookQuery>()});
  if (!reply) return report_call("slurm_get_triggers", reply.error());
  const auto print_row = [](const auto&... cells) {
    print(format("{:>7} {:<9} {:>7} {:<35} {:>6} {:<8} {:<5} {}\n", cells...));
  };
  if (!arguments.has("noheader"))
    print_row("TRIG_ID", "RES_TYPE", "RES_ID", "TYPE", "OFFSET", "USER", "FLAGS", "PROGRAM");
  const auto events = events_of(arguments);
  for (const Trigger& trigger : reply->answer->triggers) {
    if ((choice.id != 0 && choice.id != trigger.id) || (!choice.job.empty() && choice.job != trigger.job)) continue;
    if (choice.user.value_or(trigger.owner.uid) != trigger.owner.uid || !std::ranges::includes(trigger.events, events))
      continue;
    std::vector<std::string> names;
    std::string_view subject;
    for (const TriggerEvent event : trigger.events) {
      if (static_cast<std::size_t>(event) >= kEvents.size()) continue;
      names.emplace_back(kEvents[static_cast<std::size_t>(event)].syntax.name);
      subject = kEvents[static_cast<std::size_t>(event)].subject;
    }
    if (!trigger.job.empty()) subject = "job";
    const auto nodes = arguments.value("node");
    if (arguments.has("node") && (subject != "node" || (!nodes.empty() && nodes != trigger.nodes))) continue;
    print_row(trigger.id, subject,
              !trigger.job.empty()     ? trigger.job
              : !trigger.nodes.empty() ? trigger.nodes
                                       : "*",
              join(names), trigger.offset, trigger.owner.user, trigger.permanent ? "PERM" : "",
              printable(trigger.program));
  }
  return 0;
}

Result<int> run(const Arguments& arguments) {
  if (std::ranges::count(std::array{arguments.has("set"), arguments.has("get"), arguments.has("clear")}, true) != 1) {
    return fail("You must use exactly one of the following options: --set, --get or --clear");
  }
  if (!arguments.operands.empty())
    return fail(format("Unrecognized option: {}", printable(arguments.operands.front())));
  const auto choice = read_choice(arguments);
  if (!choice) return fail(choice.error());
  Client client;
  SLUICE_TRY(confirm_cluster(client, arguments));
  if (arguments.has("set")) return set(client, arguments);
  return arguments.has("get") ? get(client, arguments, *choice) : clear(client, arguments, *choice);
}

constexpr QueryCommand kStrigger{"strigger --set|--get|--clear [OPTIONS]", kOptions, nullptr, run};
const Command kCommand{"strigger", [](int argc, char** argv) { return run_query_command(kStrigger, argc, argv); }};

}  // namespace
}  // namespace sluice::cli
