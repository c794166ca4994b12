#include "accounting/changes.h"

#include <algorithm>
#include <array>

#include "accounting/selection.h"
#include "accounting/verbs.h"
#include "base/text.h"

namespace sluice::accounting {
namespace {

using Kind = AccountChange::Verb;

// Each pair of a name and an account, a cluster or a partition is a record to make.
constexpr std::size_t kMaxRecordsAdded = 1'000'000;

struct Verbs {
  std::string_view noun;
  Verb* add;
  Verb* modify;
  Verb* remove;
  Verb* put;
};

// In Entity's order.
constexpr auto kVerbs = std::to_array<Verbs>({
    {"cluster", add_clusters, modify_clusters, delete_clusters, add_clusters},
    {"account", add_accounts, modify_accounts, delete_accounts, put_account},
    {"user", add_users, modify_users, delete_users, put_user},
    {"association", nullptr, modify_associations, delete_selected_associations, put_association},
    {"coordinator", add_coordinators, nullptr, delete_coordinators, nullptr},
    {"qos", add_qos, modify_qos, delete_qos, add_qos},
    {"wckey", nullptr, nullptr, delete_wckeys, put_wckey},
    {"resource", add_resources, modify_resources, delete_resources, nullptr},
    {"federation", add_federations, modify_federations, delete_federations, nullptr},
});

bool selects_all(const AccountSelection& where) {
  return where.names.empty() && where.clusters.empty() && where.accounts.empty() && where.users.empty() &&
         where.partitions.empty() && where.parents.empty() && where.conditions.empty();
}

std::size_t records_to_add(const AccountSelection& where) {
  std::size_t product = 1;
  for (const auto* list : {&where.names, &where.accounts, &where.clusters, &where.partitions}) {
    product = std::min(product * std::max<std::size_t>(list->size(), 1), kMaxRecordsAdded + 1);
  }
  return product;
}

Result<> make(Edit& edit, const AccountChange& change) {
  edit.change = &change;
  const auto index = static_cast<std::size_t>(change.entity);
  if (index >= kVerbs.size() || change.verb > Kind::Put || change.where.with_deleted) {
    return fail(ErrorCode::NotSupported);
  }
  const auto& [noun, add, modify, remove, put] = kVerbs[index];
  Verb* verb = std::array{add, modify, remove, add, put}[static_cast<std::size_t>(change.verb)];
  if (verb == nullptr) return fail(format("That cannot be done to an entity of the kind {}.", noun));
  if (change.verb == Kind::Ensure) SLUICE_TRY(edit.require(AdminLevel::Administrator));
  if (verb == add && change.where.names.empty()) return fail(format("Need name of {} to add.", noun));
  if (verb == add && records_to_add(change.where) > kMaxRecordsAdded) {
    return fail(format("One command may add at most {} records.", kMaxRecordsAdded));
  }
  if (verb == modify && change.set.empty()) return fail("You didn't give me anything to set");
  if (verb == remove && selects_all(change.where)) return fail("No conditions given to remove, not executing.");
  if (verb == remove) SLUICE_TRY(Terms(change).refuse_rest());
  return verb(edit);
}

Result<> at_line(std::uint32_t line, Result<> outcome) {
  if (!outcome && line != 0) outcome.error().detail = format("line {}: {}", line, outcome.error().detail);
  return outcome;
}

Result<> delete_unnamed(Edit& edit, const std::string& cluster) {
  auto all = select_associations(edit.directory, {.clusters = {cluster}});
  if (!all) return fail(all.error());
  std::erase_if(*all, [&](const auto& association) { return edit.named.contains(association->id); });
  for (const auto& top : *all) {
    const auto& below = edit.directory.children(top->id);
    if (top->parent == 0 || std::ranges::any_of(below, [&](AssociationId id) { return edit.named.contains(id); })) {
      return fail(format("The file uses the account {}, but does not define it.", top->account));
    }
  }
  return delete_associations(edit, *all);
}

Result<> settle(Edit& edit) {
  for (const auto& [name, line] : edit.users_to_check) {
    if (const User* user = edit.directory.find_user(name)) SLUICE_TRY(at_line(line, settle_user(edit, *user)));
  }
  for (const auto top : edit.trees_to_check) SLUICE_TRY(check_default_qos(edit.directory, top));
  return {};
}

}  // namespace

Result<Applied> apply(Directory& directory, const ChangeContext& context, const ChangeAccounts& request) {
  if (request.changes.empty()) return Applied{};
  Edit edit(directory, context);
  edit.cleans = !request.clean_cluster.empty();
  if (edit.cleans) SLUICE_TRY(edit.require(AdminLevel::Administrator));
  for (const auto& change : request.changes) SLUICE_TRY(at_line(change.line, make(edit, change)));
  if (edit.cleans) SLUICE_TRY(delete_unnamed(edit, request.clean_cluster));
  SLUICE_TRY(settle(edit));

  const auto& first = request.changes.front();
  std::vector<std::string> settings;
  if (first.verb == Kind::Ensure) {
    settings.emplace_back("loaded from a file");
  } else if (first.verb == Kind::Put && request.changes.size() > 1) {
    settings.emplace_back("posted together");
  } else {
    for (const auto& term : first.set) settings.push_back(to_string(term));
  }
  auto& applied = edit.conclude(settings);
  if (auto& report = applied.answer.report; first.verb == Kind::Add && !report.empty() && !settings.empty()) {
    report.emplace_back(" Settings");
    for (const auto& setting : settings) report.push_back("  " + setting);
  }
  if (context.approve) SLUICE_TRY(context.approve(applied));
  if (request.dry_run) return Applied{.answer = std::move(applied.answer)};
  edit.keep();
  return std::move(applied);
}

}  // namespace sluice::accounting
