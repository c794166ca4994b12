// Stretches as one value of a row: their count and their earliest start, and then each member as a column of numbers
// that all take as many bytes as the largest needs. That reads several times as fast as varints do.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/usage_ledger.h"

namespace sluice::store {

// There must be at least one.
std::string encode_block(std::span<const Stretch> stretches);
Result<> append_block(std::vector<Stretch>& stretches, std::string_view block);

}  // namespace sluice::store
