// What the journal holds. Like messages, these are encoded by position: add at the end.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "wire/supervisor.h"

namespace sluice::node {

constexpr std::uint32_t kSpoolVersion = 1;

enum class NoteKind : std::uint8_t {
  Spool,     // SpoolNote
  Welcome,   // The last one, as a wire::ToNode.
  Job,       // Its Launch without script and environment, as a wire::ToNode.
  End,       // EndNote
  Place,     // PlaceNote
  Counters,  // CountersNote
  Launch,    // A step's wire::StepLaunch.
  Step,      // StepNote
  Report,    // The StepRecord of an ended step, until the controller has committed it.
  Obeyed,    // The serial of the last NumberedOrder, in decimal.
  Care,      // A CareReport, as a wire::FromNode, until the controller has committed it.
  Stages,    // StagesNote
  Script,    // ScriptNote, while the script waits for its job to be prepared.
  Energy,    // In decimal: at index 0 the node's microjoules as the job began, and at 1 the job's joules.
  Display,   // Its X11 display's number, cookie and authority file.
  Starved,   // What the last step that ran out of memory said.
};

struct NoteKey {
  AttemptId attempt;
  NoteKind kind = NoteKind::Spool;
  wire::RunNumber run = 0;
  std::uint32_t index = 0;  // Of a place or a part.
  auto operator<=>(const NoteKey&) const = default;
};

enum class JournalVerb : std::uint8_t { None, Put, Erase, EraseAttempt };
struct JournalEntry {
  JournalVerb verb = JournalVerb::None;
  NoteKey key;
  std::string note;
};

struct SpoolNote {
  std::uint32_t version = 0;
  std::string id;
  std::string boot_id;
  std::uint16_t peer_port = 0;
};

// The attempt is over on this node.
struct EndNote {
  wire::EndPlace order;
  AttemptEnded report;
  bool complete = false;  // No process is left, so the report is final.
  ExitStatus told_exit;   // These two are the controller's word, for the Epilog.
  ExitStatus told_derived_exit;
};

struct StagesNote {
  bool is_wanted = false;
  bool is_prepared = false;
  // Stages, by name.
  std::string preparing;
  std::vector<std::string> prepared;
  std::vector<std::string> cleaned;
  std::optional<StageFailure> unprepared;
  std::vector<StageFailure> unclean;
};

struct ScriptNote {
  std::string script;
  std::string environment;
};

struct PlaceNote {
  std::string supervisor;
  StepId step = 0;
  std::string script_path;
  std::optional<wire::PlaceOutcome> outcome;
};

struct CountersNote {
  wire::RunNumber last_run = 0;
  std::vector<StepId> next_ids;
};

enum class EndedBy : std::uint8_t { Job, Request, Owner, Failure };
struct StepEnd {
  wire::EndPlace order;
  EndedBy by = EndedBy::Job;
};

struct StepNote {
  std::string token;
  std::vector<StepRecord> records;  // By part.
  Instant deadline = 0;             // 0: none.
  std::optional<StepEnd> ending;
  bool owner_gone = false;
  std::optional<wire::StepEnded> ended;
  std::string out_of_memory;  // As in a PlaceOutcome.
};

}  // namespace sluice::node
