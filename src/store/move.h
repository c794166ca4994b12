// From SQLite to PostgreSQL.
#pragma once

#include <string>

#include "store/database.h"

namespace sluice::store {

// Whether a controller has ever committed to it.
Result<bool> holds_cluster(Database& database);
// Replaces all rows, in one transaction. Both must be of this release.
Result<> copy_file_into(Database& target, Database& file);

// Copies the location's file into its database, which must hold no cluster. No controller may have either. Returns the
// name under which the file is kept.
Result<std::string> move_to_database(const Location& location);
// Fails if a controller would start on that store, while its cluster's is in the other place.
Result<> check_not_left_behind(const Location& location);

}  // namespace sluice::store
