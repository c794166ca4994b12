// Requests about jobs that another cluster of the federation has, or has too.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "controller/session.h"

namespace sluice::controller {

// Has other clusters change those of the named jobs that they are in charge of. `then` gets their outcomes, and the
// request for the rest, unless there is none.
template <class Change>
using AfterRouting = std::function<void(std::optional<Change> rest, std::vector<JobOutcome> outcomes)>;
template <class Change>
void route_change(const SessionPtr& session, const std::string& token, Change request, AfterRouting<Change> then);
// Whether route_change() may have anything to do.
bool names_federated_jobs(const JobFilter& filter);

// For requests that take up their connection: passes it on to the cluster that has the job. Returns whether it did.
bool pass_to_its_cluster(const SessionPtr& session, const wire::Request& request);

// Returns whether it has taken the request: one for a view of the federation.
bool list_federation(const SessionPtr& session, wire::ListJobs& request);
// In questions.cpp: this cluster's own pages.
std::function<wire::JobPage()> job_pages(const SessionPtr& session, wire::ListJobs request);

}  // namespace sluice::controller
