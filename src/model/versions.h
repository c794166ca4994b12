// Numbered versions of a cluster's configuration, and what putting one in force would change.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/cluster.h"

namespace sluice {

enum class SourceKind : std::uint8_t {
  Whole,        // Compared byte by byte.
  Statements,   // Key=value lines, compared by meaning.
  Declaration,  // Accounts or reservations, which only an apply reads.
  ControllerScript,
  NodeScript,
};

struct SourceFile {
  std::string name;  // Relative to the folder of slurm.conf, or absolute if it lies elsewhere.
  std::string text;
  std::uint32_t mode = 0;
  SourceKind kind = SourceKind::Whole;

  bool is_script() const { return kind == SourceKind::ControllerScript || kind == SourceKind::NodeScript; }
};

// All that one reading of a configuration has opened.
struct Sources {
  std::string folder;             // Where it was read.
  std::vector<SourceFile> files;  // The first is slurm.conf.
};

struct Alteration {
  std::string key;
  std::string before;
  std::string after;
};

struct PlannedChange {
  enum class Verb : std::uint8_t { Add, Change, Remove };
  enum class Effect : std::uint8_t { AtOnce, NewJobs, NextStart };

  Verb verb = Verb::Change;
  std::string kind;  // "partition"
  std::string name;
  std::vector<Alteration> alterations;
  Effect effect = Effect::AtOnce;
  std::string nodes;
  std::vector<std::string> jobs;  // The first few.
  std::uint64_t job_count = 0;
};

// A line of reservations.conf, and what came of it.
struct KeptReservation {
  std::string name;
  std::string line;
  std::vector<Setting> traits;
  Instant may_go = 0;  // From then on, its absence is no drift.
};

}  // namespace sluice
