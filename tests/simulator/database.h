// The simulated store: what has been committed, the lease, and the faults that lie in wait.
#pragma once

#include <map>
#include <string>

#include "model/batch.h"
#include "world.h"

namespace sluice::proof {

struct Database {
  void apply(const Batch& batch);
  StoredState load() const;

  std::map<JobKey, JobPtr> jobs;
  std::map<AttemptId, JobPtr> history;
  std::map<std::pair<AttemptId, StepId>, StepRecord> steps;
  std::map<std::string, std::shared_ptr<const std::string>> blobs;
  std::map<std::string, NodeRecord> nodes;
  std::map<std::uint64_t, Event> events;
  std::map<std::uint64_t, UsageRecord> usage;
  std::map<std::uint64_t, Receipt> receipts;
  std::map<std::string, std::string> named;
  StoredState singles;  // Counters, edits, reservations and accounts.

  // The rest of a shared one.
  struct Presence {
    const Process* process = nullptr;
    Nanos seen = 0;
  };
  std::map<std::string, Presence> controllers;
  struct {
    std::int64_t epoch = 0;
    std::string holder;
    const Process* process = nullptr;
    Nanos expires = 0;
    std::string successor;
  } lease;

  Nanos full_until = 0;
  int commits_to_failure = 0;  // That commit fails, and may or may not have been kept.
};

}  // namespace sluice::proof
