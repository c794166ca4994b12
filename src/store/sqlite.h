// The driver for SQLite.
#pragma once

#include <string>

#include "store/database.h"

struct sqlite3;

namespace sluice::store {

// The file must exist.
Result<Database> open_file(const std::string& path, Database::Access access);

// These are only for a database that is a file.
sqlite3* handle_of(Database& file);
// The failure of the last call on its handle, which gave `status`.
std::unexpected<Error> failure_of(Database& file, int status);

}  // namespace sluice::store
