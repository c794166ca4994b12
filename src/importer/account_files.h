// The files that hold a site's QOS and its tree of accounts.
#pragma once

#include <string>

#include "importer/table_file.h"
#include "model/account_requests.h"

namespace sluice::importer {

// sacctmgr -P show qos
Result<ChangeAccounts> read_qos_list(TableFile& file);
// sacctmgr dump
Result<ChangeAccounts> read_dump(const std::string& path, const std::string& cluster);

}  // namespace sluice::importer
