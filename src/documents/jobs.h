// The queue: whole jobs, their states alone, and what one holds.
#pragma once

#include <functional>

#include "documents/listing.h"
#include "wire/client.h"

namespace sluice::documents {

struct JobsQuery {
  wire::ListJobs request;
  std::function<bool(const JobRecord&)> wanted;  // For what the controller cannot filter by.
  bool must_find = false;                        // Finding nothing is InvalidJobId.
  Window window;
};

// Otherwise a query for one job fails if that is unknown.
void pass_over_unknown_jobs(JobsQuery& query);

// Holds a page at a time, and takes up the listing again if the connection breaks. `visit` says whether to go on. The
// page's steps are sorted. The window is left to the caller.
using JobVisitor = std::function<Result<bool>(const JobView&, const wire::JobPage&)>;
Result<> for_each_job(wire::Client& client, const JobsQuery& query, const JobVisitor& visit);

const render::Schema& jobs_reply();
Result<> write_jobs(wire::Client& client, JobsQuery query, render::Reply& reply);

// A row for each task of an array.
const render::Schema& job_states_reply();
Result<> write_job_states(wire::Client& client, JobsQuery query, render::Reply& reply);

const render::Schema& job_layout_reply();
Result<> write_job_layout(wire::Client& client, const JobRef& job, render::Reply& reply);

}  // namespace sluice::documents
