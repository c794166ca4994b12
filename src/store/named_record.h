#pragma once

#include <string>

#include "base/error.h"
#include "store/location.h"

namespace sluice::store {

// One NamedRecord, on a connection of its own; empty if there is none. Store::load() leaves out those whose names have
// no slash, so this is the only way to them.
Result<std::string> read_named_record(const Location& location, const std::string& name);

}  // namespace sluice::store
