#include "wire/packed_job.h"

#include <cstring>

#include "wire/codec.h"

namespace sluice::wire {
namespace {

struct Header {
  std::uint32_t record_bytes;
  std::uint32_t spec_bytes;
};

}  // namespace

Result<JobPtr> decode_job(std::string_view record_without_spec, std::string_view spec_bytes) {
  auto spec = decode_spec(spec_bytes);
  return spec ? decode_with_spec(record_without_spec, std::move(*spec)) : fail(spec.error());
}

PackedJob pack(std::string_view record_without_spec, std::string_view spec) {
  const Header header{static_cast<std::uint32_t>(record_without_spec.size()), static_cast<std::uint32_t>(spec.size())};
  auto bytes = std::make_shared_for_overwrite<char[]>(sizeof header + header.record_bytes + header.spec_bytes);
  std::memcpy(bytes.get(), &header, sizeof header);
  record_without_spec.copy(bytes.get() + sizeof header, header.record_bytes);
  spec.copy(bytes.get() + sizeof header + header.record_bytes, header.spec_bytes);
  return bytes;
}

PackedJob pack(const JobRecord& job) {
  if (job.spec->submit_line.size() >= kBigSpecBytes) return nullptr;
  const auto spec = encode(*job.spec);
  return spec.size() < kBigSpecBytes ? pack(encode_without_spec(job), spec) : nullptr;
}

PackedParts parts_of(const PackedJob& job) {
  Header header{};
  std::memcpy(&header, job.get(), sizeof header);
  const char* bytes = job.get() + sizeof header;
  return {{bytes, header.record_bytes}, {bytes + header.record_bytes, header.spec_bytes}};
}

Result<JobPtr> try_unpack(const JobHandle& job) {
  if (job.record) return job.record;
  const auto parts = parts_of(job.packed);
  return decode_job(parts.record_without_spec, parts.spec);
}

JobPtr unpack(const JobHandle& job) { return try_unpack(job).value(); }

}  // namespace sluice::wire
