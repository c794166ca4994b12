// The tables that are purged, archived and loaded row by row, whatever their columns.
#pragma once

#include <span>
#include <string_view>

#include "model/history_edit.h"
#include "store/database.h"

namespace sluice::store {

// Its first column is `id`, which is never used twice.
struct PlainTable {
  RecordKind kind;
  std::string_view archive_name;
  std::string_view name;
  std::string_view time;  // An expression. A row is old once this is.
};

std::span<const PlainTable> plain_tables();
// From the column `first` on.
TableRow read_cells(const Row& row, int first = 0);
// A whole row of the table, as it is stored when it comes from an archive.
TableRow as_restored(const PlainTable& table, TableRow row);
// Restores and purges its rows.
Result<> edit_rows(Database& database, const HistoryEdit& edit);

}  // namespace sluice::store
