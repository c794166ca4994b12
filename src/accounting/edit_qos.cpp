#include <algorithm>
#include <set>

#include "accounting/selection.h"
#include "accounting/verbs.h"
#include "base/text.h"

namespace sluice::accounting {
namespace {

constexpr Action kAdded{"Adding QOS(s)", "Add QOS"};
constexpr Action kModified{"Modified qos...", "Modify QOS"};
constexpr Action kDeleted{"Deleting QOS(s)...", "Remove QOS"};

bool preempts_itself(const Directory& directory, const Qos& qos) {
  std::vector<QosId> reached = qos.preempts;
  std::set<QosId> seen(reached.begin(), reached.end());
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (reached[next] == qos.id) return true;
    for (const auto id : directory.qos(reached[next])->preempts) {
      if (seen.insert(id).second) reached.push_back(id);
    }
  }
  return false;
}

Result<> revise(Edit& edit, Qos qos, const Assignments<Qos>& values, const Action& action) {
  SLUICE_TRY(values.apply(edit, qos));
  if (preempts_itself(edit.directory, qos)) return fail("QOS Preemption loop detected");
  edit.tell(action, {qos.name}, edit.save(qos));
  return {};
}

Result<> take_from_lists(Edit& edit, const Qos& gone) {
  const auto& directory = edit.directory;
  for (const auto& association : directory.associations()) {
    if (!association || association->deleted) continue;
    if (association->default_qos == gone.id) {
      return fail(format("{} is the default QOS of this association; give it another first:\n {}", gone.name,
                         subject_of(directory, *association).text));
    }
    auto grants = association->qos;
    if (std::erase(grants.added, gone.id) + std::erase(grants.removed, gone.id) == 0) continue;
    auto after = *association;
    after.qos = std::move(grants);
    edit.save(std::move(after));
  }
  for (const auto& other : directory.all_qos()) {
    if (!other) continue;
    Qos after = *other;
    if (std::erase(after.preempts, gone.id) != 0) edit.save(std::move(after));
  }
  return {};
}

}  // namespace

Result<> add_qos(Edit& edit) {
  SLUICE_TRY(edit.require(AdminLevel::Administrator));
  const auto& directory = edit.directory;
  Terms terms(*edit.change);
  const auto values = terms.take<Qos>();
  SLUICE_TRY(terms.refuse_rest());
  for (const auto& given : edit.change->where.names) {
    const auto name = checked_name("a QOS", given);
    if (!name) return fail(name.error());
    if (const Qos* present = directory.find_qos(*name)) {
      if (edit.updates()) SLUICE_TRY(revise(edit, *present, values, kModified));
      continue;
    }
    Qos fresh{.name = *name, .description = *name};
    fresh.id = directory.id_of(fresh);
    if (fresh.id == 0) fresh.id = next_id(directory.all_qos());
    SLUICE_TRY(revise(edit, std::move(fresh), values, kAdded));
  }
  return {};
}

Result<> modify_qos(Edit& edit) {
  SLUICE_TRY(edit.require(AdminLevel::Administrator));
  Terms terms(*edit.change);
  const Term* raw_usage = terms.take("Raw/Usage");
  const auto values = terms.take<Qos>();
  SLUICE_TRY(terms.refuse_rest());
  const auto usage = raw_usage != nullptr ? parse_number<std::uint64_t>(raw_usage->value) : std::nullopt;
  if (raw_usage != nullptr && !usage)
    return fail(format("Invalid value for RawUsage ({})", printable(raw_usage->value)));
  const auto selected = select_qos(edit.directory, edit.change->where);
  if (!selected) return fail(selected.error());
  for (const auto& qos : *selected) {
    SLUICE_TRY(revise(edit, *qos, values, kModified));
    if (usage) edit.applied.usage.push_back({true, qos->id, *usage});
  }
  return {};
}

Result<> delete_qos(Edit& edit) {
  SLUICE_TRY(edit.require(AdminLevel::Administrator));
  const auto selected = select_qos(edit.directory, edit.change->where);
  if (!selected) return fail(selected.error());
  for (const auto& qos : *selected) {
    SLUICE_TRY(take_from_lists(edit, *qos));
    SLUICE_TRY(revise(edit, as_deleted(*edit.directory.qos(qos->id)), {}, kDeleted));
  }
  return {};
}

}  // namespace sluice::accounting
