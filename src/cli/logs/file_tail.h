#pragma once

#include <functional>
#include <string_view>

#include "base/error.h"
#include "wire/output_requests.h"

namespace sluice::cli {

constexpr int kTailPauseMs = 100;

// Passes on what a regular file has from its offset on, and moves that. With `may_be_absent`, no file is an empty one.
// With `last_bytes`, it skips all but so many, and begins a file that has shrunk anew.
Result<> read_tail(wire::OutputFile& file, bool may_be_absent, const std::function<Result<>(std::string_view)>& take,
                   std::uint64_t last_bytes = 0);

}  // namespace sluice::cli
