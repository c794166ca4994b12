#include "accounting/selection.h"
#include "accounting/verbs.h"
#include "base/text.h"

namespace sluice::accounting {
namespace {

constexpr Action kWckeyAdded{"WCKeys =", "Add WCKeys"};
constexpr Action kWckeyDeleted{"Deleting WCKeys...", "Remove WCKeys"};

Subject subject_of(const Directory& directory, const Wckey& wckey) {
  return {.text = format("U = {:9} W = {:10} C = {}", wckey.user, wckey.name, directory.cluster(wckey.cluster)->name),
          .user = wckey.user,
          .cluster = wckey.cluster};
}

}  // namespace

Result<> add_wckey(Edit& edit, const std::string& user, std::string_view given, ClusterId cluster) {
  const auto name = checked_name("a wckey", given);
  if (!name) return fail(name.error());
  if (edit.directory.find_wckey(user, *name, cluster) != nullptr) return {};
  SLUICE_TRY(edit.require(AdminLevel::Operator));
  Wckey wckey{.cluster = cluster, .user = user, .name = *name};
  wckey.id = edit.directory.id_of(wckey);
  if (wckey.id == 0) wckey.id = next_id(edit.directory.wckeys());
  edit.tell(kWckeyAdded, subject_of(edit.directory, wckey));
  edit.save(std::move(wckey));
  return {};
}

void delete_wckey(Edit& edit, const Wckey& wckey) {
  const auto gone = as_deleted(wckey);
  edit.tell(kWckeyDeleted, subject_of(edit.directory, gone));
  edit.save(gone);
}

Result<> delete_wckeys(Edit& edit) {
  SLUICE_TRY(edit.require(AdminLevel::Operator));
  const auto selected = select_wckeys(edit.directory, edit.change->where);
  if (!selected) return fail(selected.error());
  for (const auto& wckey : *selected) {
    delete_wckey(edit, *wckey);
    User user = *edit.directory.find_user(wckey->user);
    if (edit.directory.wckeys_of(user.name).empty()) user.default_wckey.clear();
    edit.save(user);
    edit.users_to_check.emplace(user.name, 0);
  }
  return {};
}

}  // namespace sluice::accounting
