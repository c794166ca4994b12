// Which association, QOS and wckey a job has, and whether it may have them.
#pragma once

#include <span>

#include "core/state.h"

namespace sluice::core {

// Fills the owner's defaults into `spec`, and checks it as AccountingStorageEnforce asks. A cluster that makes no use
// of accounts leaves it as it is.
Result<> choose_account(const State& state, const Owner& owner, std::span<const PartitionConfig* const> partitions,
                        JobSpec& spec);
// The same for the wckey alone.
Result<> choose_wckey(const State& state, const Owner& owner, JobSpec& spec);
// Sets the record's ids from the names in its spec. Once it has started, only its wckey can change.
void link_account(const State& state, JobRecord& job);
// Follows changes to the directory. Returns what a pending job has lost that it cannot run without, if anything.
Reason settle_account(State& state, Job& job);

// Whether the job's account is `name`, or is below it.
bool is_in_account(const State& state, const JobSpec& spec, std::string_view name);
// What AllowAccounts, DenyAccounts, AllowQos and DenyQos say: AccountNotAllowed, QosNotAllowed or None.
Reason partition_ban(const State& state, const PartitionConfig& partition, const JobSpec& spec);
// Empty where there is none.
std::pair<std::string, std::string> default_account_and_qos(const State& state, std::string_view user);
// Whether jobs get accounts at all.
bool uses_accounts(const State& state);

}  // namespace sluice::core
