// A job's record as bytes takes a sixth of the memory. The store's rows have the same two parts.
#pragma once

#include <string>
#include <string_view>

#include "model/batch.h"

namespace sluice::wire {

// A spec of this size is shared among the tasks of an array, in memory and in the store, and never packed.
constexpr std::size_t kBigSpecBytes = 1024;

std::string encode_without_spec(const JobRecord& job);
Result<std::shared_ptr<const JobSpec>> decode_spec(std::string_view bytes);
Result<JobPtr> decode_with_spec(std::string_view record_without_spec, std::shared_ptr<const JobSpec> spec);
Result<JobPtr> decode_job(std::string_view record_without_spec, std::string_view spec_bytes);
PackedJob pack(std::string_view record_without_spec, std::string_view spec);
// Null if its spec is big.
PackedJob pack(const JobRecord& job);
struct PackedParts {
  std::string_view record_without_spec;
  std::string_view spec;
};
PackedParts parts_of(const PackedJob& job);
// Fails only for bytes that did not come from pack(const JobRecord&).
Result<JobPtr> try_unpack(const JobHandle& job);
JobPtr unpack(const JobHandle& job);

}  // namespace sluice::wire
