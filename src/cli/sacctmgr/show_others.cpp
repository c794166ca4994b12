// Listings of what is not itself a record of the directory.
#include <pwd.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/time.h"
#include "cli/sacctmgr/table.h"
#include "documents/accounting_status.h"
#include "documents/tres_list.h"
#include "model/federation_state.h"

namespace sluice::cli::sacctmgr {
namespace {

using Texts = std::vector<std::string>;

// For rows that are text already, with a cell for each heading.
Result<int> print_texts(const Shell& shell, const Specification& asked, std::initializer_list<Heading> headings,
                        const std::vector<Texts>& rows, const std::string& usual = {}) {
  SLUICE_TRY(asked.finish());
  std::vector<Column<Texts>> columns;
  Texts names;
  for (const auto& heading : headings) {
    columns.push_back({heading, [index = columns.size()](const Texts& row) { return row[index]; }});
    names.emplace_back(heading.header);
  }
  return print_rows(shell, asked, usual.empty() ? join(names) : usual, columns, rows);
}

}  // namespace

Result<int> show_tres(Shell& shell, Words words) {
  auto asked = Specification::read(words);
  asked.take_flag("WithD/eleted");
  const auto names = asked.take_list("N/ames");
  const auto ids = asked.take_list("I/Ds");
  auto types = asked.take_list("T/ypes");
  if (types.empty()) types = asked.take_names();
  auto all = documents::fetch_tres(shell.client);
  SLUICE_TRY(all);
  std::erase_if(*all, [&](const NumberedTres& one) {
    return !is_wanted(types, type_name(one.tres.type)) || !is_wanted(names, one.tres.name) ||
           !is_wanted(ids, std::to_string(one.id));
  });
  if (shell.data) {
    SLUICE_TRY(asked.finish());
    SLUICE_TRY(shell.data->reply().write(documents::tres_reply(), *all));
    return 0;
  }
  std::vector<Texts> rows;
  rows.reserve(all->size());
  for (const auto& [tres, id, count] : *all)
    rows.push_back({std::string(type_name(tres.type)), tres.name, std::to_string(id)});
  return print_texts(shell, asked, {{"T/ype", "Type", 8}, {"N/ame", "Name", 15}, {"I/D", "ID", 6}}, rows);
}

Result<int> show_transactions(Shell& shell, Words words) {
  auto asked = Specification::read(words);
  const auto start = asked.take_time("S/tart");
  const auto end = asked.take_time("E/nd");
  if (!start || !end) return fail(start ? end.error() : start.error());
  ListTransactions query{*start,
                         *end,
                         {},
                         asked.take_list("Acti/ons"),
                         asked.take_list("Acto/rs"),
                         asked.take_list("C/lusters"),
                         asked.take_list("Acc/ounts Acct"),
                         asked.take_list("U/sers")};
  for (const auto& text : asked.take_list("I/Ds Txn")) {
    const auto id = parse_number<std::uint64_t>(text);
    if (!id) return fail(format("Invalid transaction id: {}", printable(text)));
    query.ids.push_back(*id);
  }
  SLUICE_TRY(asked.finish());
  const auto page = shell.client.gather<TransactionPage>(
      query, [](TransactionPage& all, TransactionPage& next) { move_to_end(all.transactions, next.transactions); });
  if (!page) return fail(page.error());
  std::vector<Texts> rows;
  for (const auto& one : page->transactions) {
    rows.push_back({format_instant(one.time), one.action, one.actor, one.where, one.info, std::to_string(one.id),
                    join(one.clusters)});
  }
  return print_texts(shell, asked,
                     {{"T/imeStamp", "Time", 19},
                      {"Acti/on", "Action", 20},
                      {"Acto/r", "Actor", 10},
                      {"W/here", "Where", 20},
                      {"In/fo", "Info", 20},
                      {"I/D", "ID", 6},
                      {"C/lusters", "Cluster", 10}},
                     rows, "Time,Action,Actor,Where,Info");
}

Result<int> show_problems(Shell& shell, Words words) {
  auto asked = Specification::read(words);
  const auto clusters = asked.take_list("C/lusters");
  const auto accounts = asked.take_list("A/ccounts Acct");
  const auto users = asked.take_list("U/sers");
  const auto fetched = fetch(shell, {.entity = Entity::Association, .where = {.clusters = clusters}});
  if (!fetched) return fail(fetched.error());
  const auto& directory = fetched->directory;
  std::vector<Texts> rows;
  for (const auto id : fetched->page.selected_associations) {
    const auto& one = *directory.association(id);
    if (!one.user.empty() || !directory.children(id).empty() || !is_wanted(accounts, one.account)) continue;
    if (users.empty()) rows.push_back({directory.cluster(one.cluster)->name, one.account, "", "Account has no users"});
  }
  for (const auto entity : {Entity::Account, Entity::User}) {
    const bool of_users = entity == Entity::User;
    const auto owners = fetch(shell, {entity, {.names = of_users ? users : accounts}, true});
    SLUICE_TRY(owners);
    std::set<std::string_view> bare(owners->page.selected_names.begin(), owners->page.selected_names.end());
    for (const auto* one : owners->associations()) bare.erase(of_users ? one->user : one->account);
    for (const auto name : bare) {
      if (of_users && accounts.empty()) rows.push_back({"", "", std::string(name), "User has no Associations"});
      if (!of_users && users.empty()) rows.push_back({"", std::string(name), "", "Account has no Associations"});
    }
  }
  for (const auto& [name, user] : directory.users()) {
    if (!accounts.empty() || !is_wanted(users, name) || ::getpwnam(name.c_str()) != nullptr) continue;
    rows.push_back({"", "", name, "User does not have a uid"});
  }
  return print_texts(
      shell, asked,
      {{"C/luster", "Cluster", 10}, {"A/ccount", "Account", 10}, {"U/ser", "User", 10}, {"P/roblem", "Problem", 40}},
      rows);
}

Result<int> show_federations(Shell& shell, Words words) {
  auto asked = Specification::read(words);
  const bool as_tree = asked.take_flag("T/ree");
  asked.take_flag("WithD/eleted");
  const auto members = asked.take_list("Cl/usters");
  auto names = asked.take_list("F/ederations");
  auto more = asked.take_names();
  move_to_end(names, more);
  const auto fetched = fetch(shell, {.entity = Entity::Federation});
  SLUICE_TRY(fetched);
  std::map<std::string, std::map<std::string, const ClusterRecord*>> federations;
  for (const auto& cluster : fetched->page.records.clusters) {
    for (const auto& name : cluster->federations) federations[name];
    if (!cluster->federation.empty()) federations[cluster->federation][cluster->name] = cluster.get();
  }
  std::vector<Texts> rows;
  for (const auto& [name, clusters] : federations) {
    const auto is_asked_for = [&](const auto& entry) { return is_wanted(members, entry.second->name); };
    if (!is_wanted(names, name) || (!members.empty() && std::ranges::none_of(clusters, is_asked_for))) continue;
    if (as_tree || clusters.empty()) rows.push_back({name, "", "", "", "", ""});
    for (const auto& [member, cluster] : clusters) {
      rows.push_back({as_tree ? "" : name, member, std::to_string(cluster->federation_index), join(cluster->features),
                      federation_state_name(*cluster), std::to_string(federation_state_number(*cluster))});
    }
  }
  return print_texts(shell, asked,
                     {{"Fed/eration N/ame", "Federation", 10},
                      {"C/luster", "Cluster", 10},
                      {"I/D Ind/ex", "ID", 2},
                      {"Fea/tures", "Features", 20},
                      {"FedS/tate", "FedState", 12},
                      {"FedStateR/aw", "FedStateRaw", 11}},
                     rows, "Federation,Cluster,ID,Features,FedState");
}

// The queue and the history are one store, so no job can be left behind as running.
Result<int> show_runaway_jobs(Shell& shell, Words /*words*/) {
  const auto pong = shell.client.ask<wire::Pong>(wire::Ping{});
  if (!pong) return fail(pong.error());
  print(format("Runaway Jobs: No runaway jobs found on cluster {}\n", pong->cluster_name));
  return 0;
}

Result<int> show_configuration(Shell& shell, Words /*words*/) {
  const auto text = shell.client.ask<wire::ConfigText>(wire::ShowConfig{});
  if (!text) return fail(text.error());
  print(format("Configuration data as of {}\n", format_instant(wall_clock())));
  constexpr std::string_view kStarts[] = {"AccountingStor", "Archive",     "AuthType",  "BOOT_TIME",
                                          "ClusterName",    "PrivateData", "Purge",     "SLURM_CONF",
                                          "SLURM_VERSION",  "SlurmUser",   "TrackWCKey"};
  for (const auto& [key, value] : text->settings) {
    if (std::ranges::any_of(kStarts, [&](auto start) { return key.starts_with(start); })) {
      print(format("{:22} = {}\n", key, printable(value)));
    }
  }
  return 0;
}

// There are no calls to a second daemon and no roll-ups to count.
Result<int> show_statistics(Shell& shell, Words /*words*/) {
  if (shell.data) {
    auto reply = shell.data->reply();
    SLUICE_TRY(documents::write_accounting_statistics(shell.client, reply));
    return 0;
  }
  const auto fetched = fetch(shell, {.entity = Entity::Association});
  if (!fetched) return fail(fetched.error());
  const auto& records = fetched->page.records;
  const auto live = [](const auto& list) {
    return std::ranges::count(list, false, [](auto& one) { return one->deleted; });
  };
  print(format("sacctmgr show stats output at {}\n\nRecords\n", format_instant(wall_clock())));
  print(format("\tClusters:     {}\n\tAssociations: {}\n\tUsers:        {}\n\tQOS:          {}\n",
               live(records.clusters), live(records.associations), live(records.users), live(records.qos)));
  return 0;
}

}  // namespace sluice::cli::sacctmgr
