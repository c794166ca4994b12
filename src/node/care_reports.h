// What this node tells the controller about its own condition. Each report is kept until it has been committed.
#pragma once

#include <cstdint>
#include <string>

#include "node/controller_link.h"
#include "node/journal.h"

namespace sluice::node {

class CareReports {
 public:
  CareReports(Journal& journal, ControllerLink& controller) : journal_(journal), controller_(controller) {}

  // Drains this node; see core::HoldRequest. Call it before reporting the job's end, so that a requeue goes elsewhere.
  void hold(std::string owner, std::string cause, std::string reason);
  // It replaces any report on the same `subject` that is still owed.
  void send(std::string_view subject, CareNews news);
  void committed(std::uint64_t serial);
  void repeat_all() const;

 private:
  Journal& journal_;
  ControllerLink& controller_;
  std::uint64_t serial_ = 0;
};

}  // namespace sluice::node
