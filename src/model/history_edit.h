// Changes to what history already holds. They do not count as usage, which was summed when a job first came there.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/amendment.h"
#include "model/batch.h"
#include "model/retention.h"

namespace sluice {

struct StepKey {
  AttemptId attempt;
  StepId id = 0;
};

// An event, a reservation, a transaction or a sum of usage, as the store has it. The first cell is its id.
struct TableRow {
  struct Cell {
    std::optional<std::int64_t> number;
    std::optional<std::string> bytes;
    bool operator==(const Cell&) const = default;
  };
  std::vector<Cell> cells;
  bool operator==(const TableRow&) const = default;
};

struct HistoryEdit {
  Amendment amendment;
  std::vector<AttemptId> amended;

  RecordKind kind_of_rows = RecordKind::Event;
  // From an archive.
  std::vector<JobPtr> restored;
  std::vector<StepRecord> restored_steps;
  std::vector<Blob> restored_blobs;
  std::vector<TableRow> restored_rows;

  std::vector<AttemptId> purged;
  std::vector<StepKey> purged_steps;
  std::vector<std::int64_t> purged_rows;
  Instant seal_usage_before = 0;  // Older rows of usage are merged no more, so that they can be purged by their ids.
  std::vector<std::string> released_blobs;  // That no job in the queue uses. Those that history refers to stay.
};

}  // namespace sluice
