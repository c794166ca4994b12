// sluice plan, apply, rollback, drift and versions
#include "controller/requests.h"
#include "controller/version_desk.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

// A version has secrets, and scripts that run as root.
Result<> authorize(const Session& session) {
  if (session.actor().is_superuser() && !session.via().foreign_user) return {};
  return fail(ErrorCode::AccessDenied, "only this cluster's root and SlurmUser manage its configuration");
}

wire::Reply as_reply(const Result<wire::VersionReport>& report) {
  return report ? wire::Reply(wire::VersionsAnswer{wire::encode(*report)}) : wire::Reply(report.error());
}

}  // namespace

void change(const SessionPtr& session, const std::string& token, const wire::ApplyVersion& request) {
  const auto allowed = authorize(*session);
  auto order = allowed ? wire::decode<wire::VersionOrder>(request.order) : fail(allowed.error());
  if (order && order->from == wire::VersionOrder::From::InForce) order = fail(ErrorCode::NotSupported);
  if (!order) return conclude(session, token, wire::Reply{order.error()});
  session->service.versions->apply(session->actor(), std::move(*order),
                                   [=](const auto& report) { conclude(session, token, as_reply(report)); });
}

void answer(const SessionPtr& session, const wire::AskVersions& request) {
  const auto allowed = authorize(*session);
  auto question = allowed ? wire::decode<wire::VersionQuestion>(request.question) : fail(allowed.error());
  if (!question) return session->reply(question.error());
  auto& desk = *session->service.versions;
  if (!question->plan) return session->reply(as_reply(desk.report(question->with_history)));
  desk.plan(session->actor(), std::move(*question->plan),
            [=](const auto& report) { session->reply(as_reply(report)); });
}

}  // namespace sluice::controller
