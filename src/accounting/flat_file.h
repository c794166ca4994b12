// The file of `sacctmgr dump` and `sacctmgr load`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "accounting/directory.h"
#include "base/error.h"
#include "model/account_requests.h"

namespace sluice::accounting {

constexpr std::size_t kMaxFlatFileBytes = 16 << 20;

struct FlatFile {
  std::string cluster;  // Empty if it has only QOS.
  std::vector<AccountChange> changes;
};

// `cluster`, unless it is empty, takes the place of the file's own. An error names the line.
Result<FlatFile> parse_flat_file(std::string_view text, std::string_view cluster = {});
// All QOS, and the cluster's tree.
std::string dump_cluster(const Directory& directory, ClusterId cluster);

}  // namespace sluice::accounting
