// What strigger and scrontab ask, and the controller's own events.
#include "controller/hooks.h"

#include "base/overloaded.h"
#include "controller/program_desk.h"
#include "controller/requests.h"
#include "controller/submit_filters.h"
#include "controller/submitting.h"
#include "core/cron.h"
#include "core/triggers.h"

namespace sluice::controller {
namespace {

wire::Reply reply_with(wire::HookAnswer answer) {
  return wire::HookReply{std::make_shared<const wire::HookAnswer>(std::move(answer))};
}

wire::Reply reply_with(const Result<>& result) {
  return result ? reply_with(wire::HookAnswer{}) : wire::Reply{result.error()};
}

// A crontab on its way through the site's filters.
struct Table {
  SessionPtr session;
  std::string token;
  core::Actor user;
  std::shared_ptr<const wire::SetCrontab> request;
  std::vector<core::Submission> jobs;
};

std::shared_ptr<Screened> job_of(const Session& session, const wire::CronEntry& entry) {
  // As with cron, nothing comes from the environment in which the table was written.
  auto job = std::make_shared<Screened>(Submit{{entry.spec}, entry.script, {.umask = 022, .load_login = true}});
  JobSpec& spec = job->request.components.front();
  spec.submit_host = session.host();
  spec.run_as_user.reset();
  spec.run_as_group.reset();
  return job;
}

// If it fails, the request has been answered.
bool add_job(Table& table, Screened& job, const Result<>& screened) {
  auto& [session, token, user, request, jobs] = table;
  auto prepared = screened ? prepare_submission(session->service.host, user.identity.uid, std::move(job.request))
                           : fail(screened.error());
  if (!prepared) {
    const wire::RefusedEntry refused{static_cast<std::uint32_t>(jobs.size()),
                                     with_messages(prepared.error(), std::move(job.messages))};
    conclude(session, token, reply_with({.refused = refused}));
    return false;
  }
  job.mark(jobs.emplace_back(std::move(*prepared)));
  return true;
}

void install(const std::shared_ptr<Table>& table) {
  const auto& session = table->session;
  auto& state = session->service.engine.state();
  while (table->jobs.size() < table->request->entries.size()) {
    const auto job = job_of(*session, table->request->entries[table->jobs.size()]);
    if (screens_submissions(*state.config)) {
      return submit_filters(session->service).screen(session->actor(), table->user, job, [=](const Result<>& screened) {
        if (add_job(*table, *job, screened)) session->service.engine.soon([=] { install(table); });
      });
    }
    if (!add_job(*table, *job, {})) return;
  }
  const bool by_admin = session->actor().is_superuser();
  conclude(session, table->token,
           reply_with(
               {.refused = core::set_crontab(state, table->user, by_admin, *table->request, std::move(table->jobs))}));
}

void set_crontab(const SessionPtr& session, const std::string& token,
                 const std::shared_ptr<const wire::SetCrontab>& request) {
  auto& service = session->service;
  const Owner& caller = session->actor().identity;
  const UserId uid = request->user.value_or(caller.uid);
  auto allowed = core::check_crontab_access(service.engine.state(), session->actor(), uid, true);
  if (allowed) allowed = core::check_crontab_size(*request);
  if (!allowed) return conclude(session, token, allowed);
  const auto begin = [=](const core::Actor& user) { install(std::make_shared<Table>(session, token, user, request)); };
  uid == caller.uid ? begin(session->actor()) : act_as(session, token, uid, std::nullopt, begin);
}

}  // namespace

void change(const SessionPtr& session, const std::string& token, const wire::ChangeHooks& request) {
  auto& state = session->service.engine.state();
  const core::Actor& actor = session->actor();
  std::visit(Overloaded{[&](const wire::SetTrigger& set) {
                          conclude(session, token, reply_with(core::set_trigger(state, actor, set.trigger)));
                        },
                        [&](const wire::ClearTriggers& clear) {
                          conclude(session, token, reply_with(core::clear_triggers(state, actor, clear)));
                        },
                        [&](const wire::SetCrontab& set) { set_crontab(session, token, {request.change, &set}); }},
             request.change->what);
}

void answer(const SessionPtr& session, const wire::ListHooks& request) {
  const auto& state = session->service.engine.state();
  const core::Actor& actor = session->actor();
  const auto* show = std::get_if<wire::ShowCrontab>(&request.query->what);
  if (show == nullptr) return session->reply(reply_with({.triggers = core::list_triggers(state, actor)}));
  const UserId uid = show->user.value_or(actor.identity.uid);
  const auto allowed = core::check_crontab_access(state, actor, uid, false);
  session->reply(allowed ? reply_with({.crontab = core::crontab_of(state, uid)}) : wire::Reply{allowed.error()});
}

void announce_leadership(Service& service) {
  const auto& primary = service.host.controllers.front();
  core::note_leader(service.engine.state(), primary.leads, primary.is_up);
}

void announce_standbys(Service& service, const std::vector<wire::ControllerStatus>& before) {
  const auto& now = service.host.controllers;
  for (std::size_t at = 0; at < std::min(before.size(), now.size()); ++at) {
    if (before[at].is_up == now[at].is_up || service.engine.fault()) continue;
    const auto up = at == 0 ? TriggerEvent::PrimaryResumedOperation : TriggerEvent::BackupResumedOperation;
    const auto down = at == 0 ? TriggerEvent::PrimaryFailure : TriggerEvent::BackupFailure;
    core::raise_triggers(service.engine.state(), now[at].is_up ? up : down);
  }
}

void announce_store(Service& service) {
  auto& state = service.engine.state();
  if (!service.engine.fault()) return core::note_store_resumed(state);
  for (auto& call : core::store_failure_calls(state)) {
    service.programs().add(std::make_shared<const core::ProgramCall>(std::move(call)));
  }
}

}  // namespace sluice::controller
