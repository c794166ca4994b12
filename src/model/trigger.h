// A program that runs when something happens to a node, a job or a controller.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/job.h"

namespace sluice {

enum class TriggerEvent : std::uint8_t {
  Up,
  Down,
  Fail,
  Time,
  Fini,
  Reconfig,
  Idle,
  Drained,
  Draining,
  Resume,
  PrimaryFailure,
  PrimaryResumedOperation,
  PrimaryResumedControl,
  AccountingBufferFull,
  BackupFailure,
  BackupResumedOperation,
  BackupAssumedControl,
  AccountingFailure,
  AccountingResumed,
  DatabaseFailure,
  DatabaseResumed,
  BurstBuffer,
};

struct Trigger {
  std::uint32_t id = 0;
  std::vector<TriggerEvent> events;
  std::string job;    // As typed: an id or a SLUID.
  std::string nodes;  // Empty: any, or any of the job's.
  Seconds offset = 0;
  bool permanent = false;
  std::string program;  // With its arguments.
  // The controller fills in the rest.
  Owner owner;
  JobKey job_key = JobKey::None;
  Instant due = 0;                    // Once the event has happened: when the program runs.
  std::vector<std::string> subjects;  // The nodes that it has happened to.
  Instant last_run = 0;
};

}  // namespace sluice
