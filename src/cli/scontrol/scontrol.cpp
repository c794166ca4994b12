#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <utility>

#include "cli/command.h"
#include "cli/query/clusters.h"
#include "cli/query/common.h"
#include "cli/scontrol/shell.h"

namespace sluice::cli::scontrol {
namespace {

constexpr OptionSyntax kOptions[] = {
    {"all", 'a', "", "SCONTROL_ALL", "include hidden partitions, and their jobs and nodes"},
    kClustersOption,
    {"details", 'd', "", "", "show more, such as a job's CPUs on each node"},
    {"federation", 0, "", "SCONTROL_FEDERATION", kFederationHelp},
    {"future", 'F', "", "SCONTROL_FUTURE", "include nodes in the FUTURE state"},
    {"hide", 0, "", "", "leave out hidden partitions (the default)"},
    kJsonOption,
    {"local", 0, "", "SCONTROL_LOCAL", kLocalHelp},
    {"oneliner", 'o', "", "", "one line for each record"},
    {"quiet", 'Q', "", "", "no messages; the status tells"},
    {"sibling", 0, "", "SCONTROL_SIBLING", kSiblingHelp},
    {"uid", 'u', "USER", "", "act as this user (root only)"},
    {"verbose", 'v', "", "", "undo --quiet"},
    kYamlOption,
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
    kUsageOption,
    kVersionOption,
};

template <JobVerb Verb>
int control(Shell& shell, Words words) {
  return control_jobs(shell, Verb, words);
}

template <bool Shell::* Mode, bool Value>
int set_mode(Shell& shell, Words /*words*/) {
  shell.*Mode = Value;
  return 0;
}

template <bool render::DetailStyle::* Mode>
int set_style(Shell& shell, Words /*words*/) {
  shell.style.*Mode = true;
  return 0;
}

int send(Shell& shell, std::string_view call, RequestBody request) {
  const auto done = shell.client.ask<wire::Done>(std::move(request));
  return done ? 0 : shell.complain(format("{} error", call), done.error());
}

int reconfigure(Shell& shell, Words /*words*/) { return send(shell, "slurm_reconfigure", wire::Reconfigure{}); }
int set_debug(Shell& shell, Words words) { return send(shell, "slurm_set_debug_level", wire::SetLogLevel{words[0]}); }

int shut_down(Shell& shell, Words words) {
  if (!words.empty() && !iequals(words[0], "slurmctld") && !iequals(words[0], "controller")) {
    return shell.complain(format("invalid shutdown argument:{}", words[0]));
  }
  return send(shell, "slurm_shutdown", wire::Shutdown{});
}

int take_over(Shell& shell, Words words) {
  const auto index = words.empty() ? 1 : parse_number<std::uint32_t>(words[0]);
  if (!index) return shell.complain(format("takeover: invalid backup controller index ({})", printable(words[0])));
  return send(shell, "slurm_takeover", wire::Takeover{*index});
}

int choose_cluster(Shell& shell, Words words) {
  const auto name = confirm_cluster(shell.client, words.empty() ? "" : words[0]);
  if (name && !words.empty()) shell.view = wire::FederationView::Local;
  return name ? 0 : shell.complain("scontrol: error", name.error());
}

int version(Shell& /*shell*/, Words /*words*/) {
  print_slurm_version();
  return 0;
}

int help(Shell& shell, Words words);

constexpr Action kCommands[] = {
    {{"abort", 5}},
    {{"all", 2}, set_mode<&Shell::with_hidden, true>, 0, 0, "", "as --all"},
    {{"cancel_reboot", 3}, cancel_reboot, 1, 1, "NODES", "call off reboots that have not been issued"},
    {{"cluster", 2}, choose_cluster, 0, 1, "NAME", "as --clusters"},
    {{"completing", 2}, show_completing, 0, 0, "", "jobs that are ending, and the nodes that they wait for"},
    {{"create", 2}, create, 1, kAnyNumber, "PartitionName=NAME KEY=VALUE...", "add a partition"},
    {{"delete", 3}, remove, 1, 2, "PartitionName=NAME", "remove a partition"},
    {{"details", 1}, set_style<&render::DetailStyle::more>, 0, 0, "", "as --details"},
    {{"errnumstr", 2}, describe_error_number, 1, 1, "NUMBER", "the text of an error"},
    {{"exit", 1}, set_mode<&Shell::done, true>, 0, 0, "", "leave the interactive mode"},
    {{"fsdampeningfactor", 3}},
    {{"getaddrs", 4}, get_addresses, 1, 1, "NODES", "the nodes' addresses"},
    {{"getent", 4}},
    {{"help", 2}, help, 0, 0, "", "this text"},
    {{"hide", 2}, set_mode<&Shell::with_hidden, false>, 0, 0, "", "as --hide"},
    {{"hold", 4}, control<JobVerb::Hold>, 1, kAnyNumber, "JOBS | JobName=NAME", "keep jobs from starting"},
    {{"listjobs", 5}, list_local_jobs, 0, 1, "[NODE]", "the jobs that have processes on this node"},
    {{"liststeps", 5}, list_local_steps, 0, 1, "[NODE]", "the steps that have processes on this node"},
    {{"listpids", 1}, list_processes, 0, 2, "[JOB[.STEP]] [NODE]", "jobs' processes on this node"},
    {{"notify", 1}, notify, 2, kAnyNumber, "JOB MESSAGE", "write to a job's standard error"},
    {{"oneliner", 1}, set_style<&render::DetailStyle::one_line>, 0, 0, "", "as --oneliner"},
    {{"pidinfo", 3}, describe_process, 1, 1, "PID", "the job of a process on this node"},
    {{"ping", 3}, ping, 0, 0, "", "whether each controller answers; with -d, which is in control"},
    {{"power", 2},
     change_power,
     2,
     5,
     "{up | down [asap | force]} NODES [Action=NAME] [Reason=TEXT]",
     "power nodes up or down"},
    {{"quiet", 4}, set_mode<&Shell::quiet, true>, 0, 0, "", "as --quiet"},
    {{"quit", 1}, set_mode<&Shell::done, true>, 0, 0, "", "leave the interactive mode"},
    {{"reboot", 3},
     reboot,
     0,
     6,
     "[ASAP] [FORCE] [nextstate=RESUME|DOWN] [reason=TEXT] [action=NAME] NODES",
     "reboot nodes once they are idle"},
    {{"reconfigure", 3}, reconfigure, 0, 0, "", "read slurm.conf again"},
    {{"release", 3}, control<JobVerb::Release>, 1, kAnyNumber, "JOBS | JobName=NAME", "undo a hold"},
    {{"requeue", 3}, control<JobVerb::Requeue>, 1, kAnyNumber, "[Incomplete] JOBS", "run batch jobs again"},
    {{"requeuehold", 8}, control<JobVerb::RequeueHold>, 1, kAnyNumber, "[State=SpecialExit] JOBS", "the same, held"},
    {{"resume", 3}, control<JobVerb::Resume>, 1, kAnyNumber, "JOBS", "continue suspended jobs"},
    {{"schedloglevel", 3}},
    {{"setdebug", 4}, set_debug, 1, 1, "LEVEL", "set the controller's log level"},
    {{"setdebugflags", 9}},
    {{"show", 3}, show, 1, kAnyNumber},
    {{"shutdown", 8}, shut_down, 0, 1, "[slurmctld]", "stop the controller and its standbys"},
    {{"suspend", 2}, control<JobVerb::Suspend>, 1, kAnyNumber, "JOBS", "stop running jobs for now"},
    {{"takeover", 8}, take_over, 0, 1, "[INDEX]", "pass control to that SlurmctldHost; 1 is the first backup"},
    {{"token", 3}, make_token, 0, 2, "[username=USER] [lifespan=SECONDS]", "a JSON web token for REST"},
    {{"top", 3}, control<JobVerb::Top>, 1, kAnyNumber, "JOBS", "put jobs ahead of their owner's others"},
    {{"uhold", 2},
     control<JobVerb::UserHold>,
     1,
     kAnyNumber,
     "JOBS | JobName=NAME",
     "a hold that the owner may release"},
    {{"update", 1},
     update,
     1,
     kAnyNumber,
     "KEY=VALUE...",
     "change what JobId, StepId, NodeName or PartitionName names"},
    {{"verbose", 4}, set_mode<&Shell::quiet, false>, 0, 0, "", "as --verbose"},
    {{"version", 4}, version, 0, 0, "", "as --version"},
    {{"wait_job", 2}, wait_for_start, 1, 1, "JOB", "wait until a job's nodes are ready"},
    {{"write", 5},
     write,
     1,
     3,
     "batch_script JOB [FILE | -] | config [FILE]",
     "save a job's script, or the configuration"},
};

int execute(Shell& shell, Words words) {
  const auto* command = find_action(kCommands, words[0]);
  if (command == nullptr) return shell.complain(format("invalid keyword: {}", words[0]));
  return perform(shell, *command, words[0], words.subspan(1));
}

// The controller learns from the kernel who calls, so this comes before connecting.
Result<> become(const std::string& name) {
  const auto number = parse_number<UserId>(name);
  const auto* user = number ? ::getpwuid(*number) : ::getpwnam(name.c_str());
  if (user == nullptr) return fail(format("Invalid user name: {}", printable(name)));
  const auto uid = user->pw_uid;
  const auto gid = user->pw_gid;
  if (uid == ::geteuid()) return {};
  if (::initgroups(std::string(user->pw_name).c_str(), gid) == 0 && ::setgid(gid) == 0 && ::setuid(uid) == 0) return {};
  return fail_errno(format("Cannot act as {}", printable(name)));
}

Result<int> run(const Arguments& arguments) {
  if (arguments.has("uid")) SLUICE_TRY(become(std::string(arguments.value("uid"))));
  Shell shell{.client = Client(),
              .style = {.one_line = arguments.has("oneliner"), .more = arguments.has("details")},
              .with_hidden = arguments.prefers("all", "hide"),
              .with_future = arguments.has("future"),
              .quiet = arguments.prefers("quiet", "verbose"),
              .view = federation_view(arguments)};
  SLUICE_TRY(confirm_cluster(shell.client, arguments));
  auto data = read_data_output(arguments);
  SLUICE_TRY(data);
  shell.data = std::move(*data);
  if (!arguments.operands.empty()) return execute(shell, arguments.operands);
  return converse(shell.done, [&](Words words) { return execute(shell, words); });
}

std::string commands_help() {
  return format("Commands, which may be abbreviated. Without one, they are read from standard input.\n{}{}",
                describe_actions(entities(), "show "), describe_actions(kCommands, ""));
}

constexpr QueryCommand kScontrol{"scontrol [OPTIONS] [COMMAND]", kOptions, commands_help, run};

int help(Shell& /*shell*/, Words /*words*/) {
  print(help_of(kScontrol));
  return 0;
}

const Command kCommand{"scontrol", [](int argc, char** argv) { return run_query_command(kScontrol, argc, argv); }};

}  // namespace
}  // namespace sluice::cli::scontrol
