// What the core wants done. None of it may happen before the batch that it came with is durable.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "model/job.h"
#include "model/orders.h"

namespace sluice {
struct CloudCall;
}

namespace sluice::core {

struct LaunchOrder {
  JobPtr job;
  std::uint32_t share = 0;
  std::vector<JobPtr> components;
};

// The node has been silent for too long.
struct Disconnect {};

// For the node's present link. If it has none, the order is dropped: registering derives it again.
struct Order {
  std::string node;
  std::variant<LaunchOrder, Terminate, SignalAttempt, SetSuspended, ReviseAttempt, LimitStep, NotifyAttempt,
               ForgetAttempt, StepsCommitted, Disconnect, NumberedOrder, CareOrder, RunPowerAction>
      what;
};

struct ProgramCall;

struct BufferOrder;

struct Effects {
  std::vector<Order> orders;
  std::vector<JobPtr> transitions;  // Jobs that started, ended or finished.
  std::vector<std::string> log;
  std::vector<std::shared_ptr<const ProgramCall>> programs;       // core/programs.h
  std::vector<std::shared_ptr<const BufferOrder>> buffer_orders;  // core/buffers.h
  std::vector<std::shared_ptr<const CloudCall>> cloud_calls;      // model/cloud_calls.h
};

}  // namespace sluice::core
