// sluice cloud
#include "controller/requests.h"

namespace sluice::controller {

void answer(const SessionPtr& session, const wire::AskCloud& /*request*/) {
  session->reply(Error{ErrorCode::Other, "slurm.conf has no CloudProvider line"});
}

}  // namespace sluice::controller
