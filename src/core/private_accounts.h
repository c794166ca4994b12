#pragma once

#include "core/privacy.h"
#include "model/account_requests.h"

namespace sluice::core {

// Takes out of one of sacctmgr's listings what the caller may not see.
void censor(const Sight& sight, const accounting::Directory& directory, Entity entity, AccountPage& page);

}  // namespace sluice::core
