// sluice plan, apply, rollback, drift and versions
#include "controller/requests.h"

namespace sluice::controller {

void change(const SessionPtr& session, const std::string& token, const wire::ApplyVersion& /*request*/) {
  conclude(session, token, wire::Reply{Error{ErrorCode::NotSupported}});
}

void answer(const SessionPtr& session, const wire::AskVersions& /*request*/) {
  session->reply(Error{ErrorCode::NotSupported});
}

}  // namespace sluice::controller
