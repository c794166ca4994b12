// The version of a store's format, and the way from one to the next.
#pragma once

#include <span>

#include "store/sqlite.h"

namespace sluice::store {

// Entry N is the SQL that takes a store from version N to N + 1.
using Migrations = std::span<const char* const>;

// 0 for an empty file. Refuses what is no store of Sluice's, or is from a later release.
Result<std::size_t> read_version(Database& database, Migrations known);
// In one transaction, after a backup beside the store.
Result<> migrate(Database& database, std::size_t version, Migrations known);

}  // namespace sluice::store
