// Listings of the directory's records.
#include <algorithm>
#include <map>
#include <unordered_set>

#include "accounting/selection.h"
#include "cli/sacctmgr/columns.h"
#include "documents/account_records.h"

namespace sluice::cli::sacctmgr {
namespace {

constexpr std::string_view kDeleted = "WithD/eleted";
constexpr std::string_view kAssociationLimits =
    ",Share,Priority,GrpJobs,GrpTRES,GrpSubmit,GrpWall,GrpTRESMins,MaxJobs,MaxTRES,MaxTRESPerNode,MaxSubmit,MaxWall,"
    "MaxTRESMins,QOS,DefaultQOS,GrpTRESRunMins";
constexpr std::string_view kClusterLimits =
    ",Share,GrpJobs,GrpTRES,GrpSubmit,MaxJobs,MaxTRES,MaxSubmit,MaxWall,QOS,DefaultQOS";
constexpr std::string_view kAssociationsOfAccount =
    ",Cluster,ParentName,User,Share,Priority,GrpJobs,GrpNodes,GrpCPUs,GrpMem,GrpSubmit,GrpWall,GrpCPUMins";
constexpr std::string_view kAssociationsOfUser = ",Cluster,Account,Partition,Share,Priority";
constexpr std::string_view kJobLimits = ",MaxJobs,MaxNodes,MaxCPUs,MaxSubmit,MaxWall,MaxCPUMins,QOS,DefaultQOS";
constexpr std::string_view kQosFormat =
    "Name,Priority,GraceTime,Preempt,PreemptExemptTime,PreemptMode,Flags,UsageThreshold,UsageFactor,GrpTRES,"
    "GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpSubmit,GrpWall,MaxTRES,MaxTRESPerNode,MaxTRESMins,MaxWall,MaxTRESPU,"
    "MaxJobsPU,MaxSubmitPU,MaxTRESPA,MaxTRESRunMinsPA,MaxTRESRunMinsPU,MaxJobsPA,MaxSubmitPA,MinTRES";

Result<int> print_data(Shell& shell, documents::RecordQuery query) {
  const auto listing = documents::fetch_records(shell.client, std::move(query));
  SLUICE_TRY(listing);
  auto reply = shell.data->reply();
  SLUICE_TRY(documents::write_records(*listing, reply));
  return 0;
}

// A listing of associations, or of the accounts, users or clusters that have them.
class TreeListing {
 public:
  TreeListing(Shell& shell, Entity entity, Words words) : shell_(shell), asked_(Specification::read(words)) {
    style_.without_parents = asked_.take_flag("WOPI/nfo");
    style_.own_values_only = asked_.take_flag("WOPL/imits") || style_.without_parents;
    style_.raw_qos = asked_.take_flag("WithR/awQOSLevel");
    style_.indented = entity == Entity::Association && asked_.take_flag("Tree");
    with_limits_ = !asked_.take_flag("WOL/imits");
    with_federation_ = asked_.take_flag("WithF/ed");
    request_ = {.entity = entity,
                .with_associations = asked_.take_flag("WithA/ssociations") || shell.with_associations,
                .with_coordinators = asked_.take_flag("WithC/oordinators"),
                .only_defaults = asked_.take_flag("OnlyD/efaults")};
    const bool with_deleted = asked_.take_flag(kDeleted);
    const bool with_subaccounts = asked_.take_flag("WithS/ubAccounts");
    request_.where = asked_.take_selection(entity);
    request_.where.with_deleted = with_deleted;
    request_.where.with_subaccounts = with_subaccounts;
  }

  Result<int> print() {
    SLUICE_TRY(asked_.finish());
    if (shell_.data)
      return print_data(shell_, {request_, style_.own_values_only, style_.without_parents, style_.raw_qos});
    auto fetched = fetch(shell_, request_);
    if (!fetched) return fail(fetched.error());
    const auto& directory = fetched->directory;
    const auto format = asked_.format.empty() ? usual_format(fetched->page.own_cluster) : asked_.format;
    return print_table(shell_, format, tree_columns(*fetched, style_), [&](auto print_row) {
      for (auto row : rows_of(*fetched)) {
        Association full;
        if (row.association != nullptr && !style_.own_values_only) {
          row.association = &(full = accounting::with_inherited(directory, *row.association));
        }
        print_row(row);
      }
    });
  }

