// Records to rows and back.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/text.h"
#include "model/step.h"
#include "store/database.h"
#include "wire/codec.h"

namespace sluice::store {

using SpecPtr = std::shared_ptr<const JobSpec>;

inline std::int64_t to_column(JobKey key) { return static_cast<std::int64_t>(key); }

template <class T>
Result<> decode_into(T& record, std::string_view bytes) {
  auto decoded = wire::decode<T>(bytes);
  if (!decoded) return fail(format("a stored record cannot be read: {}", decoded.error().detail));
  record = std::move(*decoded);
  return {};
}

// Appends the record in each row's first column.
template <class T>
OnRow decode_each_into(std::vector<T>& records) {
  return [&records](const Row& row) { return decode_into(records.emplace_back(), row.bytes(0)); };
}

Result<std::string> read_blob(Database& database, const std::string& digest);
// Inserts or replaces.
Result<> write_step(Database& database, const StepRecord& step);

struct JobColumns {
  std::string record;
  std::string spec;
  std::int64_t spec_id = 0;  // 0: it is in `spec`.
};

// A big spec is written once, however many tasks of an array share it and however often they change.
class JobWriter {
 public:
  Result<JobColumns> to_columns(Database& database, const JobRecord& job);
  void note_stored(const SpecPtr& spec, std::int64_t id);
  // Deletes a big spec, unless a row still refers to it.
  Result<> release(Database& database, std::int64_t spec_id);
  // After a failed transaction, whose rows may not be there.
  void forget() { stored_.clear(); }

 private:
  struct Stored {
    std::weak_ptr<const JobSpec> spec;  // Once expired, the address may be another's.
    std::int64_t id = 0;
  };
  std::unordered_map<const JobSpec*, Stored> stored_;
  std::size_t sweep_at_ = 0;
};

// Reads rows of record, spec and spec_id. Jobs with equal specs share one.
class JobReader {
 public:
  explicit JobReader(Database& database) : database_(database) {}
  Result<> append(std::vector<JobPtr>& jobs, const Row& row);
  const std::unordered_map<std::int64_t, SpecPtr>& big_specs() const { return by_id_; }

 private:
  Result<> share(SpecPtr& spec, std::string_view bytes);

  Database& database_;
  std::unordered_map<std::int64_t, SpecPtr> by_id_;
  std::unordered_map<std::string, SpecPtr> by_bytes_;
};

}  // namespace sluice::store
