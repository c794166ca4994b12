// Who may write a database. One session at a time holds the writer's lock, so that nothing is committed behind the
// back of whoever has read the state. The leader takes it from the one before; a command such as import must be alone.
#pragma once

#include <optional>

#include "store/database.h"

namespace sluice::store::postgres {

// Advisory locks, which the view `sessions` lists by these numbers.
enum class Lock : std::uint8_t { Writer = 1, Controller = 2, Creation = 3 };

// False if it is not free within about a second. It lasts as long as the session.
Result<bool> take_lock(Database& database, Lock lock, bool shared = false);

// Refuses settings that lose commits, tables that are not Sluice's and those of a later release. Makes the tables if
// there are none.
Result<> prepare_database(Database& database);

// With its tables brought up to this release. Without a term, no controller may be running.
Result<Database> open_for_writing(const Location& location, const std::optional<Term>& term);

}  // namespace sluice::store::postgres