 private:
  std::string usual_format(const ClusterFacts& own) const {
    const auto when = [](bool wanted, std::string_view names) { return wanted ? names : ""; };
    const bool associations = request_.with_associations;
    const auto coordinators = when(request_.with_coordinators, ",Coordinators");
    switch (request_.entity) {
      case Entity::Cluster:
        return format("Cluster,ControlHost,ControlPort,RPC{}{}", when(with_limits_, kClusterLimits),
                      when(with_federation_, ",Federation,ID,Features,FedState"));
      case Entity::Account:
        return format("Account,Description,Organization{}{}{}", when(associations, kAssociationsOfAccount),
                      when(associations, kJobLimits), coordinators);
      case Entity::User:
        return format("User,DefaultAccount{},AdminLevel{}{}{}", when(own.tracks_wckeys, ",DefaultWCKey"),
                      when(associations, kAssociationsOfUser), when(associations, kJobLimits), coordinators);
      default: return format("Cluster,Account,User,Partition{}", when(with_limits_, kAssociationLimits));
    }
  }

  std::vector<TreeRow> association_rows(const Fetched& fetched) const {
    const auto& directory = fetched.directory;
    const auto& ids = fetched.page.selected_associations;
    const std::unordered_set<AssociationId> listed(ids.begin(), style_.indented ? ids.end() : ids.begin());
    std::vector<TreeRow> rows;
    for (const auto* association : fetched.associations()) {
      auto& row = rows.emplace_back(association);
      for (const auto* at = association; listed.contains(at->parent); at = directory.parent(*at)) ++row.indent;
      if (request_.entity == Entity::Cluster) row.cluster = directory.cluster(association->cluster);
      if (request_.entity == Entity::Association) row.user = directory.find_user(association->user);
    }
    return rows;
  }

  std::vector<TreeRow> rows_of(const Fetched& fetched) const {
    auto associations = association_rows(fetched);
    const bool of_users = request_.entity == Entity::User;
    if (!of_users && request_.entity != Entity::Account) return associations;
    std::map<std::string_view, std::vector<const Association*>> by_owner;
    for (const auto& row : associations) {
      by_owner[of_users ? row.association->user : row.association->account].push_back(row.association);
    }
    const auto& [page, directory, by_name] = fetched;
    std::vector<TreeRow> rows;
    for (std::size_t index = 0; index < page.selected_names.size(); ++index) {
      const auto& name = page.selected_names[index];
      TreeRow row{.account = of_users ? nullptr : directory.accounts().at(name).get(),
                  .user = of_users ? directory.users().at(name).get() : nullptr};
      if (index < page.coordinators.size()) row.coordinators = page.coordinators[index];
      if (!by_owner.contains(name)) rows.push_back(row);
      for (const auto* association : by_owner[name]) rows.emplace_back(row).association = association;
    }
    return rows;
  }

