// The store's SQL is written once, for SQLite. This says it in PostgreSQL's words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/tables.h"

namespace sluice::store::postgres {

struct Translation {
  std::string sql;
  // If there are any, it does for many rows what the original does for one, and takes an array for each of these.
  std::vector<Table::Column> columns;
  bool needs_distinct_keys = false;
};

// These three forms become statements for many rows:
//   REPLACE INTO table VALUES (?, ...)
//   INSERT OR IGNORE INTO table VALUES (?, ...)
//   DELETE FROM table WHERE column = ?
// Any other must be SQL that both understand, but for its parameters, INDEXED BY, NOT INDEXED and CROSS JOIN.
Translation translate(std::string_view sql);

// The statements of an entry of kMigrations, less the lines that end in "-- SQLite only".
std::vector<std::string> translate_script(std::string_view script);

}  // namespace sluice::store::postgres
