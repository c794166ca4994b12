// sacct's jobs.
#pragma once

#include <cstdint>
#include <optional>

#include "documents/history_listing.h"
#include "render/reply.h"

namespace sluice::documents {

struct PastJobQuery {
  HistorySelection selection;
  bool with_scripts = false;  // Only for jobs that are named by id.
  bool must_exist = false;    // If there is none, that is InvalidJobId.
  std::optional<std::uint64_t> limit;
};

const render::Schema& past_jobs_reply();
Result<Listed> write_past_jobs(wire::Client& client, PastJobQuery query, render::Reply& reply);

// A page's next_cursor, as HistoryRequest::after.
Result<AttemptId> read_history_cursor(std::string_view cursor);

}  // namespace sluice::documents
