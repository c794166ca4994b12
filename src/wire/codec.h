// Records and messages as Protocol Buffers bytes, straight from their structs. A member's field number is its
// position, and so is a variant's alternative: add at the end, and never reorder or remove.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace sluice::wire {

// A type gets these from SLUICE_CODEC in one .cpp file that includes wire/codec_definition.h.
template <class T>
std::string encode(const T& value);
// Skips fields that it does not know, except in a job's options: those it refuses.
template <class T>
Result<T> decode(std::string_view bytes);

}  // namespace sluice::wire
