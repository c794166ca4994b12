#include "store/named_record.h"

#include "store/database.h"

namespace sluice::store {

Result<std::string> read_named_record(const Location& location, const std::string& name) {
  auto database = Database::open(location, Database::Access::Read);
  SLUICE_TRY(database);
  std::string bytes;
  SLUICE_TRY(database->run("SELECT record FROM singles WHERE name = ?", {std::string_view(name)}, [&](const Row& row) {
    bytes = row.bytes(0);
    return Result<>();
  }));
  return bytes;
}

}  // namespace sluice::store
