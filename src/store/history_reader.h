#pragma once

#include <memory>

#include "store/store.h"

namespace sluice::store {

// A connection of its own to a store that is open.
Result<std::unique_ptr<HistoryReader>> open_history_reader(const Location& location);

}  // namespace sluice::store
