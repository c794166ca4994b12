#include "documents/event_stream.h"

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/hostlist.h"
#include "base/text.h"
#include "base/time.h"

namespace sluice::documents {
namespace {

// Proxies close a connection that has been silent for a minute or so.
constexpr Seconds kHeartbeatInterval = 15;
// Beyond the wait that it was asked for. Then the controller is asked on a new connection.
constexpr int kLatenessMs = 30'000;

// In NoticeKind's order.
constexpr std::array<std::string_view, 7> kKinds{"job.submitted",       "job.state",  "job.updated",
                                                 "job.forgotten",       "node.state", "cluster.changed",
                                                 "reservations.changed"};

std::unexpected<Error> refuse(std::string why) { return fail(ErrorCode::InvalidRequest, std::move(why)); }

std::string id_of(wire::StreamPlace place) { return format("{}-{}", place.stream, place.serial); }

Result<wire::StreamPlace> parse_id(std::string_view text) {
  const auto [first, second] = split_once(text, '-');
  const auto stream = parse_number<std::uint64_t>(first);
  const auto serial = parse_number<std::uint64_t>(second.value_or(""));
  if (!stream || !serial) return refuse(format("'{}' is not the id of an event", printable(text)));
  return wire::StreamPlace{*stream, *serial};
}

// "job" stands for all that begin so.
Result<std::vector<wire::NoticeKind>> parse_kinds(std::string_view list) {
  std::vector<wire::NoticeKind> kinds;
  for (const auto word : split(list, ", ")) {
    const auto known = kinds.size();
    for (std::size_t kind = 0; kind < kKinds.size(); ++kind) {
      if (iequals(word, kKinds[kind]) || iequals(word, split_once(kKinds[kind], '.').before))
        kinds.push_back(static_cast<wire::NoticeKind>(kind));
    }
    if (kinds.size() == known) return refuse(format("'{}' is none of the kinds {}", printable(word), event_kinds()));
  }
  return kinds;
}

wire::ReadNotices request_of(wire::NoticeQuery query, Seconds wait) {
  query.wait_ms = static_cast<std::uint32_t>(wait * 1000);
  return {std::make_shared<const wire::NoticeQuery>(std::move(query))};
}

// Nothing, if the reader has gone meanwhile.
std::optional<Result<wire::NoticePage>> await_page(wire::Client& client, const wire::NoticeQuery& query, Seconds wait,
                                                   pollfd gone) {
  if (wait > 0 && client.send(request_of(query, wait))) {
    std::array<pollfd, 2> watched{gone, pollfd{client.fd(), POLLIN, 0}};
    while (::poll(watched.data(), watched.size(), static_cast<int>(wait) * 1000 + kLatenessMs) < 0 && errno == EINTR) {
    }
    if (watched[1].revents != 0 && watched[0].revents == 0) {
      if (auto page = wire::Client::as<wire::NoticePage>(client.receive_page())) return page;
    }
    // Its answer may yet come, and would pass for that of the next request.
    client.take_fd().reset();
    if (watched[0].revents != 0) return std::nullopt;
  }
  return client.ask<wire::NoticePage>(request_of(query, 0));
}

std::string_view cause_of(wire::StreamGap gap) {
  return gap == wire::StreamGap::TooOld ? "too_old" : "controller_restarted";
}

}  // namespace

std::string event_kinds() { return join(std::vector<std::string>(kKinds.begin(), kKinds.end()), ", "); }

Result<wire::NoticeQuery> read_event_options(const EventOptions& options) {
  auto kinds = parse_kinds(options.kinds);
  SLUICE_TRY(kinds);
  auto jobs = options.jobs.empty() ? std::vector<JobRef>{} : parse_job_refs(options.jobs);
  if (!jobs) return refuse(format("'{}' is not the id of a job", printable(jobs.error().detail)));
  for (const auto& job : *jobs) {
    if (job.step) return refuse(format("{} is a step; name its job", to_string(job)));
  }
  auto nodes = expand_hostlist(options.nodes);
  if (!nodes) return refuse(describe(nodes.error()));
  std::ranges::sort(*nodes);
  wire::NoticeQuery query{.filter = {std::move(*kinds), std::move(*jobs), split_copy(options.users, ", "),
                                     std::move(*nodes), options.mine}};
  if (trim(options.after).empty()) return query;
  const auto place = parse_id(trim(options.after));
  SLUICE_TRY(place);
  query.after = *place;
  return query;
}

Result<> follow_events(wire::Client& client, wire::NoticeQuery query, const EventReader& reader) {
  Instant last_word = 0;
  for (bool first = true;; first = false) {
    const Seconds left = std::min(last_word + kHeartbeatInterval, reader.expires) - wall_clock();
    const Seconds wait = first || reader.once ? 0 : std::clamp<Seconds>(left, 1, kHeartbeatInterval);
    const auto page = await_page(client, query, wait, reader.gone);
    if (!page) return {};
    SLUICE_TRY(*page);
    const auto& notices = *(*page)->notices;
    const Instant now = wall_clock();
    std::vector<StreamEvent> events;
    if (now >= reader.expires) {
      events.push_back({id_of(query.after.value_or(notices.reached)), "expired", now});
      return reader.take(events);
    }
    if (notices.gap != wire::StreamGap::None) {
      events.push_back({id_of(notices.reached), "reset", now, nullptr, cause_of(notices.gap)});
    } else if (first) {
      events.push_back({id_of(query.after.value_or(notices.reached)), "ready", now});
    }
    for (const auto& notice : notices.all) {
      const auto kind = static_cast<std::size_t>(notice.kind);
      events.push_back({id_of({notices.reached.stream, notice.serial}), kind < kKinds.size() ? kKinds[kind] : "unknown",
                        notice.time, &notice});
    }
    query.after = notices.reached;
    const bool ends = reader.once && notices.caught_up;
    if (ends || (events.empty() && (now - last_word >= kHeartbeatInterval || now < last_word))) {
      events.push_back({id_of(notices.reached), ends ? "end" : kHeartbeat, now});
    }
    if (events.empty()) continue;
    last_word = now;
    SLUICE_TRY(reader.take(events));
    if (ends) return {};
  }
}

}  // namespace sluice::documents
