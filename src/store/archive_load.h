#pragma once

#include <string>

#include "store/archive_file.h"
#include "store/location.h"

namespace sluice::store {

struct ArchiveLoad {
  Parcel parcel;
  std::uint64_t already_there = 0;
  JobKey highest_key = JobKey::None;
};

// Reads and checks a whole archive, and returns what the store lacks of it. It refuses one that another cluster wrote,
// or whose keys this store has given to other records.
Result<ArchiveLoad> plan_load(const Location& location, const std::string& cluster, const std::string& path);

}  // namespace sluice::store
