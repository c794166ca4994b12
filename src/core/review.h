// Where each job waits. A review parks a pending job on its cause or hands it to the scheduler, and acts on any time
// that has come. Only an event or a timer asks for one, so nothing scans the queue.
#pragma once

#include "core/state.h"

namespace sluice::core {

void request_review(State& state, Job& job);
void review(State& state, Job& job);

// Takes a job out of the scheduler and out of its array's turn.
void withdraw(State& state, Job& job);
// After a pending array record has lost tasks.
void recount_copies(State& state, Job& job);
// After the number of an array's running tasks, or its throttle, has changed.
void share_throttle(State& state, const JobRecord& member);
// Sends a running job the signal of its --signal.
void send_warning(State& state, Job& job);

}  // namespace sluice::core
