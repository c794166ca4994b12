#include "cli/sacctmgr/columns.h"

#include <algorithm>
#include <map>
#include <memory>

#include "accounting/selection.h"
#include "model/federation_state.h"
#include "wire/requests.h"

namespace sluice::cli::sacctmgr {
namespace {

using Row = const TreeRow&;
using Columns = std::vector<Column<TreeRow>>;

auto of_association(auto get) {
  return [get](Row row) { return row.association != nullptr ? std::string(get(*row.association)) : ""; };
}

std::string qos_ids(const Association& association) {
  std::vector<std::string> ids;
  ids.reserve(association.qos.added.size());
  for (const auto id : association.qos.added) ids.push_back(std::to_string(id));
  return join(ids);
}

// A linked cluster is asked only if a column needs its facts. Those of any other are blank.
class FactsOfClusters {
 public:
  explicit FactsOfClusters(const ClusterFacts& own) : own_(own) {}

  const ClusterFacts& of(const ClusterRecord& cluster) {
    if (cluster.id == kOwnCluster) return own_;
    const auto [facts, is_new] = others_.try_emplace(cluster.name);
    if (!is_new) return facts->second;
    auto client = Client::of(cluster.name);
    const auto fetched =
        documents::fetch_accounts(client, {.entity = Entity::Cluster, .where = {.names = {cluster.name}}});
    if (fetched) facts->second = fetched->page.own_cluster;
    return facts->second;
  }

 private:
  ClusterFacts own_;
  std::map<std::string, ClusterFacts> others_;
};

void add_cluster_columns(Columns& columns, const ClusterFacts& own) {
  using Facts = const ClusterFacts&;
  const auto all = std::make_shared<FactsOfClusters>(own);
  const auto add = [&](Heading heading, std::string (*get)(Facts)) {
    columns.push_back({heading, [=](Row row) { return row.cluster == nullptr ? "" : get(all->of(*row.cluster)); }});
  };
  static constexpr auto kCount = [](Facts facts, TresType type) {
    return facts.controller_host.empty() ? "" : std::to_string(find_count(facts.tres, type).value_or(0));
  };
  add({"ControlH/ost", "ControlHost", 15}, [](Facts facts) { return facts.controller_host; });
  add({"ControlP/ort", "ControlPort", 12}, [](Facts facts) { return std::to_string(facts.controller_port); });
  add({"RPC", "RPC", 5},
      [](Facts facts) { return std::to_string(facts.controller_host.empty() ? 0 : wire::kProtocolVersion); });
  add({"CPUC/ount", "CPU Cnt", 7}, [](Facts facts) { return kCount(facts, TresType::Cpu); });
  add({"NodeC/ount", "NodeCount", 9}, [](Facts facts) { return kCount(facts, TresType::Node); });
  add({"NodeN/ames ClusterN/odes", "NodeNames", -20}, [](Facts facts) { return facts.nodes; });
  add({"T/RES", "TRES", 20}, [](Facts facts) { return to_string(facts.tres); });
  columns.push_back({{"FedStateR/aw", "FedStateRaw", 11}, [](Row row) {
                       return row.cluster == nullptr ? "" : std::to_string(federation_state_number(*row.cluster));
                     }});
}

}  // namespace

Columns tree_columns(const Fetched& fetched, const TreeStyle& style) {
  const auto& directory = fetched.directory;
  const auto parent_of = [&directory, style](const Association& child) {
    return style.without_parents ? nullptr : directory.parent(child);
  };
  Columns columns{
      {{"Ac/count Acct", "Account", style.indented ? -20 : 10},
       [](Row row) {
         if (row.account != nullptr) return row.account->name;
         return row.association != nullptr ? std::string(row.indent, ' ') + row.association->account : "";
       }},
      {{"U/sers", "User", 10},
       [](Row row) {
         return row.user != nullptr ? row.user->name : row.association != nullptr ? row.association->user : "";
       }},
      {{"N/ame", "Name", 10},
       [](Row row) {
         if (row.cluster != nullptr) return row.cluster->name;
         return row.account != nullptr ? row.account->name : row.user != nullptr ? row.user->name : "";
       }},
      {{"Cl/usters", "Cluster", 10},
       of_association([&](const Association& one) { return directory.cluster(one.cluster)->name; })},
      {{"Part/ition", "Partition", 10}, of_association([](const Association& one) { return one.partition; })},
      {{"I/D", "ID", 6},
       [](Row row) {
         if (row.cluster != nullptr) return std::to_string(row.cluster->federation_index);
         return row.association != nullptr ? std::to_string(row.association->id) : "";
       }},
      {{"ParentI/D", "ParentID", 8}, of_association([=](const Association& one) {
         return std::to_string(parent_of(one) != nullptr ? one.parent : 0);
       })},
      {{"Pa/rentName", "ParentName", 10}, of_association([=](const Association& one) {
         return parent_of(one) != nullptr && one.user.empty() ? parent_of(one)->account : "";
       })},
      {{"Li/neage", "Lineage", -20},
       of_association([&](const Association& one) { return accounting::lineage(directory, one); })},
      {{"QosR/aw", "QOS_RAW", 10}, of_association(qos_ids)},
      {{"IsD/efault", "IsDefault", 9},
       of_association([&](const Association& one) { return accounting::is_default(directory, one) ? "1" : "0"; })},
      {{"Coo/rdinators", "Coord Accounts", 20}, [](Row row) { return std::string(row.coordinators); }},
  };
  if (style.raw_qos) {
    columns.push_back({{"Q/OS QosL/evel", "QOS", 20}, of_association([&directory, style](const Association& one) {
                         auto words = accounting::raw_qos(directory, one, style.own_values_only);
                         std::ranges::sort(words);
                         return join(words);
                       })});
  }
  add_cluster_columns(columns, fetched.page.own_cluster);
  add_key_columns<Association>(columns, directory, [](Row row) { return row.association; });
  add_key_columns<Account>(columns, directory, [](Row row) { return row.account; });
  add_key_columns<User>(columns, directory, [](Row row) { return row.user; });
  add_key_columns<ClusterRecord>(columns, directory, [](Row row) { return row.cluster; });
  return columns;
}

}  // namespace sluice::cli::sacctmgr
