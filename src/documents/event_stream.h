// Follows the cluster's events, for `sluice events` and GET /sluice/v1/events.
#pragma once

#include <poll.h>

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "wire/client.h"
#include "wire/notices.h"

namespace sluice::documents {

// As the user gave them: lists with commas. Empty is all.
struct EventOptions {
  std::string_view after;
  std::string_view kinds;
  std::string_view jobs;
  std::string_view users;
  std::string_view nodes;
  bool mine = false;
};
Result<wire::NoticeQuery> read_event_options(const EventOptions& options);
std::string event_kinds();

constexpr std::string_view kHeartbeat = "heartbeat";

// Something that happened, or else the stream's own word: ready, reset, heartbeat, expired or end.
struct StreamEvent {
  std::string id;
  std::string_view kind;
  Instant time = 0;
  const wire::Notice* notice = nullptr;
  std::string_view cause;  // Of a reset.
};

struct EventReader {
  std::function<Result<>(std::span<const StreamEvent>)> take;
  pollfd gone{-1, 0, 0};  // Once this is ready, nobody reads any more.
  Instant expires = kForever;
  bool once = false;  // Ends at the present, and waits for no more.
};

// It outlasts a restart of the controller, and tells of that with a reset.
Result<> follow_events(wire::Client& client, wire::NoticeQuery query, const EventReader& reader);

}  // namespace sluice::documents
