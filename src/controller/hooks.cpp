// What strigger and scrontab ask, and the controller's own events.
#include "controller/hooks.h"

#include "base/overloaded.h"
#include "controller/program_desk.h"
#include "controller/requests.h"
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

wire::Reply install(Session& session, const core::Actor& user, const wire::SetCrontab& request) {
  std::vector<core::Submission> jobs;
  jobs.reserve(request.entries.size());
  for (const auto& entry : request.entries) {
    // As with cron, nothing comes from the environment in which the table was written.
    Submit submit{{entry.spec}, entry.script, {.umask = 022, .load_login = true}};
    JobSpec& spec = submit.components.front();
    spec.submit_host = session.host();
    spec.run_as_user.reset();
    spec.run_as_group.reset();
    auto job = prepare_submission(session.service.host, user.identity.uid, std::move(submit));
    if (!job) return job.error();
    jobs.push_back(std::move(*job));
  }
  auto& state = session.service.engine.state();
  return reply_with(
      {.refused = core::set_crontab(state, user, session.actor().is_superuser(), request, std::move(jobs))});
}

void set_crontab(const SessionPtr& session, const std::string& token,
                 const std::shared_ptr<const wire::SetCrontab>& request) {
  auto& service = session->service;
  const Owner& caller = session->actor().identity;
  const UserId uid = request->user.value_or(caller.uid);
  auto allowed = core::check_crontab_access(service.engine.state(), session->actor(), uid, true);
  if (allowed) allowed = core::check_crontab_size(*request);
  if (!allowed) return conclude(session, token, allowed);
  if (uid == caller.uid) return conclude(session, token, install(*session, session->actor(), *request));
  act_as(session, token, uid, std::nullopt,
         [=](const core::Actor& user) { conclude(session, token, install(*session, user, *request)); });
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
