// Tells the controller of steps, and repeats each record until it has been committed.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "node/controller_link.h"
#include "node/journal.h"

namespace sluice::node {

class StepReports {
 public:
  StepReports(net::Loop& loop, Journal& journal, ControllerLink& controller)
      : loop_(loop), journal_(journal), controller_(controller) {}

  void recover();
  // `records` is by part. `job` is the attempt that manages the step.
  void add(AttemptId job, wire::RunNumber run, const std::vector<StepRecord>& records);
  void committed(std::uint64_t serial);
  void repeat_all();
  // The job's records that may not have been committed, for its AttemptEnded. If they are too many for one message it
  // gives none, and sends them ahead of that.
  std::vector<StepRecord> take(AttemptId job);
  void forget(AttemptId job);

 private:
  struct Owed {
    StepRecord record;
    std::uint64_t serial = 0;  // Of the message that had it; 0 until it is sent.
  };

  void send_soon();
  void send();

  net::Loop& loop_;
  Journal& journal_;
  ControllerLink& controller_;
  std::map<NoteKey, Owed> owed_;
  std::vector<NoteKey> unsent_;
  std::uint64_t serial_ = 0;
  int sent_in_period_ = 0;
  net::Handle period_;
};

}  // namespace sluice::node
