// The store's tables, as SQLite describes them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/database.h"

namespace sluice::store {

struct Table {
  struct Column {
    std::string name;
    bool is_number = false;
    bool is_key = false;
  };

  // Whether it numbers a row that comes without an id.
  bool gives_ids() const { return columns.front().name == "id"; }
  // "INSERT OR IGNORE INTO name VALUES (?, ?)"
  std::string insertion() const;

  std::string name;
  std::vector<Column> columns;
};

Result<std::vector<Table>> tables_in(Database& file);
// One of this release's; null if there is none.
const Table* find_table(std::string_view name);

}  // namespace sluice::store
