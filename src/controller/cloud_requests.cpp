// sluice cloud
#include "controller/cloud_desk.h"
#include "controller/requests.h"
#include "core/cloud.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

Result<wire::CloudStatus> show_script(const SessionPtr& session, const std::string& name) {
  if (!session->actor().admin) return fail(ErrorCode::AccessDenied);
  const auto& settings = *session->service.engine.state().config->cloud;
  const auto* set = settings.find_set(name);
  if (set == nullptr) return fail(format("there is no CloudNodeSet {}", printable(name)));
  const auto cluster = session->service.cloud().identity();
  if (!cluster) return fail(cluster.error());
  return wire::CloudStatus{.script = cloud::startup_script(settings, *set, *cluster)};
}

Result<wire::CloudStatus> ask(const SessionPtr& session, const wire::AskCloud& request) {
  auto& engine = session->service.engine;
  const auto question = wire::decode<wire::CloudQuestion>(request.question);
  if (!question) return fail(question.error());
  if (!engine.state().cloud) return fail("slurm.conf has no CloudProvider line");
  if (question->verb == wire::CloudVerb::Script) return show_script(session, question->names);
  if (engine.fault() && question->verb != wire::CloudVerb::Status) return fail(*engine.fault());
  return core::ask_cloud(engine.state(), session->actor(), *question);
}

}  // namespace

void answer(const SessionPtr& session, const wire::AskCloud& request) {
  const auto status = ask(session, request);
  session->reply(status ? wire::Reply(wire::CloudAnswer{wire::encode(*status)}) : wire::Reply(status.error()));
}

}  // namespace sluice::controller
