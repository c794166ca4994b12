// What sluice plan, apply and their kin say with the controller, what nodes get of a version, and what is stored.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/versions.h"

namespace sluice::wire {

// In ApplyVersion. Answer: VersionReport.
struct VersionOrder {
  enum class From : std::uint8_t {
    Sources,
    Number,
    Previous,
    InForce,   // To find drift.
    OwnFiles,  // The controller's, which then rule again.
  };
  From from = From::Sources;
  Sources sources;
  std::uint64_t number = 0;
  bool prune = false;
  std::string message;
  std::optional<std::uint64_t> expected;  // It is refused unless this version is in force; 0 stands for none.
};

// In AskVersions. Answer: VersionReport.
struct VersionQuestion {
  std::optional<VersionOrder> plan;
  bool with_history = false;
};

struct VersionEntry {
  std::uint64_t number = 0;
  Instant time = 0;
  std::string user;
  std::string message;
  std::uint64_t changes = 0;
  std::string digest;
};

struct NodeCount {
  std::uint64_t count = 0;
  std::string names;  // The first thousand.
};

struct VersionReport {
  std::uint64_t in_force = 0;  // 0: the controller's own files.
  std::vector<PlannedChange> changes;
  std::uint64_t change_count = 0;  // Only so many of them are listed.
  bool has_more_jobs = false;      // Not all of the queue was searched.
  std::vector<std::string> warnings;
  std::string edited_files;  // The controller's own slurm.conf, if it was edited after the apply. Only for InForce.
  std::uint64_t nodes_confirmed = 0;
  NodeCount nodes_behind;
  NodeCount nodes_away;
  NodeCount nodes_failed;
  std::string node_fault;  // Of one of those.
  std::vector<VersionEntry> history;
};

// In a Welcome.
struct NodeVersion {
  std::uint64_t number = 0;
  std::string scripts_digest;
  std::string scripts_folder;       // What stands for their folder in the node's settings.
  std::vector<SourceFile> scripts;  // Left out if the node has confirmed them.
};

struct VersionBook {
  bool rules = false;  // The last entry is in force.
  std::vector<VersionEntry> entries;
  bool prunes = false;
  std::string own_files_digest;  // At the last apply.
  std::vector<KeptReservation> reservations;
};

}  // namespace sluice::wire
