// What a listing of the directory needs, picked so that the command can do the rest.
#pragma once

#include <vector>

#include "accounting/directory.h"
#include "base/error.h"
#include "model/account_requests.h"

namespace sluice::accounting {

// All of it as one page. It shares the directory's records, so it is quick to make and stays as it is.
Result<AccountPage> list(const Directory& directory, const ListAccounts& request);

// Depth first: an account, its users, and then its accounts, each by name. Clusters come by name.
void sort_as_tree(const Directory& directory, std::vector<const Association*>& associations);

}  // namespace sluice::accounting
