#include "controller/requests.h"

namespace sluice::controller {

void answer(const SessionPtr& session, const wire::AskClusters& /*request*/) {
  session->reply(Error{ErrorCode::NotSupported});
}

}  // namespace sluice::controller
