// What sbatch's jobs and scrontab's have in common on their way to the core. In changes.cpp.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "controller/session.h"
#include "core/submit.h"

namespace sluice::controller {

Result<core::Submission> prepare_submission(const Host& host, UserId owner, Submit request);
// Calls back with that user, in the given group or the user's own. If there is none, it concludes the request.
void act_as(const SessionPtr& session, const std::string& token, UserId uid, std::optional<GroupId> gid,
            std::function<void(const core::Actor&)> then);

}  // namespace sluice::controller
