#include <algorithm>

#include "base/text.h"
#include "controller/history.h"
#include "controller/requests.h"
#include "model/history_edit.h"
#include "model/purge_age.h"

namespace sluice::controller {
namespace {

// They all change in one commit. docs/limits.md states these.
constexpr std::size_t kMaxAmendedJobs = 10'000;
constexpr std::size_t kMaxAmendedBytes = 65'536;

struct Amending {
  SessionPtr session;
  std::string token;
  wire::AmendJobs request;
  std::shared_ptr<HistoryScan> scan;
  std::vector<AttemptId> attempts;
  wire::AmendedJobs answer;
};

Result<> check(const Amendment& amendment, const core::Actor& actor) {
  const auto& [comment, extra, derived_exit, admin_comment, system_comment, wckey] = amendment;
  if ((admin_comment || system_comment || wckey) && !actor.operates()) return fail(ErrorCode::AccessDenied);
  for (const auto* text : {&comment, &extra, &admin_comment, &system_comment, &wckey}) {
    if (*text && (*text)->size() > kMaxAmendedBytes) {
      return fail(ErrorCode::TooLarge, format("a text exceeds {} bytes", kMaxAmendedBytes));
    }
  }
  return {};
}

Result<> choose(Amending& amending, const std::vector<JobPtr>& jobs) {
  const auto& request = amending.request;
  for (const auto& job : jobs) {
    const auto end = is_over(job->state) ? job->end_time : kForever - 1;
    if (job->start_time < request.started_from || end >= request.ended_before) continue;
    if (!amending.session->actor().may_change(*job)) {
      if (request.filter.jobs.empty()) continue;
      return fail(ErrorCode::AccessDenied);
    }
    amending.attempts.push_back(attempt_of(*job));
    amending.answer.jobs.push_back({job->id, job->submit_time});
  }
  if (amending.attempts.size() <= kMaxAmendedJobs) return {};
  return fail(ErrorCode::TooLarge, format("more than {} jobs match; narrow the period", kMaxAmendedJobs));
}

void apply(core::State& state, const Amending& amending) {
  HistoryEdit edit{.amendment = amending.request.amendment};
  for (const auto attempt : amending.attempts) {
    if (core::Job* job = state.jobs.find(attempt)) {
      state.jobs.change(*job, [&](JobRecord& record) { amend(record, edit.amendment); });
    } else {
      edit.amended.push_back(attempt);
    }
  }
  if (!edit.amended.empty()) state.batch.history_edits.push_back(std::make_shared<const HistoryEdit>(std::move(edit)));
}

void continue_amending(const std::shared_ptr<Amending>& amending) {
  auto& service = amending->session->service;
  service.engine.in_background(
      [&host = service.host, scan = amending->scan] {
        std::vector<JobPtr> jobs;
        auto more = scan->next_records(*host.history, jobs);
        return std::pair(std::move(more), std::move(jobs));
      },
      [&engine = service.engine, amending](const auto& slice) {
        const auto& [more, jobs] = slice;
        const auto chosen = more ? choose(*amending, jobs) : fail(more.error());
        if (!chosen) return conclude(amending->session, amending->token, chosen);
        if (*more) return continue_amending(amending);
        if (!amending->request.dry_run) apply(engine.state(), *amending);
        conclude(amending->session, amending->token, wire::Reply{amending->answer});
      });
}

Archivist::Then answer_with_report(const SessionPtr& session, const std::string& token) {
  return [=](const Result<wire::ArchiveReport>& report) {
    conclude(session, token, report ? wire::Reply{*report} : wire::Reply{report.error()});
  };
}

}  // namespace

void change(const SessionPtr& session, const std::string& token, wire::AmendJobs request) {
  if (const auto allowed = check(request.amendment, session->actor()); !allowed)
    return conclude(session, token, allowed);
  HistoryQuery query{
      .filter = request.filter, .since = request.started_from, .until = request.ended_before, .all_users = true};
  const auto amending = std::make_shared<Amending>(Amending{session, token, std::move(request)});
  HistoryScan::start(session->service.engine, session->actor(), std::move(query), [amending](const auto& scan) {
    amending->scan = scan;
    continue_amending(amending);
  });
}

void change(const SessionPtr& session, const std::string& token, const wire::DumpArchive& request) {
  if (!session->actor().admin) return conclude(session, token, wire::Reply{Error{ErrorCode::AccessDenied}});
  auto policy = session->service.host.site.config.retention;
  for (const auto& rule : request.policy.rules) set_rule(policy, rule);
  policy.archived.insert(policy.archived.end(), request.policy.archived.begin(), request.policy.archived.end());
  if (!request.policy.folder.empty()) policy.folder = request.policy.folder;
  const auto is_unknown = [](const PurgeRule& rule) { return rule.kind > RecordKind::Usage || rule.age.count == 0; };
  if (std::ranges::any_of(policy.rules, is_unknown))
    return conclude(session, token, wire::Reply{Error{ErrorCode::Malformed}});
  session->service.archivist.dump(std::move(policy), answer_with_report(session, token));
}

void change(const SessionPtr& session, const std::string& token, const wire::LoadArchive& request) {
  if (!session->actor().admin) return conclude(session, token, wire::Reply{Error{ErrorCode::AccessDenied}});
  session->service.archivist.load(request.path, answer_with_report(session, token));
}

}  // namespace sluice::controller
