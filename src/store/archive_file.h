// An archive is a line that names the format, the SHA-256 of the rest, and an encoded Archive.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/history_edit.h"

namespace sluice::store {

// Its place in the file's name, too.
constexpr std::string_view kJobTable = "job";
constexpr std::string_view kStepTable = "step";
constexpr std::string_view kScriptTable = "job_script";
constexpr std::string_view kEnvironmentTable = "job_env";

struct ArchivedJob {
  std::string record;      // Without its spec.
  std::uint32_t spec = 0;  // An index into Archive::specs.
};

struct ArchivedBlob {
  std::string digest;
  std::string bytes;
};

// It holds records of one table.
struct Archive {
  std::string cluster;
  std::string table;
  // The period that they cover.
  Instant begin = 0;
  Instant end = 0;
  std::vector<ArchivedJob> jobs;
  std::vector<std::string> specs;
  std::vector<std::string> steps;
  std::vector<ArchivedBlob> blobs;
  std::vector<TableRow> rows;

  std::size_t size() const { return jobs.size() + steps.size() + blobs.size() + rows.size(); }
  void cover(Instant from, Instant to);
};

// Durably, with mode 0600, and never over another file. Returns its path.
Result<std::string> write_archive(const std::string& folder, const Archive& archive);
Result<Archive> read_archive(const std::string& path);

// What a purge or a load has ready for the store, in edits that are small enough not to hold up a commit.
struct Parcel {
  std::vector<HistoryEdit> edits;
  std::uint64_t records = 0;

  // The edit into which the next record goes.
  HistoryEdit& next_edit();
};

}  // namespace sluice::store
