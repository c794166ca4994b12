#include "controller/requests.h"

namespace sluice::controller {

void answer(const SessionPtr& session, wire::IssueToken /*request*/) { session->reply(Error{ErrorCode::NotSupported}); }

}  // namespace sluice::controller
