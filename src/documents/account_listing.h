// The accounts' records that a request selects, in the order in which sacctmgr and REST list them.
#pragma once

#include <vector>

#include "accounting/directory.h"
#include "model/account_requests.h"
#include "wire/client.h"

namespace sluice::documents {

// A listing's records, with all that they refer to.
struct Fetched {
  AccountPage page;
  accounting::Directory directory;
  bool by_name = false;  // The request named them.

  std::vector<const Association*> associations() const;  // As a tree.
  std::vector<const Qos*> qos() const;
  std::vector<const Wckey*> wckeys() const;
  std::vector<const LicenseResource*> resources() const;
};

Result<Fetched> fetch_accounts(wire::Client& client, const ListAccounts& request);

}  // namespace sluice::documents
