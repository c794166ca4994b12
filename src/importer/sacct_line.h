// One line of sacct's output, with its values read.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "importer/table_file.h"
#include "model/spread.h"

namespace sluice::importer {

constexpr std::size_t kMetrics = static_cast<std::size_t>(Metric::Virtual) + 1;

// Views last as long as the file's cells, and pointers until the next line is read.
struct SacctLine {
  std::optional<JobRef> shown_id;
  std::optional<JobRef> raw_id;
  std::uint32_t throttle = 0;
  std::string_view cluster, name, user, group, account, partition, qos, wckey, reservation, nodes, constraints, comment,
      admin_comment, system_comment, extra, work_dir, submit_line, layout, mcs_label, output, error, input, failed_node;
  std::optional<UserId> uid;
  std::optional<GroupId> gid;
  std::optional<JobState> state;
  std::optional<UserId> cancelled_by;
  ExitStatus exit;
  ExitStatus derived_exit;
  Instant submit = 0;
  Instant eligible = 0;
  Instant start = 0;
  Instant end = 0;
  bool is_ambiguous = false;  // Its start or end is a local time that came twice, as clocks were put back.
  std::optional<Seconds> elapsed;
  Seconds suspended = 0;
  Seconds time_limit = 0;
  std::optional<std::uint32_t> cpus, node_count, tasks, requested_cpus, requested_nodes, priority;
  const TresList* requested = nullptr;
  const TresList* allocated = nullptr;
  Usage usage;
  Usage average;  // Of a step's tasks, with all of their CPU time as user time.
  Usage least;
  // Where each Metric had its peak; for CPU time, its low.
  std::array<std::string_view, kMetrics> extreme_nodes;
  std::array<std::uint32_t, kMetrics> extreme_tasks{};
};

class SacctLineReader {
 public:
  // Fails if the header lacks a column that a job cannot do without.
  static Result<SacctLineReader> start(TableFile& file);

  // Of the file's present line, and of those that continue it.
  Result<SacctLine> read();

  // What was seen before is not worked out again.
  struct Memory {
    struct LocalTime {
      Instant instant = 0;
      bool is_ambiguous = false;
    };
    std::unordered_map<std::string, std::optional<LocalTime>> times;  // By their text up to the tens of minutes.
    std::unordered_map<std::string, TresList> tres;
  };
  struct Column;

 private:
  explicit SacctLineReader(TableFile& file) : file_(&file) {}
  Result<SacctLine> parse(const std::vector<std::string_view>& cells);
  Result<SacctLine> parse_with_excess();
  void try_readings(std::vector<std::size_t>& inner, std::size_t first, std::size_t left,
                    std::vector<SacctLine>& readings);

  TableFile* file_;
  std::vector<const Column*> columns_;  // By the header; null for one that is not kept.
  Memory memory_;
};

}  // namespace sluice::importer
