// Whole tables from one kind of store to the other. The caller has a transaction open on each side.
#pragma once

#include <span>

#include "store/tables.h"

namespace sluice::store {

// Replaces their rows, and then reads them back to compare.
Result<> copy_tables(std::span<const Table> tables, Database& from, Database& to);
Result<bool> have_same_rows(std::span<const Table> tables, Database& one, Database& other);

}  // namespace sluice::store
