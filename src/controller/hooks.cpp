// What strigger and scrontab ask.
#include "controller/requests.h"

namespace sluice::controller {

void change(const SessionPtr& session, const std::string& token, const wire::ChangeHooks& /*request*/) {
  conclude(session, token, wire::Reply{Error{ErrorCode::NotSupported}});
}

void answer(const SessionPtr& session, const wire::ListHooks& /*request*/) {
  session->reply(Error{ErrorCode::NotSupported});
}

}  // namespace sluice::controller
