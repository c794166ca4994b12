#include "documents/usage_of_records.h"

#include "model/account_tree.h"

namespace sluice::documents {

const render::Object<UsedTres>& usage_schema() {
  using U = const UsedTres&;
  static const render::Object<UsedTres> schema{
      "accounting",
      {
          {"allocated.seconds", "How much was held, times for how long", [](U u) { return u.seconds; }},
          {"id", "The association or the wckey", [](U u) { return u.id; }},
          {"id_alt", "Always 0: usage is not divided by QOS here", render::types::integer()},
          {"start", "When the period began", [](U u) { return u.start; }},
          {"TRES", "What was held", tres_schema(), [](U u) -> auto& { return u.tres; }},
      }};
  return schema;
}

Result<UsageOfRecords> UsageOfRecords::fetch(wire::Client& client, Entity entity, Period period,
                                             const TresRows& known) {
  const bool of_wckeys = entity == Entity::Wckey;
  const UsageQuery query{of_wckeys ? UsageQuery::Subject::Wckeys : UsageQuery::Subject::Associations, period.begin,
                         period.end};
  auto page = client.gather<UsagePage>(query, [](UsagePage& all, UsagePage& next) {
    wire::move_to_end(all.parents, next.parents);
    wire::move_to_end(all.rows, next.rows);
  });
  SLUICE_TRY(page);
  UsageOfRecords usage;
  usage.start_ = period.begin;
  for (const auto& tres : page->tres) usage.tres_.push_back(with_ids({{tres}}, known).front());
  const AccountTree tree(*page);
  for (const auto& row : page->rows) {
    if (of_wckeys) {
      usage.add({row.label.substr(row.label.starts_with('*') ? 1 : 0), row.user}, row.amounts);
      continue;
    }
    if (!row.user.empty()) usage.add({row.account, row.user}, row.amounts);
    for (std::string_view account = row.account; !account.empty(); account = tree.parent(account)) {
      usage.add({std::string(account), ""}, row.amounts);
    }
  }
  return usage;
}

void UsageOfRecords::add(const Names& names, const std::vector<std::uint64_t>& amounts) {
  auto& sum = amounts_[names];
  sum.resize(tres_.size());
  for (std::size_t index = 0; index < std::min(sum.size(), amounts.size()); ++index) sum[index] += amounts[index];
}

std::vector<UsedTres> UsageOfRecords::find(const Names& names, ClusterId cluster, std::uint32_t id) const {
  std::vector<UsedTres> used;
  const auto found = cluster == kOwnCluster ? amounts_.find(names) : amounts_.end();
  for (std::size_t index = 0; found != amounts_.end() && index < tres_.size(); ++index) {
    if (found->second[index] != 0) used.push_back({tres_[index], found->second[index], id, start_});
  }
  return used;
}

std::vector<UsedTres> UsageOfRecords::of(const Association& association) const {
  return find({association.account, association.user}, association.cluster, association.id);
}

std::vector<UsedTres> UsageOfRecords::of(const Wckey& wckey) const {
  return find({wckey.name, wckey.user}, wckey.cluster, wckey.id);
}

}  // namespace sluice::documents
