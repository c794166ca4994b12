#include "store/plain_tables.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.h"
#include "store/tables.h"

namespace sluice::store {
namespace {

constexpr auto kTables = std::to_array<PlainTable>({
    {RecordKind::Event, "event", "events", "end_time"},
    {RecordKind::Reservation, "resv", "past_reservations", "end_time"},
    {RecordKind::Transaction, "txn", "transactions", "time"},
    {RecordKind::Usage, "usage", "usage", "CASE WHEN is_full = 1 THEN last_end ELSE 4611686018427387904 END"},
});

Result<> insert(Database& database, const PlainTable& table, const TableRow& row) {
  std::vector<Value> values;
  values.reserve(row.cells.size());
  for (const auto& [number, bytes] : row.cells) {
    values.push_back(number ? Value(*number) : bytes ? Value(*bytes) : Value(nullptr));
  }
  SLUICE_TRY(database.run_with(database.keep(find_table(table.name)->insertion()), values));
  return database.driver().raise_last_id(table.name, row.cells.front().number.value_or(0));
}

}  // namespace

std::span<const PlainTable> plain_tables() { return kTables; }

TableRow read_cells(const Row& row, int first) {
  TableRow copy;
  for (int column = first; column < row.columns(); ++column) {
    auto& cell = copy.cells.emplace_back();
    const auto value = row.value(column);
    if (const auto* number = std::get_if<std::int64_t>(&value)) cell.number = *number;
    if (const auto* bytes = std::get_if<std::string_view>(&value)) cell.bytes = *bytes;
  }
  return copy;
}

TableRow as_restored(const PlainTable& table, TableRow row) {
  // Merged with others, a row of usage would lose its id, and loading the archive again would add it again.
  constexpr std::size_t kIsFull = 3;
  if (table.kind == RecordKind::Usage) row.cells.at(kIsFull).number = 1;
  return row;
}

Result<> edit_rows(Database& database, const HistoryEdit& edit) {
  const auto& table = *std::ranges::find(kTables, edit.kind_of_rows, &PlainTable::kind);
  for (const auto& row : edit.restored_rows) SLUICE_TRY(insert(database, table, row));
  if (edit.seal_usage_before != 0) {
    SLUICE_TRY(
        database.run("UPDATE usage SET is_full = 1 WHERE is_full = 0 AND last_end < ?", {edit.seal_usage_before}));
  }
  for (const auto id : edit.purged_rows) {
    SLUICE_TRY(database.run(database.keep(format("DELETE FROM {} WHERE id = ?", table.name)), {id}));
  }
  return {};
}

}  // namespace sluice::store