  Shell& shell_;
  Specification asked_;
  ListAccounts request_;
  TreeStyle style_;
  bool with_limits_ = true;
  bool with_federation_ = false;
};

Result<ListAccounts> read_plain(Specification& asked, Entity entity) {
  const bool with_deleted = asked.take_flag(kDeleted);
  ListAccounts request{entity, asked.take_selection(entity)};
  request.where.with_deleted = with_deleted;
  SLUICE_TRY(asked.finish());
  return request;
}

}  // namespace

Result<int> show_accounts(Shell& shell, Words words) { return TreeListing(shell, Entity::Account, words).print(); }
Result<int> show_clusters(Shell& shell, Words words) { return TreeListing(shell, Entity::Cluster, words).print(); }
Result<int> show_users(Shell& shell, Words words) { return TreeListing(shell, Entity::User, words).print(); }
Result<int> show_associations(Shell& shell, Words words) {
  return TreeListing(shell, Entity::Association, words).print();
}

Result<int> show_qos(Shell& shell, Words words) {
  auto asked = Specification::read(words);
  const auto request = read_plain(asked, Entity::Qos);
  SLUICE_TRY(request);
  if (shell.data) return print_data(shell, {*request});
  const auto fetched = fetch(shell, *request);
  if (!fetched) return fail(fetched.error());
  std::vector<Column<const Qos*>> columns{
      {{"N/ame Q/OS", "Name", 10}, [](const Qos* qos) { return qos->name; }},
      {{"I/D", "ID", 6}, [](const Qos* qos) { return std::to_string(qos->id); }},
  };
  add_key_columns<Qos>(columns, fetched->directory, [](const Qos* qos) { return qos; });
  return print_rows(shell, asked, kQosFormat, columns, fetched->qos());
}

Result<int> show_wckeys(Shell& shell, Words words) {
  auto asked = Specification::read(words);
  const auto request = read_plain(asked, Entity::Wckey);
  SLUICE_TRY(request);
  if (shell.data) return print_data(shell, {*request});
  const auto fetched = fetch(shell, *request);
  if (!fetched) return fail(fetched.error());
  const auto& directory = fetched->directory;
  const std::vector<Column<const Wckey*>> columns{
      {{"W/CKeys N/ame", "WCKey", 10}, [](const Wckey* key) { return key->name; }},
      {{"C/lusters", "Cluster", 10}, [&](const Wckey* key) { return directory.cluster(key->cluster)->name; }},
      {{"U/sers", "User", 10}, [](const Wckey* key) { return key->user; }},
      {{"I/D", "ID", 6}, [](const Wckey* key) { return std::to_string(key->id); }},
  };
  return print_rows(shell, asked, "WCKey,Cluster,User", columns, fetched->wckeys());
}

Result<int> show_resources(Shell& shell, Words words) {
  auto asked = Specification::read(words);
  const auto clusters = asked.take_list("Cl/usters");
  const bool by_cluster = asked.take_flag("WithC/lusters") || !clusters.empty();
  const auto request = read_plain(asked, Entity::Resource);
  const auto fetched = request ? fetch(shell, *request) : fail(request.error());
  if (!fetched) return fail(fetched.error());
  struct Row {
    const LicenseResource* resource;
    std::string cluster;
    std::string allowed;
  };
  std::vector<Column<Row>> columns{
      {{"N/ames", "Name", 10}, [](const Row& row) { return row.resource->name; }},
      {{"S/erver", "Server", 10}, [](const Row& row) { return row.resource->server; }},
      {{"T/ype", "Type", 8}, [](const Row&) { return "License"; }},
      {{"I/D", "ID", 6}, [](const Row& row) { return std::to_string(row.resource->id); }},
      {{"L/astConsumed", "LastConsumed", 12}, [](const Row&) { return "0"; }},
      {{"Alloc/ated", "Allocated", 9}, [](const Row& row) { return std::to_string(allocated(*row.resource)); }},
      {{"Cl/usters", "Cluster", 10}, [](const Row& row) { return row.cluster; }},
      {{"Allow/ed Per/centAllowed", "Allowed", 8}, [](const Row& row) { return row.allowed; }},
  };
  add_key_columns<LicenseResource>(columns, fetched->directory, [](const Row& row) { return row.resource; });
  std::vector<Row> rows;
  for (const auto* resource : fetched->resources()) {
    if (!by_cluster) rows.push_back({resource});
    for (const auto& [cluster, allowed] : resource->shares) {
      const auto& name = fetched->directory.cluster(cluster)->name;
      const bool named = std::ranges::any_of(clusters, [&](const auto& given) { return iequals(given, name); });
      if (by_cluster && (named || clusters.empty())) rows.push_back({resource, name, std::to_string(allowed)});
    }
  }
  const auto usual =
      format("Name,Server,Type,Count,LastConsumed,Allocated,ServerType{},Flags", by_cluster ? ",Cluster,Allowed" : "");
  return print_rows(shell, asked, usual, columns, rows);
}

}  // namespace sluice::cli::sacctmgr
