// The columns of accounts, users, clusters, associations, QOS and resources. Most come from the tables of their keys.
#pragma once

#include <string>
#include <vector>

#include "accounting/record_keys.h"
#include "cli/sacctmgr/table.h"

namespace sluice::cli::sacctmgr {

// `get` finds the record in a row, or null.
template <class Record, class Row>
void add_key_columns(std::vector<Column<Row>>& columns, const accounting::Directory& directory, auto get) {
  for (const auto& key : accounting::keys_of<Record>()) {
    columns.push_back({{key.spellings, key.header, key.width}, [&key, &directory, get](const Row& row) {
                         const Record* record = get(row);
                         return record != nullptr ? key.show(*record, directory) : "";
                       }});
  }
}

// An association, with the record that it is listed under. Any may be null.
struct TreeRow {
  const Association* association = nullptr;  // With the values that are to be shown.
  const Account* account = nullptr;
  const User* user = nullptr;
  const ClusterRecord* cluster = nullptr;
  std::string_view coordinators;
  std::size_t indent = 0;
};

struct TreeStyle {
  bool indented = false;
  bool own_values_only = false;
  bool raw_qos = false;
  bool without_parents = false;
};

std::vector<Column<TreeRow>> tree_columns(const Fetched& fetched, const TreeStyle& style);

}  // namespace sluice::cli::sacctmgr
