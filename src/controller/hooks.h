// The events that triggers may wait for, and that the core cannot see.
#pragma once

#include <vector>

#include "controller/service.h"

namespace sluice::controller {

void announce_leadership(Service& service);
// Host::controllers has changed from `before`.
void announce_standbys(Service& service, const std::vector<wire::ControllerStatus>& before);
// The service has been made anew, because the store has failed or is back.
void announce_store(Service& service);

}  // namespace sluice::controller
