#pragma once

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "model/accounts.h"
#include "model/usage_report.h"

namespace sluice {

// The accounts of a report. One that sacctmgr never had lies directly below root.
class AccountTree {
 public:
  // Jobs without an account become root's.
  explicit AccountTree(UsagePage& page) {
    for (const auto& [account, parent] : page.parents) parents_.emplace(account, parent);
    for (auto& row : page.rows) {
      if (row.account.empty()) row.account = kRootName;
    }
  }

  // Empty for root.
  std::string_view parent(std::string_view account) const {
    if (account == kRootName) return {};
    const auto found = parents_.find(account);
    return found == parents_.end() ? kRootName : found->second;
  }

  // The nearest of `tops` that is the account or lies above it; empty if none does.
  std::string_view nearest(std::string_view account, const std::vector<std::string>& tops) const {
    while (!account.empty() && std::ranges::find(tops, account) == tops.end()) account = parent(account);
    return account;
  }
  bool is_within(std::string_view account, const std::vector<std::string>& tops) const {
    return tops.empty() || !nearest(account, tops).empty();
  }

 private:
  std::unordered_map<std::string_view, std::string_view> parents_;
};

}  // namespace sluice
