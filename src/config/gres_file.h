// Joins the nodes' Gres in slurm.conf with the lines of gres.conf into ClusterConfig::gres_layouts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/key.h"
#include "model/cluster.h"

namespace sluice::config {

struct GresLine {
  Place place;
  std::string nodes;  // Empty: all.
  std::string name;
  std::string type;
  std::string count_text;
  std::string file_list;
  std::string multiple_files;
  std::string core_list;
  std::string link_list;
  Value flags;
  Value detection;
  // Read from the texts above.
  std::optional<std::uint64_t> count;
  std::vector<std::string> files;  // One for each device.
  IndexSet cores;
  std::vector<std::uint32_t> links;
  // For a line that stands for a GPU that a node has found.
  std::optional<std::uint32_t> device;
  std::string instance;
};

Keys<GresLine> gres_keys();

class GresFile {
 public:
  explicit GresFile(Report& report, std::vector<GresLine> lines = {}) : report_(report), lines_(std::move(lines)) {}

  void add(Statement statement);
  // Where the files disagree it warns, and a node gets no more than both give it.
  void finish(ClusterConfig& config);
  // For nodes that are created later. Their places are blank, since the report has gone by then.
  std::shared_ptr<const NodeTemplates> take_templates();

 private:
  bool read_values(GresLine& line);

  Report& report_;
  std::vector<GresLine> lines_;
};

}  // namespace sluice::config

struct sluice::NodeTemplates {
  std::vector<config::GresLine> gres_lines;
};
