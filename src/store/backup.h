// Copies of a store, and putting one in its place.
#pragma once

#include <functional>
#include <string>

#include "model/batch.h"
#include "store/database.h"

namespace sluice::store {

enum class Existing : std::uint8_t { Refuse, Replace };

// The copy is one SQLite file of mode 0600, of either kind of store. It gets its name only once it is on disk and has
// passed SQLite's check of every page and index, and `check`.
Result<> copy_database(Database& source, const std::string& target, Existing existing,
                       const std::function<Result<>(const std::string& copy)>& check = nullptr);

// The store as it is now, while its controller goes on. The controller must be able to start from the copy.
Result<> back_up(const Location& location, const std::string& target, Existing existing);
// Whether a backup is reading the store, so that waiting for its readers would take long.
bool is_being_backed_up(const std::string& store_path);

// What a restored store needs before a controller starts from it. `replaced` is blank if the old store cannot be read.
using Amendment = std::function<Batch(const StoredState& restored, const Counters& replaced)>;
// No controller may have the store. Returns the name under which the old one is kept, if there was one.
Result<std::string> restore(const std::string& backup, const Location& location, const Amendment& amend);

}  // namespace sluice::store
