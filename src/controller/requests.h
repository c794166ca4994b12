// What the controller does for each request of a caller whom it has identified.
#pragma once

#include "controller/session.h"

namespace sluice::controller {

void serve(const SessionPtr& session, wire::Request request);

// In changes.cpp. `token` is empty, or names the request among those of all callers.
void change(const SessionPtr& session, const std::string& token, Submit request);
void change(const SessionPtr& session, const std::string& token, const ReleaseAllocation& request);
void change(const SessionPtr& session, const std::string& token, const Cancel& request);
void change(const SessionPtr& session, const std::string& token, const ControlJobs& request);
void change(const SessionPtr& session, const std::string& token, UpdateJobs request);
void change(const SessionPtr& session, const std::string& token, const UpdateStep& request);
void change(const SessionPtr& session, const std::string& token, const UpdateNodes& request);
void change(const SessionPtr& session, const std::string& token, const EditPartition& request);
void change(const SessionPtr& session, const std::string& token, wire::Reconfigure request);
void change(const SessionPtr& session, const std::string& token, EditReservation request);
// The answer commits with the change, in the same turn.
void conclude(const SessionPtr& session, const std::string& token, const wire::Reply& reply);
void conclude(const SessionPtr& session, const std::string& token, const Result<>& result);
// Sends the answer that a change got, again.
void repeat_answer(const SessionPtr& session, const wire::Request& request, const std::string& frame);

// In history_changes.cpp.
void change(const SessionPtr& session, const std::string& token, wire::AmendJobs request);
void change(const SessionPtr& session, const std::string& token, const wire::DumpArchive& request);
void change(const SessionPtr& session, const std::string& token, const wire::LoadArchive& request);

// In accounts.cpp.
void change(const SessionPtr& session, const std::string& token, const ChangeAccounts& request);
void answer(const SessionPtr& session, const ListAccounts& request);
void answer(const SessionPtr& session, ListTransactions request);

// In roster.cpp.
// As other hosts should dial it.
std::string own_address(const Options& options, const ClusterConfig& config);
void change(const SessionPtr& session, const std::string& token, const MakeJoinToken& request);
void change(const SessionPtr& session, const std::string& token, const ChangeRoster& request);
void answer(const SessionPtr& session, ListRoster request);

// In questions.cpp.
void answer(const SessionPtr& session, wire::Ping request);
void answer(const SessionPtr& session, wire::ShowRights request);
void answer(const SessionPtr& session, wire::ListJobs request);
void answer(const SessionPtr& session, HistoryQuery request);
void answer(const SessionPtr& session, const wire::ListNodes& request);
void answer(const SessionPtr& session, wire::ShowConfig request);
void answer(const SessionPtr& session, const wire::ShowTopology& request);
void answer(const SessionPtr& session, const wire::GetScript& request);
void answer(const SessionPtr& session, wire::ListReservations request);
void answer(const SessionPtr& session, wire::ListLicenses request);
void answer(const SessionPtr& session, ListShares request);
void answer(const SessionPtr& session, ListLimits request);
void answer(const SessionPtr& session, const wire::ExplainJob& request);

// In health.cpp.
void change(const SessionPtr& session, const std::string& token, const wire::CareForNodes& request);
void answer(const SessionPtr& session, const wire::ListHealth& request);

// In clusters.cpp.
void answer(const SessionPtr& session, const wire::AskClusters& request);

// In buffer_desk.cpp.
void answer(const SessionPtr& session, wire::ShowBuffers request);

// In tokens.cpp.
void answer(const SessionPtr& session, const wire::IssueToken& request);

// In hooks.cpp.
void change(const SessionPtr& session, const std::string& token, const wire::ChangeHooks& request);
void answer(const SessionPtr& session, const wire::ListHooks& request);

// In figures.cpp.
void answer(const SessionPtr& session, const wire::GetFigures& request);
void answer(const SessionPtr& session, const wire::ReadNotices& request);

// In cloud_requests.cpp.
void answer(const SessionPtr& session, const wire::AskCloud& request);

// In version_requests.cpp.
void change(const SessionPtr& session, const std::string& token, const wire::ApplyVersion& request);
void answer(const SessionPtr& session, const wire::AskVersions& request);

// In open_job.cpp.
void answer(const SessionPtr& session, wire::OpenJob request);

// In reports.cpp.
void answer(const SessionPtr& session, UsageQuery request);
void answer(const SessionPtr& session, const ListEvents& request);

}  // namespace sluice::controller
