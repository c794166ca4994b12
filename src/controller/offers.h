// A job that a sibling offers passes the same checks of its user, and the same filters, as one that is submitted here.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "controller/service.h"
#include "core/federation.h"

namespace sluice::controller {

// By the time that it calls back, `offer` has the filters' changes.
void consider_offer(Service& service, const std::string& origin, wire::RootRights rights,
                    const std::shared_ptr<wire::OriginWord>& offer,
                    const std::function<void(const Result<core::Sponsorship>&)>& then);

}  // namespace sluice::controller
