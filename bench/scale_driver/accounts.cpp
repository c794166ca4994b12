#include "accounts.h"

#include "base/text.h"

namespace sluice::bench {

void enforce_accounting(ClusterConfig& config) {
  config.accounting.declared = config.accounting.enforce_associations = config.accounting.enforce_limits = true;
  config.priority.fair_share_weight = 100'000;
}

AccountRecords make_accounts(const Accounting& accounting, const ClusterConfig& config) {
  constexpr AssociationId kFirst = 100;
  constexpr std::uint32_t kAccounts = 200;
  std::uint64_t cpus = 0;
  for (const auto& node : config.nodes) cpus += node.cpus;
  AccountRecords records;
  for (std::uint32_t number = 0; number < kAccounts; ++number) {
    Association account{kFirst + number, kRootAssociation, kOwnCluster, format("project{}", number)};
    account.shares = 1 + number % 10;
    account.limits.group.tres = {{{TresType::Cpu}, cpus / 50}};
    account.limits.per_user.running_jobs = accounting.max_jobs;
    records.accounts.push_back(std::make_shared<Account>(Account{account.account}));
    records.associations.push_back(std::make_shared<Association>(std::move(account)));
  }
  for (std::uint32_t number = 1; kAccounts + number <= accounting.associations; ++number) {
    Association user{kFirst + kAccounts + number, kFirst + number % kAccounts, kOwnCluster,
                     format("project{}", number % kAccounts), format("user{}", number)};
    records.users.push_back(std::make_shared<User>(User{.name = user.user, .default_account = user.account}));
    records.associations.push_back(std::make_shared<Association>(std::move(user)));
  }
  return records;
}

}  // namespace sluice::bench
