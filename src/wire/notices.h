// The event stream, as it travels. A reader asks again and again, so the controller keeps nothing for a slow one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/job.h"
#include "wire/node_standing.h"

namespace sluice::wire {

enum class NoticeKind : std::uint8_t {
  JobSubmitted,
  JobState,
  JobUpdated,
  JobForgotten,
  NodeState,
  ClusterChanged,
  ReservationsChanged,
};

// The place after a notice. Each run of the controller has a stream of its own.
struct StreamPlace {
  std::uint64_t stream = 0;
  std::uint64_t serial = 0;
};

// Of one record. The stream's buffer holds these, so it is kept small.
struct JobChange {
  JobId id = 0;
  JobId array_id = 0;
  JobId het_leader = 0;
  std::optional<std::uint32_t> part;  // Its task or component. Unset for a record of several tasks.
  std::uint32_t tasks = 0;
  std::uint16_t exit_code = 0;
  std::uint8_t signal = 0;
  JobState state = JobState::Pending;
  JobState previous_state = JobState::Pending;
  Reason reason = Reason::None;
};

// What jobs are counted by, and all that PrivateData needs to know of one.
struct Cohort {
  UserId uid = 0;
  std::string user;
  std::string account;
  std::string partitions;
  std::string mcs_label;
};

struct Notice {
  std::uint64_t serial = 0;
  Instant time = 0;
  NoticeKind kind = NoticeKind::JobSubmitted;
  std::optional<JobChange> job;
  Cohort owner;  // Of the job.
  std::optional<NodeStanding> node;
};

// An empty list matches all. With jobs, users or nodes, only notices of those pass.
struct NoticeFilter {
  std::vector<NoticeKind> kinds;
  std::vector<JobRef> jobs;
  std::vector<std::string> users;  // Names or numbers.
  std::vector<std::string> nodes;  // Sorted as plain strings.
  bool mine = false;
};
constexpr std::size_t kMaxJobsOrUsersFollowed = 256;

struct NoticeQuery {
  std::optional<StreamPlace> after;  // Unset: from now on.
  NoticeFilter filter;
  std::uint32_t wait_ms = 0;  // For the first notice that passes.
};

enum class StreamGap : std::uint8_t { None, TooOld, OtherStream };

struct Notices {
  StreamPlace reached;
  StreamGap gap = StreamGap::None;  // With one, the page is empty and `reached` is the present.
  bool caught_up = false;
  std::vector<Notice> all;
};

}  // namespace sluice::wire
