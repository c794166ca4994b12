// What the controller's core hands to the store, and gets back after a restart.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/accounts.h"
#include "model/commands.h"
#include "model/event.h"
#include "model/job.h"
#include "model/node.h"
#include "model/reservation.h"
#include "model/shares.h"
#include "model/step.h"

namespace sluice {

struct Counters {
  std::uint64_t epoch = 0;  // Rises with each start of the controller.
  std::uint64_t next_key = 0;
  JobId next_job_id = 0;
  std::uint64_t last_event = 0;
};

// Changes made with scontrol. They outlast a restart, but not a change to the files.
struct PartitionEdits {
  std::string config_digest;
  std::vector<EditPartition> edits;
};

// A request's answer, committed with its changes, so that a retry gets the answer and changes nothing.
struct Receipt {
  static constexpr std::uint64_t kFirstLasting = 1ULL << 62;

  std::uint64_t serial = 0;  // Ascending; from kFirstLasting for idempotency keys, which are dropped on their own.
  std::string token;
  std::string reply;
};

struct Blob {
  std::string digest;
  std::shared_ptr<const std::string> bytes;
};

// A record that the store keeps without reading it.
struct NamedRecord {
  std::string name;   // "kind/key"
  std::string bytes;  // Empty: delete it.
};

struct HistoryEdit;

// One atomic commit. The store applies the members in this order.
struct Batch {
  std::vector<Blob> new_blobs;  // Some may be there already.
  std::vector<JobPtr> jobs;     // Insert or replace, by key.
  std::vector<JobKey> removed_jobs;
  std::vector<JobPtr> history;            // Insert or replace, by key and attempt.
  std::vector<StepRecord> steps;          // Insert or replace, by attempt and id.
  std::vector<std::string> unused_blobs;  // Digests. Those that history refers to stay.
  std::vector<std::string> removed_nodes;
  std::vector<NodeRecord> nodes;   // Insert or replace, by name.
  std::vector<Event> events;       // Insert or replace, by id.
  std::vector<UsageRecord> usage;  // Insert or replace, by key.
  std::vector<Receipt> receipts;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> dropped_receipts;  // Ranges of serials, without their ends.
  std::optional<Counters> counters;
  std::optional<PartitionEdits> partition_edits;
  std::optional<StoredReservations> reservations;
  AccountRecords accounts;
  std::vector<Transaction> transactions;
  std::vector<std::shared_ptr<const HistoryEdit>> history_edits;
  std::vector<NamedRecord> named;

  bool empty() const {
    if (!named.empty() || !removed_nodes.empty()) return false;
    if (!events.empty() || !usage.empty()) return false;
    return new_blobs.empty() && jobs.empty() && removed_jobs.empty() && history.empty() && steps.empty() &&
           unused_blobs.empty() && nodes.empty() && receipts.empty() && dropped_receipts.empty() && !counters &&
           !partition_edits && !reservations && accounts.size() == 0 && transactions.empty() && history_edits.empty();
  }
};

using PackedJob = std::shared_ptr<const char[]>;

// A record in either form, or both; wire/packed_job.h turns one into the other.
struct JobHandle {
  JobPtr record;
  PackedJob packed;
};

struct StoredState {
  std::vector<JobHandle> jobs;            // By key.
  std::vector<StepRecord> running_steps;  // Of those jobs' present attempts.
  std::vector<NodeRecord> nodes;
  std::vector<Event> open_events;
  std::vector<Receipt> receipts;  // By serial.
  std::vector<UsageRecord> usage;
  Counters counters;
  PartitionEdits partition_edits;
  StoredReservations reservations;
  AccountRecords accounts;
  std::vector<NamedRecord> named;
};

}  // namespace sluice
