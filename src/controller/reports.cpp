#include "controller/requests.h"

namespace sluice::controller {

void answer(const SessionPtr& session, UsageQuery /*request*/) { session->reply(Error{ErrorCode::NotSupported}); }
void answer(const SessionPtr& session, const ListEvents& /*request*/) {
  session->reply(Error{ErrorCode::NotSupported});
}

}  // namespace sluice::controller
