// What node daemons say to each other, on a channel of a link between them. Encoded by position: add at the end.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "wire/node_link.h"
#include "wire/requests.h"
#include "wire/supervisor.h"

namespace sluice::node {

struct Target {
  std::uint32_t place = 0;
  wire::NodeContact contact;
};

// Start these places of a step, or find them again. The first is the receiver's, and it passes the others on. The
// channel then carries ToBranch and FromBranch.
struct OpenPlaces {
  AttemptId attempt;  // Of their component.
  wire::RunNumber run = 0;
  StepId step = 0;
  std::vector<Target> targets;
  std::string launch;   // An encoded StepLaunch.
  bool resume = false;  // Earlier messages may have been lost.
};

// Whether a process of the job has made this TCP connection. The answer is a frame, and "no" is to close the channel.
struct FindConnection {
  AttemptId attempt;
  std::uint16_t port = 0;
  std::uint16_t remote_port = 0;
};

// The first frame on a channel. After OpenJob it is a command's connection.
using PeerRequest = std::variant<OpenPlaces, wire::OpenJob, FindConnection>;

struct OrderForPlaces {
  IndexSet places;  // Empty: all.
  wire::PlaceOrder order;
};
// The batch node has noted the step's end, and will not open these places again.
struct ReleasePlaces {};
using ToBranch = std::variant<OrderForPlaces, ReleasePlaces>;

struct FromBranch {
  std::uint32_t place = 0;
  wire::PlaceNews news;
};

}  // namespace sluice::node
