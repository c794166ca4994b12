#include <algorithm>
#include <optional>

#include "accounting/spelling.h"
#include "cli/command.h"
#include "cli/query/common.h"
#include "cli/sacctmgr/shell.h"
#include "documents/accounting_status.h"

namespace sluice::cli::sacctmgr {
namespace {

using accounting::full_name;
using accounting::spells;
using Verb = AccountChange::Verb;

constexpr OptionSyntax kOptions[] = {
    {"associations", 's', "", "", "list accounts and users with their associations"},
    {"immediate", 'i', "", "", "commit changes without asking"},
    kJsonOption,
    {"noheader", 'n', "", "", "no header"},
    {"parsable", 'p', "", "", "put | after each value"},
    {"parsable2", 'P', "", "", "put | between values"},
    {"quiet", 'Q', "", "", "no messages but errors"},
    {"readonly", 'r', "", "", "refuse to change anything"},
    {"verbose", 'v', "", "", "undo --quiet"},
    kYamlOption,
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
    kUsageOption,
    kVersionOption,
};

struct Subject {
  std::string_view spellings;
  Handler* show = nullptr;
  std::optional<Entity> entity;  // If the directory has it.
  Handler* modify = nullptr;     // If it has not.
};

constexpr Subject kSubjects[] = {
    {"Ac/count Accounts Acct", show_accounts, Entity::Account},
    {"As/sociation Associations", show_associations, Entity::Association},
    {"Cl/uster Clusters", show_clusters, Entity::Cluster},
    {"Con/figuration", show_configuration},
    {"Coo/rdinator Coordinators", nullptr, Entity::Coordinator},
    {"E/vent Events", show_events},
    {"I/nstance Instances", show_instances},
    {"F/ederation Federations", show_federations, Entity::Federation},
    {"J/ob Jobs", nullptr, std::nullopt, modify_jobs},
    {"P/roblem Problems", show_problems},
    {"Q/OS", show_qos, Entity::Qos},
    {"Rese/rvation Reservations", show_reservations},
    {"Reso/urce Resources", show_resources, Entity::Resource},
    {"Ru/nawayJobs O/rphanJobs L/ostJobs", show_runaway_jobs},
    {"S/tats", show_statistics},
    {"Tra/nsaction Transactions Txn", show_transactions},
    {"Tre/s", show_tres},
    {"U/ser Users", show_users, Entity::User},
    {"W/CKey WCKeys", show_wckeys, Entity::Wckey},
};

std::string subjects_with(bool (*fits)(const Subject&)) {
  std::vector<std::string> names;
  for (const auto& subject : kSubjects) {
    if (fits(subject)) names.push_back(full_name(subject.spellings));
  }
  return join(names, ", ");
}

bool can_be_shown(const Subject& subject) { return subject.show != nullptr; }
bool is_record(const Subject& subject) { return subject.entity.has_value(); }
bool can_be_modified(const Subject& subject) { return subject.entity || subject.modify != nullptr; }

Result<const Subject*> find_subject(Words words, std::string_view command, bool (*fits)(const Subject&)) {
  for (const auto& subject : kSubjects) {
    if (!words.empty() && fits(subject) && spells(subject.spellings, words[0])) return &subject;
  }
  return fail(format("No valid entity in {} command\nInput line must include one of {}", command, subjects_with(fits)));
}

bool has_data_form(const Subject& subject) {
  constexpr Handler* kWithOne[] = {show_accounts,   show_associations, show_clusters, show_qos,
                                   show_statistics, show_tres,         show_users,    show_wckeys};
  return std::ranges::count(kWithOne, subject.show) != 0;
}

Result<int> show(Shell& shell, Words words) {
  const auto subject = find_subject(words, "list", can_be_shown);
  if (subject && shell.data && !has_data_form(**subject)) {
    return fail(format("--json and --yaml show only {}", subjects_with(has_data_form)));
  }
  return subject ? (*subject)->show(shell, words.subspan(1)) : fail(subject.error());
}

template <Verb Which>
Result<int> change_subject(Shell& shell, Words words) {
  const auto* name = Which == Verb::Add ? "add" : Which == Verb::Modify ? "modify" : "delete";
  const auto subject = find_subject(words, name, Which == Verb::Modify ? can_be_modified : is_record);
  if (!subject) return fail(subject.error());
  const auto entity = (*subject)->entity;
  return entity ? change(shell, Which, *entity, words.subspan(1)) : (*subject)->modify(shell, words.subspan(1));
}

template <bool Shell::* Mode, bool Value>
Result<int> set_mode(Shell& shell, Words /*words*/) {
  shell.*Mode = Value;
  return 0;
}

Result<int> ping(Shell& shell, Words /*words*/) {
  if (shell.data) {
    auto reply = shell.data->reply();
    SLUICE_TRY(documents::write_accounting_ping(shell.client, reply));
    return 0;
  }
  const auto pong = shell.client.ping();
  print(format("slurmdbd(primary) at {} is {}\n", pong ? pong->controller_host : "localhost", pong ? "UP" : "DOWN"));
  return pong ? 0 : 1;
}

Result<int> reconfigure(Shell& shell, Words /*words*/) {
  SLUICE_TRY(shell.client.ask<wire::Done>(wire::Reconfigure{}));
  return 0;
}

Result<int> roll_up(Shell& shell, Words /*words*/) {
  shell.say(" Reports are always up to date, so there is nothing to roll up.");
  return 0;
}

Result<int> no_daemon(Shell& /*shell*/, Words /*words*/) {
  return fail("That is not supported: accounting is a part of the controller, and has no daemon of its own.");
}

Result<int> version(Shell& /*shell*/, Words /*words*/) {
  print_slurm_version();
  return 0;
}

Handler help;

struct Action {
  std::string_view spellings;
  Handler* run;
  std::string_view help;  // Its arguments, a tab, and what it does.
  bool writes = false;
};

constexpr Action kCommands[] = {
    {"a/dd cr/eate", change_subject<Verb::Add>, "ENTITY NAMES KEY=VALUE...\tadd records; also create", true},
    {"ar/chive", archive, "dump [KINDS] [KEY=VALUE...] | load File=PATH\tpurge old records, or load them", true},
    {"as/sociations", set_mode<&Shell::with_associations, true>, "\tas --associations"},
    {"cl/ear shutdown", no_daemon, ""},
    {"d/elete rem/ove", change_subject<Verb::Delete>, "ENTITY [where] CONDITIONS\tdelete records; also remove", true},
    {"du/mp", dump, "CLUSTER [File=PATH]\twrite the QOS and the tree of accounts to a file"},
    {"exi/t quit", set_mode<&Shell::done, true>, "\tleave the interactive mode; also quit"},
    {"h/elp", help, "\tthis text"},
    {"lo/ad", load, "[File=]PATH [clean] [Cluster=NAME]\tmake the records match such a file", true},
    {"m/odify u/pdate", change_subject<Verb::Modify>, "ENTITY [where] CONDITIONS set KEY=VALUE...\talso update", true},
    {"pi/ng", ping, "\twhether the controller answers"},
    {"quie/t", set_mode<&Shell::quiet, true>, "\tas --quiet"},
    {"rec/onfigure", reconfigure, "\tread the configuration again", true},
    {"ro/llup", roll_up, ""},
    {"s/how l/ist", show, "ENTITY [CONDITIONS] [Format=FIELD[%WIDTH],...]\talso list"},
    {"verb/ose", set_mode<&Shell::quiet, false>, "\tas --verbose"},
    {"vers/ion", version, "\tas --version"},
};

Result<int> perform(Shell& shell, Words words) {
  const auto* command =
      std::ranges::find_if(kCommands, [&](const auto& one) { return spells(one.spellings, words[0]); });
  if (command == std::end(kCommands)) return fail(format("invalid keyword: {}", printable(words[0])));
  if (command->writes && shell.read_only) return fail("Can't run this command in readonly mode.");
  if (command->writes && shell.data) return fail("--json and --yaml are only for commands that change nothing.");
  return command->run(shell, words.subspan(1));
}

int execute(Shell& shell, Words words) {
  const auto status = perform(shell, words);
  if (status) return *status;
  const auto& error = status.error();
  const auto message = error.code == ErrorCode::Other ? error.detail : "Error with request: " + describe(error);
  for (const auto line : split(message, "\n")) print_stderr(" " + printable(line));
  return 1;
}

Result<int> run(const Arguments& arguments) {
  Shell shell{.client = Client(),
              .with_header = !arguments.has("noheader"),
              .with_associations = arguments.has("associations"),
              .immediate = arguments.has("immediate"),
              .quiet = arguments.prefers("quiet", "verbose"),
              .read_only = arguments.has("readonly")};
  if (arguments.has("parsable2")) shell.style.kind = render::ReportStyle::Delimited;
  if (arguments.prefers("parsable", "parsable2")) shell.style.kind = render::ReportStyle::DelimitedWithLast;
  auto data = read_data_output(shell.client, arguments);
  SLUICE_TRY(data);
  shell.data = std::move(*data);
  if (!arguments.operands.empty()) return execute(shell, arguments.operands);
  return converse(shell.done, [&](Words words) { return execute(shell, words); });
}

std::string commands_help() {
  std::string text = "Commands, which may be abbreviated. Without one, they are read from standard input.\n";
  for (const auto& command : kCommands) {
    const auto [arguments, about] = split_once(command.help, '\t');
    if (about) text += format("  {:54} {}\n", format("{} {}", full_name(command.spellings), arguments), *about);
  }
  return text + format("Entities to change: {}\nEntities to show: {}\n", subjects_with(can_be_modified),
                       subjects_with(can_be_shown));
}

constexpr QueryCommand kSacctmgr{"sacctmgr [OPTIONS] [COMMAND]", kOptions, commands_help, run};

Result<int> help(Shell& /*shell*/, Words /*words*/) {
  print(help_of(kSacctmgr));
  return 0;
}

const Command kCommand{"sacctmgr", [](int argc, char** argv) { return run_query_command(kSacctmgr, argc, argv); }};

}  // namespace
}  // namespace sluice::cli::sacctmgr
