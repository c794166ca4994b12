// A federation's members are those whose records name it. Its own name is in the record of the cluster that defined it.
#include <algorithm>

#include "accounting/verbs.h"
#include "base/text.h"
#include "model/federation.h"

namespace sluice::accounting {
namespace {

constexpr Action kAdded{"Adding Federation(s)", "Add Federations"};
constexpr Action kModified{"Modified federation...", "Modify Federations"};
constexpr Action kDeleted{"Deleting federations...", "Remove Federations"};

bool is_defined(const Directory& directory, std::string_view name) {
  return std::ranges::count(directory.cluster(kOwnCluster)->federations, name) != 0;
}

Result<> move_cluster(Edit& edit, ClusterRecord cluster, const std::string& federation) {
  if (cluster.federation == federation) return {};
  cluster.federation = federation;
  SLUICE_TRY(settle_federation(edit.directory, cluster));
  edit.save(std::move(cluster));
  return {};
}

Result<> set_members(Edit& edit, const std::string& federation, const Term& term) {
  const auto names = split_copy(term.value);
  const auto named = names.empty() ? std::vector<ClusterId>() : clusters_named(edit.directory, names);
  if (!named) return fail(named.error());
  for (const auto& cluster : ById<ClusterRecord>(edit.directory.clusters())) {
    if (!cluster || cluster->federation != federation || term.op == Term::Operator::Add) continue;
    const bool is_named = std::ranges::count(*named, cluster->id) != 0;
    if (is_named == (term.op == Term::Operator::Remove)) SLUICE_TRY(move_cluster(edit, *cluster, ""));
  }
  if (term.op == Term::Operator::Remove) return {};
  for (const auto id : *named) SLUICE_TRY(move_cluster(edit, *edit.directory.cluster(id), federation));
  return {};
}

Result<std::vector<std::string>> selected_federations(const Edit& edit) {
  const auto& where = edit.change->where;
  if (!where.conditions.empty()) return fail(format("Unknown condition: {}", to_string(where.conditions.front())));
  if (!where.users.empty()) return fail("Unknown condition: Users");
  auto names = edit.directory.cluster(kOwnCluster)->federations;
  std::erase_if(names, [&](const std::string& name) {
    const auto has_it = [&](const std::string& cluster) {
      const auto* record = edit.directory.find_cluster(cluster);
      return record != nullptr && record->federation == name;
    };
    const auto is_it = [&](const std::string& given) { return iequals(given, name); };
    return (!where.names.empty() && std::ranges::none_of(where.names, is_it)) ||
           (!where.clusters.empty() && std::ranges::none_of(where.clusters, has_it));
  });
  return names;
}

}  // namespace

Result<> settle_federation(const Directory& directory, ClusterRecord& cluster) {
  const auto* before = directory.cluster(cluster.id);
  if (cluster.deleted) cluster.federation.clear();
  if (cluster.federation.empty()) {
    const bool sets_state = before != nullptr && before->federation_state != cluster.federation_state;
    if (sets_state && before->federation.empty())
      return fail(format("The cluster {} is in no federation.", cluster.name));
    cluster.federation_index = 0;
    cluster.federation_state = FederationState::Active;
    return {};
  }
  if (before != nullptr && !before->deleted && before->federation == cluster.federation) return {};
  if (!is_defined(directory, cluster.federation))
    return fail(format("The federation {} doesn't exist.", printable(cluster.federation)));
  for (cluster.federation_index = 1; cluster.federation_index <= kMaxFederationIndex; ++cluster.federation_index) {
    const auto has_it = [&](const Shared<ClusterRecord>& other) {
      return other && other->federation == cluster.federation && other->federation_index == cluster.federation_index;
    };
    if (std::ranges::none_of(directory.clusters(), has_it)) return {};
  }
  return fail(format("A federation may have at most {} clusters.", kMaxFederationIndex));
}

Result<> add_federations(Edit& edit) {
  SLUICE_TRY(edit.require(AdminLevel::Administrator));
  SLUICE_TRY(Terms(*edit.change).refuse_rest());
  const auto& where = edit.change->where;
  if (where.names.size() > 1 && !where.clusters.empty()) return fail("A cluster can be in only one federation.");
  for (const auto& given : where.names) {
    const auto name = checked_name("a federation", given);
    if (!name) return fail(name.error());
    if (is_defined(edit.directory, *name)) continue;
    auto own = *edit.directory.cluster(kOwnCluster);
    own.federations.insert(std::ranges::upper_bound(own.federations, *name), *name);
    edit.save(std::move(own));
    SLUICE_TRY(set_members(edit, *name, {.value = join(where.clusters)}));
    edit.tell(kAdded, {.text = *name});
  }
  return {};
}

Result<> modify_federations(Edit& edit) {
  SLUICE_TRY(edit.require(AdminLevel::Administrator));
  const auto names = selected_federations(edit);
  if (!names) return fail(names.error());
  if (names->size() > 1) return fail("A cluster can be in only one federation, so name just one.");
  for (const auto& name : *names) {
    for (const auto& term : edit.change->set) {
      if (!spells("Cl/usters", term.key)) return fail(format("Unknown option: {}", to_string(term)));
      SLUICE_TRY(set_members(edit, name, term));
    }
    edit.tell(kModified, {.text = name});
  }
  return {};
}

Result<> delete_federations(Edit& edit) {
  SLUICE_TRY(edit.require(AdminLevel::Administrator));
  const auto names = selected_federations(edit);
  if (!names) return fail(names.error());
  for (const auto& name : *names) {
    SLUICE_TRY(set_members(edit, name, {}));
    auto own = *edit.directory.cluster(kOwnCluster);
    std::erase(own.federations, name);
    edit.save(std::move(own));
    edit.tell(kDeleted, {.text = name});
  }
  return {};
}

}  // namespace sluice::accounting
