// The version of a store's format, and the way from one to the next.
#pragma once

#include <span>

#include "store/database.h"

namespace sluice::store {

// Entry N is the SQL that takes a store from version N to N + 1.
using Migrations = std::span<const char* const>;

// Refuses a later release's.
Result<> check_version(const Database& database, std::size_t version, Migrations known);
// 0 for an empty database. Also refuses what is no store of Sluice's.
Result<std::size_t> read_version(Database& database, Migrations known);
// In one transaction, after a backup beside the store.
Result<> migrate(Database& database, std::size_t version, Migrations known);

}  // namespace sluice::store
