// What commands say on a daemon's Unix socket. A connection carries one request at a time. Any request may be
// answered by an Error; listings come as pages, of which the last has `more` unset.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/account_requests.h"
#include "model/commands.h"
#include "model/explanation.h"
#include "model/history.h"
#include "model/job.h"
#include "model/node.h"
#include "model/queries.h"
#include "model/reservation.h"
#include "model/roster.h"
#include "model/shares.h"
#include "model/step.h"
#include "model/usage_report.h"
#include "wire/history_requests.h"
#include "wire/step_processes.h"

namespace sluice::wire {

constexpr std::uint32_t kProtocolVersion = 1;

struct Done {};

// One for each SlurmctldHost, in order.
struct ControllerStatus {
  std::string host;
  bool is_up = false;
  bool leads = false;
};

// Answer: Pong.
struct Ping {};
struct Pong {
  std::string cluster_name;
  std::string controller_host;
  Owner caller;  // Who the controller takes the caller for; numbers only, so that no directory can delay a ping.
  std::vector<ControllerStatus> controllers;
  Instant last_change = 0;  // No listing has changed since.
};

// Answer: Rights. So that a page offers only what its user may do; each request is still authorized by itself.
struct ShowRights {};
struct Rights {
  std::string user;
  bool admin = false;
  bool operates = false;
};

// The answer to Submit. An allocation (any JobKind but Batch) is then followed as by FollowAllocation.
struct Submitted {
  JobId id = 0;
  std::string cluster_name;
  std::vector<std::string> warnings;
  // Only for test_only.
  Instant expected_start = 0;
  Allocation expected_allocation;
  std::string fingerprint;
};

// Makes this connection the owner of an allocation again, after the last one broke. If its owner goes away without
// ReleaseAllocation, an allocation is cancelled. Answer: AllocationState now, and at each change of state.
struct FollowAllocation {
  JobId job = 0;
};
struct AllocationState {
  std::vector<JobView> components;
  NodeSettings settings;
  std::string batch_node_socket;  // Where that node's daemon is on the caller's host; saves an OpenJob.
};

// The answer to Cancel, ControlJobs, UpdateJobs and UpdateStep. Other changes get Done.
struct Outcomes {
  std::vector<JobOutcome> jobs;
  std::vector<std::string> messages;  // From the site's script, for the user.
};

// In a federation. Unless it is Local, the controller goes on with the pages of its siblings.
enum class FederationView : std::uint8_t {
  Usual,  // Merged if jobs are named, or under fed_display.
  Local,
  Merged,    // Each job once.
  Siblings,  // Every copy too.
};

// Answer: JobPage. Where the filter has one job and that is unknown, InvalidJobId.
struct ListJobs {
  JobFilter filter;
  bool with_hidden = false;  // Also jobs in partitions that the caller is not shown.
  bool with_steps = false;   // Running steps, the batch step included.
  bool with_factors = false;
  JobKey after = JobKey::None;  // Takes up a listing behind this record.
  bool with_shapes = false;
  FederationView view = FederationView::Usual;
  bool for_sibling = false;  // Its pages all have `more`, and Done follows them.
};
struct NodeShape {
  std::string name;
  std::uint32_t sockets = 0;
  std::uint32_t cores_per_socket = 0;
  std::uint32_t threads_per_core = 0;
};
struct JobPage {
  std::vector<JobView> jobs;      // By key. A record of several array tasks has only those that the filter names.
  std::vector<StepRecord> steps;  // Of this page's jobs, in order of their start.
  bool more = false;
  // For with_shapes: the nodes that this page's jobs have, by name, and SelectTypeParameters.
  std::vector<NodeShape> shapes;
  std::string select_parameters;
};
// HistoryQuery is answered with HistoryPage.

// Answer: NodePage.
struct ListNodes {
  std::string nodes;  // A host list, whose unknown names are passed over; empty for all.
  bool with_hidden = false;
  bool partitions_only = false;
  // What PrivateData hides is left out, and of a node only its definition stays. With these, that is AccessDenied.
  bool needs_states = false;
  bool needs_partitions = false;
};
struct NodePage {
  std::vector<PartitionConfig> partitions;  // On the first page.
  std::vector<NodeView> nodes;              // By index.
  std::string cluster_name;
  bool more = false;
  MemoryPolicy cluster_memory;
};

// Answer: ConfigText.
struct ShowConfig {};
struct ConfigText {
  std::vector<Setting> settings;
  std::string controller_host;
  std::vector<ControllerStatus> controllers;
};

// Answer: Script. Only for the job's owner and administrators.
struct GetScript {
  JobRef job;
  bool environment = false;  // Its variables instead, one to a line.
};
struct Script {
  std::string text;
};

// Answer: WaitProgress until `finished`; at most a few a second, and only if `progress` is set.
struct WaitForJobs {
  std::vector<JobRef> jobs;
  bool progress = false;
};
struct WaitProgress {
  std::uint64_t unfinished_tasks = 0;
  bool finished = false;
  // Once finished: the highest shell_status(), and at least 1 if any job did not complete.
  std::uint32_t status = 0;
  std::uint32_t exit_code = 0;  // The same, but a signal counts as 1: sbatch --wait.
};

// Asks to speak to the daemon of a running job's batch node, or of its heterogeneous leader's. Only for the job's owner
// and administrators. Answer: Redirect, or Done from that daemon, after which the connection carries wire/steps.h.
struct OpenJob {
  JobRef job;
  std::optional<AttemptId> attempt;  // Filled in by the controller, or by a caller who has an AllocationState.
  bool no_redirect = false;
  bool for_output = false;  // Then the job may have ended.
};
struct Redirect {
  std::string socket;  // Send the same request there.
  AttemptId attempt;
};

// The answer to EditReservation.
struct ReservationEdited {
  std::string name;
};
// Answer: ReservationList.
struct ListReservations {};
struct ReservationList {
  std::vector<ReservationView> all;
};
// Answer: LicenseList.
struct ListLicenses {};
struct LicenseList {
  std::vector<LicenseView> all;
};

// Answer: Explanation.
struct ExplainJob {
  JobRef job;
};

struct Reconfigure {};
struct Shutdown {};
// Answer: Done, from that controller once it leads.
struct Takeover {
  std::uint32_t index = 0;  // Among the SlurmctldHost lines.
};
struct SetLogLevel {
  std::string level;
};

// Answer: TopologyUnits.
struct ShowTopology {
  std::string topology;
  std::string unit;
  std::string node;
};
struct TopologyUnits {
  std::vector<TopologyUnitView> all;
};

// Answer: Token.
struct IssueToken {
  std::string user;          // Empty: the caller. Only administrators may name another.
  Seconds lifespan = 0;      // 0: the default.
  bool for_sign_in = false;  // A code that the dashboard trades for a token, once.
};
struct Token {
  std::string text;
  std::string url;  // Where REST is served; empty if only on its socket.
};

// A request's token that starts with this is a caller's idempotency key, and is kept for much longer.
constexpr std::string_view kLastingToken = "idempotency:";

// Answer: FigurePage, in pages. wire/figures.h has the contents.
struct FigureQuery;
struct Figures;
struct GetFigures {
  std::shared_ptr<const FigureQuery> query;
};
struct FigurePage {
  std::shared_ptr<const Figures> figures;
  bool more = false;
};

// Answer: one NoticePage, once there is something to tell. wire/notices.h has the contents.
struct NoticeQuery;
struct Notices;
struct ReadNotices {
  std::shared_ptr<const NoticeQuery> query;
};
struct NoticePage {
  std::shared_ptr<const Notices> notices;
};

// Reboots, holds and checks. wire/care.h has the contents. Answers: Done, and HealthPage in pages.
struct CareVerb;
struct HealthQuery;
struct HealthListing;
struct CareForNodes {
  std::shared_ptr<const CareVerb> verb;
};
struct ListHealth {
  std::shared_ptr<const HealthQuery> query;
};
struct HealthPage {
  std::shared_ptr<const HealthListing> listing;
  bool more = false;
};

// Answer: LoginAdopted, from a node's daemon and only for root. The controller answers as to ListProcesses.
// wire/logins.h has the contents.
struct Login;
struct Adoption;
struct AdoptLogin {
  std::string node;
  std::shared_ptr<const Login> login;
};
struct LoginAdopted {
  std::shared_ptr<const Adoption> adoption;
};

// strigger and scrontab. Both are answered with HookReply. wire/hook_requests.h has the contents.
struct HookChange;
struct HookQuery;
struct HookAnswer;
struct ChangeHooks {
  std::shared_ptr<const HookChange> change;
};
struct ListHooks {
  std::shared_ptr<const HookQuery> query;
};
struct HookReply {
  std::shared_ptr<const HookAnswer> answer;
};

// Answer: ClustersAnswer. Each holds an encoded message of wire/clusters.h.
struct AskClusters {
  std::string question;
};
struct ClustersAnswer {
  std::string answer;
};

// Answer: BufferReport. wire/buffers.h has the contents.
struct Buffers;
struct ShowBuffers {
  bool status = false;  // Ask the site's script instead, with these words.
  std::vector<std::string> words;
};
struct BufferReport {
  std::shared_ptr<const Buffers> buffers;
};

// sluice cloud. Answer: CloudAnswer. Each holds an encoded message of wire/cloud.h.
struct AskCloud {
  std::string question;
};
struct CloudAnswer {
  std::string answer;
};

// sluice plan, apply and their kin. Both are answered with VersionsAnswer. Each holds an encoded message of
// wire/versions.h.
struct AskVersions {
  std::string question;
};
struct ApplyVersion {
  std::string order;
};
struct VersionsAnswer {
  std::string answer;
};

struct Request {
  std::uint32_t version = kProtocolVersion;
  std::string token;  // Random, for requests that change something; a retry sends the same.
  std::variant<Ping, Submit, FollowAllocation, ReleaseAllocation, Cancel, ControlJobs, UpdateJobs, UpdateStep,
               UpdateNodes, EditPartition, ListJobs, HistoryQuery, AmendJobs, DumpArchive, LoadArchive, ListNodes,
               ShowConfig, GetScript, WaitForJobs, OpenJob, Reconfigure, Shutdown, SetLogLevel, ListProcesses,
               EditReservation, ListReservations, ListLicenses, ListShares, ListLimits, ExplainJob, ShowTopology,
               UsageQuery, ListEvents, ChangeAccounts, ListAccounts, ListTransactions, ShowRights, IssueToken, Takeover,
               MakeJoinToken, ChangeRoster, ListRoster, GetFigures, ReadNotices, CareForNodes, ListHealth, AdoptLogin,
               ChangeHooks, ListHooks, AskClusters, ShowBuffers, AskCloud, AskVersions, ApplyVersion>
      body;
};

using Reply = std::variant<Error, Done, Pong, Submitted, AllocationState, Outcomes, JobPage, HistoryPage, AmendedJobs,
                           ArchiveReport, NodePage, ConfigText, Script, WaitProgress, Redirect, ProcessList,
                           ReservationEdited, ReservationList, LicenseList, SharePage, LimitPage, Explanation,
                           TopologyUnits, UsagePage, EventPage, AccountsChanged, AccountPage, TransactionPage, Rights,
                           Token, JoinTokenMade, RosterList, FigurePage, NoticePage, HealthPage, LoginAdopted,
                           HookReply, BufferReport, CloudAnswer, ClustersAnswer, VersionsAnswer>;

}  // namespace sluice::wire
