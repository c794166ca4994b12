// What the cluster had and what it set aside, period by period: its size, nodes out of service, and reservations.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/ids.h"
#include "model/tres.h"

namespace sluice {

enum class EventKind : std::uint8_t { Cluster, Node, Reservation, Instance };

// An association that may use a reservation. Without a user, the account's own.
struct Beneficiary {
  std::uint32_t association = 0;
  std::string account;
  std::string user;
  bool operator==(const Beneficiary&) const = default;
};

// A period in which nothing else of it changed.
struct Event {
  std::uint64_t id = 0;
  EventKind kind = EventKind::Cluster;
  std::string name;  // Of the node or reservation.
  Instant start = 0;
  Instant end = 0;  // kForever while it lasts.
  TresList tres;
  std::string nodes;  // Of the cluster or reservation, folded.
  std::string state;  // A node's, or a reservation's flags.
  std::string reason;
  std::string user;
  UserId uid = 0;
  bool planned_down = false;  // A future node, or a reservation for maintenance.
  bool ignores_jobs = false;
  Instant planned_end = 0;
  std::vector<Beneficiary> beneficiaries;
  // Of the machine that a node was. Its Extra is in `reason`.
  std::string instance_id;
  std::string instance_type;
  bool operator==(const Event&) const = default;
};

// The events that touch a period. Answer: EventPage, in pages.
struct ListEvents {
  bool reservations = false;  // Else those of the cluster and its nodes.
  Instant since = 0;
  Instant until = 0;
};
struct EventPage {
  std::vector<Event> events;  // By id.
  std::string cluster_name;
  bool more = false;
};

}  // namespace sluice
