#include "store/table_copy.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "base/text.h"
#include "store/store.h"

namespace sluice::store {
namespace {

constexpr std::size_t kDigestedAtOnce = 64 << 10;

// A digest of a table's rows, of any number.
class RowDigest {
 public:
  void add(const Row& row) {
    for (int column = 0; column < row.columns(); ++column) {
      const auto value = row.value(column);
      const auto* bytes = std::get_if<std::string_view>(&value);
      fmt::format_to(std::back_inserter(text_), "{}:{}:", value.index(),
                     bytes ? std::ssize(*bytes) : row.number(column));
      if (bytes != nullptr) text_ += *bytes;
    }
    if (text_.size() >= kDigestedAtOnce) text_ = digest_of(text_);
  }
  bool operator==(const RowDigest&) const = default;

 private:
  std::string text_;
};

Result<RowDigest> read_table(Database& database, const Table& table, const OnRow& on_row = nullptr) {
  std::vector<std::string> key;
  for (const auto& column : table.columns) {
    if (column.is_key) key.push_back(format("\"{}\"", column.name));
  }
  RowDigest digest;
  SLUICE_TRY(
      database.scan(database.keep(format("SELECT * FROM {} ORDER BY {}", table.name, join(key))), [&](const Row& row) {
        digest.add(row);
        return on_row ? on_row(row) : Result<>();
      }));
  return digest;
}

Result<> copy_table(const Table& table, Database& from, Database& to) {
  SLUICE_TRY(to.run(to.keep("DELETE FROM " + table.name)));
  const char* insertion = to.keep(table.insertion());
  std::vector<Value> values(table.columns.size());
  std::int64_t highest_id = 0;
  const auto written = read_table(from, table, [&](const Row& row) {
    for (int column = 0; auto& value : values) value = row.value(column++);
    if (table.gives_ids()) highest_id = row.number(0);
    return to.run_with(insertion, values);
  });
  const auto read_back = written ? read_table(to, table) : written;
  if (!read_back) return fail(read_back.error());
  if (*read_back != *written) return fail(format("{}: the copy of table {} differs from it", to.name(), table.name));
  if (!table.gives_ids()) return {};
  const auto last_id = from.driver().last_id(table.name);
  return last_id ? to.driver().raise_last_id(table.name, std::max(*last_id, highest_id)) : fail(last_id.error());
}

}  // namespace

Result<> copy_tables(std::span<const Table> tables, Database& from, Database& to) {
  for (const auto& table : tables) SLUICE_TRY(copy_table(table, from, to));
  return {};
}

Result<bool> have_same_rows(std::span<const Table> tables, Database& one, Database& other) {
  for (const auto& table : tables) {
    const auto first = read_table(one, table);
    const auto second = first ? read_table(other, table) : first;
    if (!second) return fail(second.error());
    if (*first != *second) return false;
  }
  return true;
}

}  // namespace sluice::store
