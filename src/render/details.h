// The Key=value records of scontrol show.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/node.h"
#include "render/field.h"
#include "render/job_row.h"

namespace sluice::render {

struct DetailStyle {
  bool one_line = false;
  bool more = false;  // scontrol -d
};

// Each ends with a blank line, or with one_line, with its own line.
std::string job_details(const JobRow& row, DetailStyle style);
std::string step_details(const StepRow& row, DetailStyle style);
// `owner` is the name of the node's exclusive owner, if it has one.
std::string node_details(const NodeView& node, std::string_view partitions, std::string_view owner, DetailStyle style);
// `nodes` ascends, and has all of the partition's.
std::string partition_details(const PartitionConfig& partition, const MemoryPolicy& cluster_memory, DetailStyle style);

// Builds such a record. Every value passes through printable().
class DetailWriter {
 public:
  explicit DetailWriter(DetailStyle style) : one_line_(style.one_line) {}

  // On the same line, or on a new one.
  DetailWriter& add(std::string_view key, Cell value);
  DetailWriter& line(std::string_view key, Cell value);
  // A line of its own, unless the value is empty.
  DetailWriter& line_if_set(std::string_view key, std::string_view value);
  std::string finish();

 private:
  DetailWriter& put(std::string_view separator, std::string_view key, Cell value);

  bool one_line_;
  std::string text_;
};

}  // namespace sluice::render
