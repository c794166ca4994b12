// The driver for PostgreSQL. A transaction's writes travel with its commit, in one round trip, and a run of like
// writes is one statement.
#pragma once

#include <chrono>
#include <optional>

#include "store/database.h"

namespace sluice::store::postgres {

struct Session {
  // A writer never connects again, since its locks are gone with its connection.
  bool writes = false;
  // Each transaction fails unless this is still the lease's.
  std::optional<Term> term;
  std::chrono::seconds patience{60};
};

Result<Database> open_database(const Location& location, Session session);
// Whether a failure came from the way to the server, and not from the server.
bool is_cut_off(Database& database);

}  // namespace sluice::store::postgres
