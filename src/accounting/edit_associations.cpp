#include <algorithm>
#include <set>

#include "accounting/selection.h"
#include "accounting/verbs.h"
#include "base/text.h"

namespace sluice::accounting {
namespace {

constexpr std::size_t kMaxDepth = 100;

constexpr Action kAdded{"Associations =", "Add Associations"};
constexpr Action kModifiedOfAccount{"Modified account associations...", "Modify Associations"};
constexpr Action kModifiedOfUser{"Modified user associations...", "Modify Associations"};
constexpr Action kUsageReset{"Resetting usage...", "Reset Usage"};
constexpr Action kDeleted{"Deleting associations...", "Remove Associations"};
constexpr Action kAccountDeleted{"Deleting accounts...", "Remove Accounts"};

// A coordinator has a say over what is in the account, and none over the account's own association.
Result<> require_parent(const Edit& edit, const Association& association) {
  const auto* parent = edit.directory.parent(association);
  if (parent == nullptr) return edit.require(AdminLevel::Operator);
  return edit.require_account(parent->account, parent->cluster);
}

bool exceeds(const std::optional<std::uint32_t>& now, const std::optional<std::uint32_t>& before,
             const std::optional<std::uint32_t>& bound) {
  return now != before && now && bound && *now > *bound;
}

bool exceeds(const TresList& now, const TresList& before, const TresList& bound) {
  return std::ranges::any_of(now, [&](const TresCount& entry) {
    return entry.count != find_count(before, entry.tres) &&
           entry.count > find_count(bound, entry.tres).value_or(entry.count);
  });
}

template <class Group>
bool exceeds_any(const Group& now, const Group& before, const Group& bound, auto... members) {
  return (exceeds(now.*members, before.*members, bound.*members) || ...);
}

bool exceeds(const Quota& now, const Quota& before, const Quota& bound) {
  return exceeds_any(now, before, bound, &Quota::tres, &Quota::tres_minutes, &Quota::tres_run_minutes,
                     &Quota::running_jobs, &Quota::accruing_jobs, &Quota::submitted_jobs, &Quota::wall_minutes);
}

// What a coordinator changes must stay within what the parent has.
Result<> check_within_parent(const Edit& edit, const Association& now, const Association& before) {
  if (edit.context.level >= AdminLevel::Operator) return {};
  const auto& directory = edit.directory;
  const auto bound = with_inherited(directory, *directory.parent(now));
  bool beyond = exceeds(now.limits.per_user, before.limits.per_user, bound.limits.per_user) ||
                exceeds(now.priority, before.priority, bound.priority) ||
                exceeds_any(now.limits.job, before.limits.job, bound.limits.job, &JobLimits::tres,
                            &JobLimits::tres_per_node, &JobLimits::tres_minutes, &JobLimits::wall_minutes);
  for (const auto* above = directory.parent(now); above != nullptr; above = directory.parent(*above)) {
    beyond = beyond || exceeds(now.limits.group, before.limits.group, above->limits.group);
  }
  if (beyond) {
    return fail(ErrorCode::AccessDenied, "Coordinators can not increase job limits beyond the parent ones");
  }
  for (const auto id : now.qos.added) {
    if (std::ranges::count(before.qos.added, id) != 0 || directory.may_use(bound, id)) continue;
    return fail(ErrorCode::AccessDenied, format("account {} lacks the QOS {}", bound.account, directory.qos(id)->name));
  }
  return {};
}

std::size_t depth_of(const Directory& directory, const Association& association) {
  std::size_t depth = 0;
  for (const auto* above = directory.parent(association); above != nullptr; above = directory.parent(*above)) ++depth;
  return depth;
}

Result<> check_depth(const Directory& directory, const Association& association) {
  if (depth_of(directory, association) <= kMaxDepth) return {};
  return fail(format("The tree of accounts may be at most {} deep", kMaxDepth));
}

Result<> assign(const Edit& edit, const Assignments<Association>& values, Association& association) {
  if (edit.puts()) {
    auto wanted = with_inherited(edit.directory, association);
    SLUICE_TRY(values.apply(edit, wanted));
    association = without_inherited(edit.directory, association, std::move(wanted));
  } else {
    SLUICE_TRY(values.apply(edit, association));
  }
  if (association.parent != 0 || association.qos.replaces) return {};
  // A cluster's root has nothing to inherit, so it starts from the default.
  auto& grants = association.qos;
  const bool keeps_normal =
      !edit.directory.qos(kNormalQos)->deleted && std::ranges::count(grants.removed, kNormalQos) == 0;
  if (keeps_normal && std::ranges::count(grants.added, kNormalQos) == 0)
    grants.added.insert(grants.added.begin(), kNormalQos);
  grants = {.replaces = true, .added = grants.added};
  return {};
}

Result<> move(const Edit& edit, Association& association, std::string_view parent_name) {
  const auto& directory = edit.directory;
  const auto* parent = directory.find_association(parent_name, {}, {}, association.cluster);
  if (parent == nullptr) return fail(format("Parent account '{}' doesn't exist.", printable(parent_name)));
  if (directory.is_within(*parent, association.account)) {
    return fail(format("Account {} cannot be put below itself.", association.account));
  }
  association.parent = parent->id;
  return require_parent(edit, association);
}

Result<> reset_usage(Edit& edit, const Association& association, const Term& term) {
  SLUICE_TRY(edit.require(AdminLevel::Administrator));
  if (term.value != "0") return fail("Raw usage can only be set to 0 (zero)");
  edit.applied.usage.push_back({.id = association.id});
  edit.tell(kUsageReset, subject_of(edit.directory, association));
  return {};
}

void delete_account_if_unused(Edit& edit, const std::string& name, std::set<std::string>& deleted) {
  for (const auto& cluster : edit.directory.clusters()) {
    if (cluster && edit.directory.find_association(name, {}, {}, cluster->id) != nullptr) return;
  }
  edit.save(as_deleted(*edit.directory.find_account(name)));
  edit.tell(kAccountDeleted, {.text = name, .account = name});
  deleted.insert(name);
}

void dismiss_coordinators(Edit& edit, const std::set<std::string>& accounts) {
  if (accounts.empty()) return;
  for (const auto& [name, user] : edit.directory.users()) {
    if (user->coordinates.empty()) continue;
    User after = *user;
    std::erase_if(after.coordinates, [&](const auto& account) { return accounts.contains(account); });
    edit.save(std::move(after));
  }
}

}  // namespace

Subject subject_of(const Directory& directory, const Association& association) {
  auto text = format("C = {:10} A = {:20}", directory.cluster(association.cluster)->name, association.account);
  if (!association.user.empty()) text += format(" U = {:9}", association.user);
  if (!association.partition.empty()) text += format(" P = {}", association.partition);
  return {std::string(trim(text)), association.account, association.user, association.cluster};
}

Result<> add_association(Edit& edit, Association wanted, const Assignments<Association>& values) {
  const auto& directory = edit.directory;
  SLUICE_TRY(require_parent(edit, wanted));
  wanted.id = directory.id_of(wanted);
  const auto* present = directory.association(wanted.id);
  if (wanted.id == 0) wanted.id = next_id(directory.associations());
  if (edit.cleans) edit.named.insert(wanted.id);
  if (present != nullptr && !present->deleted) {
    if (!edit.updates()) return {};
    if (present->parent == wanted.parent) return revise_association(edit, *present, values);
    const Term parent{.value = directory.parent(wanted)->account};
    return revise_association(edit, *present, values, &parent);
  }
  SLUICE_TRY(check_depth(directory, wanted));
  SLUICE_TRY(assign(edit, values, wanted));
  SLUICE_TRY(check_within_parent(edit, wanted, {}));
  if (!edit.ensures()) edit.trees_to_check.push_back(wanted.id);
  edit.tell(kAdded, subject_of(directory, wanted));
  if (const User* user = directory.find_user(wanted.user); user != nullptr && user->default_account.empty()) {
    User settled = *user;
    settled.default_account = wanted.account;
    edit.save(std::move(settled));
  }
  edit.save(std::move(wanted));
  return {};
}

Result<> revise_association(Edit& edit, const Association& before, const Assignments<Association>& values,
                            const Term* parent, const Term* raw_usage) {
  if (raw_usage != nullptr) SLUICE_TRY(reset_usage(edit, before, *raw_usage));
  if (values.empty() && parent == nullptr && !edit.cleans) return {};
  SLUICE_TRY(require_parent(edit, before));
  const auto& directory = edit.directory;
  Association after =
      edit.cleans ? Association{before.id, before.parent, before.cluster, before.account, before.user, before.partition}
                  : before;
  if (parent != nullptr) SLUICE_TRY(move(edit, after, parent->value));
  SLUICE_TRY(assign(edit, values, after));
  SLUICE_TRY(check_within_parent(edit, after, before));
  const bool moves = after.parent != before.parent;
  if (!edit.ensures() && (moves || after.qos != before.qos || after.default_qos != before.default_qos)) {
    edit.trees_to_check.push_back(after.id);
  }
  const bool differs = edit.save(after);
  edit.tell(after.user.empty() ? kModifiedOfAccount : kModifiedOfUser, subject_of(directory, after), differs);
  return moves ? check_depth(directory, *directory.association(subtree(directory, after.id).back())) : Result<>();
}

Result<> modify_associations(Edit& edit) {
  Terms terms(*edit.change);
  const Term* raw_usage = terms.take("Raw/Usage");
  const auto values = terms.take<Association>();
  SLUICE_TRY(terms.refuse_rest());
  const auto selected = select_associations(edit.directory, edit.change->where);
  if (!selected) return fail(selected.error());
  for (const auto& association : *selected) {
    SLUICE_TRY(revise_association(edit, *association, values, nullptr, raw_usage));
  }
  return {};
}

Result<> delete_selected_associations(Edit& edit) {
  const auto selected = select_associations(edit.directory, edit.change->where);
  if (!selected) return fail(selected.error());
  for (const auto& one : *selected) {
    if (one->account == kRootName && (one->user.empty() || (one->user == kRootName && one->partition.empty()))) {
      return fail("You are not allowed to remove the root account, or the user root from it.");
    }
  }
  return delete_associations(edit, *selected);
}

Result<> delete_associations(Edit& edit, std::span<const Shared<Association>> tops, std::set<std::string> accounts) {
  const auto& directory = edit.directory;
  for (const auto& top : tops) SLUICE_TRY(require_parent(edit, *top));
  for (const auto& top : tops) {
    if (directory.association(top->id)->deleted) continue;
    for (const auto id : subtree(directory, top->id)) {
      const Association gone = as_deleted(*directory.association(id));
      if (gone.user.empty()) {
        accounts.insert(gone.account);
      } else {
        edit.users_to_check.emplace(gone.user, 0);
        edit.users_leaving.insert(gone.user);
      }
      edit.tell(kDeleted, subject_of(directory, gone));
      edit.save(gone);
    }
  }
  std::set<std::string> deleted;
  for (const auto& name : accounts) delete_account_if_unused(edit, name, deleted);
  dismiss_coordinators(edit, deleted);
  return {};
}

Result<> check_default_qos(const Directory& directory, AssociationId top) {
  for (const auto id : subtree(directory, top)) {
    const auto& association = *directory.association(id);
    const QosId qos = directory.effective_default_qos(association);
    if (qos == 0 || directory.may_use(association, qos)) continue;
    return fail(format("This association would not have access to its default qos:\n DefQOS = {:10} {}",
                       directory.qos(qos)->name, subject_of(directory, association).text));
  }
  return {};
}

}  // namespace sluice::accounting
