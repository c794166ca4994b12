#include "core/job_account.h"

#include <algorithm>

namespace sluice::core {
namespace {

struct Links {
  AssociationId association = 0;
  QosId qos = 0;
  std::uint32_t wckey = 0;
};

std::string_view qos_name(const JobSpec& spec) { return spec.qos.empty() ? std::string_view("normal") : spec.qos; }
std::uint32_t id_or_none(const auto* record) { return record != nullptr ? record->id : 0; }

Links links_of(const accounting::Directory& directory, const JobRecord& job) {
  const auto& spec = *job.spec;
  Links links{.qos = id_or_none(directory.find_qos(qos_name(spec)))};
  if (!spec.wckey.empty()) links.wckey = id_or_none(directory.find_wckey(job.owner.user, spec.wckey));
  if (spec.account.empty()) return links;
  const auto partition = split_once(spec.partitions, ',').before;
  links.association = id_or_none(directory.association_for(spec.account, job.owner.user, partition));
  return links;
}

// One association must serve in all of the job's partitions.
Result<const Association*> find_association(const State& state, const Owner& owner, std::string_view account,
                                            std::span<const PartitionConfig* const> partitions) {
  const auto* first = state.directory.association_for(account, owner.user, partitions.front()->name);
  for (const auto* partition : partitions.subspan(1)) {
    if (!state.config->accounting.enforce_associations) break;
    if (state.directory.association_for(account, owner.user, partition->name) == first) continue;
    return fail(ErrorCode::InvalidAccount, "a job with several partitions needs one association for all of them");
  }
  return first;
}

QosId default_qos(const accounting::Directory& directory, const Association* association) {
  if (association == nullptr) return kNormalQos;
  if (const QosId chosen = directory.effective_default_qos(*association)) return chosen;
  const auto allowed = directory.effective_qos(*association);
  return allowed.size() == 1 ? allowed.front() : kNormalQos;
}

bool may_have(const State& state, const Association* association, const Qos* qos) {
  if (!state.config->accounting.enforce_qos) return true;
  return qos != nullptr && !qos->deleted && association != nullptr && state.directory.may_use(*association, qos->id);
}

}  // namespace

bool uses_accounts(const State& state) {
  const auto& settings = state.config->accounting;
  return settings.declared || settings.enforce_associations || state.directory.users().size() > 1;
}

std::pair<std::string, std::string> default_account_and_qos(const State& state, std::string_view user) {
  const User* found = uses_accounts(state) ? state.directory.find_user(user) : nullptr;
  if (found == nullptr) return {};
  const auto* association = state.directory.association_for(found->default_account, user, "");
  const Qos* qos =
      association != nullptr ? state.directory.qos(state.directory.effective_default_qos(*association)) : nullptr;
  return {found->default_account, qos != nullptr ? qos->name : ""};
}

Result<> choose_wckey(const State& state, const Owner& owner, JobSpec& spec) {
  const auto& settings = state.config->accounting;
  if (!settings.track_wckeys) return {};
  const User* user = state.directory.find_user(owner.user);
  if (spec.wckey.empty() && user != nullptr) spec.wckey = user->default_wckey;
  const Wckey* wckey = state.directory.find_wckey(owner.user, spec.wckey);
  if (wckey != nullptr) spec.wckey = wckey->name;
  return wckey != nullptr || !settings.enforce_wckeys ? Result<>() : fail(ErrorCode::InvalidWckey);
}

Result<> choose_account(const State& state, const Owner& owner, std::span<const PartitionConfig* const> partitions,
                        JobSpec& spec) {
  if (!uses_accounts(state)) return {};
  const auto& directory = state.directory;
  const bool enforced = state.config->accounting.enforce_associations;
  const User* user = directory.find_user(owner.user);
  Result<const Association*> found = nullptr;
  if (!spec.account.empty()) found = find_association(state, owner, spec.account, partitions);
  // Where nothing is enforced, the default also stands in for an account that the user is not in.
  if (found == nullptr && user != nullptr && (spec.account.empty() || !enforced)) {
    found = find_association(state, owner, user->default_account, partitions);
  }
  if (!found) return fail(found.error());
  const Association* association = *found;
  if (association == nullptr && enforced) return fail(ErrorCode::InvalidAccount);
  if (association != nullptr) spec.account = association->account;

  const Qos* qos = spec.qos.empty() ? directory.qos(default_qos(directory, association)) : directory.find_qos(spec.qos);
  if (!may_have(state, association, qos)) return fail(ErrorCode::InvalidQos);
  if (qos != nullptr) spec.qos = qos->name;
  return choose_wckey(state, owner, spec);
}

void link_account(const State& state, JobRecord& job) {
  const auto links = links_of(state.directory, job);
  job.wckey = links.wckey;
  if (job.state != JobState::Pending) return;
  job.association = links.association;
  job.qos = links.qos;
}

Reason settle_account(State& state, Job& job) {
  if (!uses_accounts(state)) return Reason::None;
  const auto& directory = state.directory;
  // Its owner had no account when it was submitted.
  if (const User* user = job->spec->account.empty() ? directory.find_user(job->owner.user) : nullptr) {
    const auto partition = split_once(job->spec->partitions, ',').before;
    if (directory.association_for(user->default_account, user->name, partition) != nullptr) {
      state.jobs.change(job, [&](JobRecord& record) {
        edit_spec(record, [&](JobSpec& spec) { spec.account = user->default_account; });
      });
    }
  }
  const auto links = links_of(directory, *job);
  if (links.association != job->association || links.qos != job->qos || links.wckey != job->wckey) {
    state.jobs.change(job, [&](JobRecord& record) { link_account(state, record); });
  }
  const auto* association = directory.association(links.association);
  if (association == nullptr && state.config->accounting.enforce_associations) return Reason::InvalidAccount;
  return may_have(state, association, directory.qos(links.qos)) ? Reason::None : Reason::InvalidQos;
}

bool is_in_account(const State& state, const JobSpec& spec, std::string_view name) {
  if (iequals(spec.account, name)) return true;
  const auto* account = spec.account.empty() ? nullptr : state.directory.find_association(spec.account);
  return account != nullptr && state.directory.is_within(*account, name);
}

Reason partition_ban(const State& state, const PartitionConfig& partition, const JobSpec& spec) {
  const auto allows = [](const auto& allowed, const auto& denied, auto is_meant) {
    return allowed.empty() ? std::ranges::none_of(denied, is_meant) : std::ranges::any_of(allowed, is_meant);
  };
  if (!allows(partition.allow_accounts, partition.deny_accounts,
              [&](const auto& name) { return is_in_account(state, spec, name); })) {
    return Reason::AccountNotAllowed;
  }
  const bool allows_qos =
      allows(partition.allow_qos, partition.deny_qos, [&](const auto& name) { return iequals(name, qos_name(spec)); });
  return allows_qos ? Reason::None : Reason::QosNotAllowed;
}

}  // namespace sluice::core
