#include "store/tables.h"

#include <algorithm>

#include "base/text.h"
#include "store/schema.h"
#include "store/sqlite.h"

namespace sluice::store {

std::string Table::insertion() const {
  return format("INSERT OR IGNORE INTO {} VALUES ({})", name,
                join(std::vector<std::string>(columns.size(), "?"), ", "));
}

Result<std::vector<Table>> tables_in(Database& file) {
  std::vector<Table> tables;
  SLUICE_TRY(file.run(
      "SELECT one.name, part.name, part.type = 'INTEGER', part.pk FROM sqlite_schema one, pragma_table_info(one.name) "
      "part WHERE one.type = 'table' AND one.name NOT LIKE 'sqlite%' ORDER BY one.name, part.cid",
      {}, [&](const Row& row) {
        if (tables.empty() || tables.back().name != row.bytes(0)) tables.push_back({std::string(row.bytes(0))});
        tables.back().columns.push_back({std::string(row.bytes(1)), row.number(2) != 0, row.number(3) != 0});
        return Result<>();
      }));
  return tables;
}

const Table* find_table(std::string_view name) {
  // Only a lack of memory can make this fail.
  static const auto tables = [] {
    auto empty = open_file(":memory:", Database::Access::Write).value();
    migrate(empty, 0, migrations()).value();
    return tables_in(empty).value();
  }();
  const auto found = std::ranges::find(tables, name, &Table::name);
  return found == tables.end() ? nullptr : &*found;
}

}  // namespace sluice::store
