// Each asks the controller, and prints.
#pragma once

#include "cli/sreport/request.h"

namespace sluice::cli::sreport {

// In usage.cpp.
Result<> accounts_by_user(Shell& shell, const Request& request);
Result<> accounts_by_qos(Shell& shell, const Request& request);
Result<> users_by_account(Shell& shell, const Request& request);
Result<> users_by_wckey(Shell& shell, const Request& request);
Result<> wckeys_by_user(Shell& shell, const Request& request);
Result<> top_users(Shell& shell, const Request& request);

// In sizes.cpp.
Result<> sizes_by_account(Shell& shell, const Request& request);
Result<> sizes_by_account_and_wckey(Shell& shell, const Request& request);
Result<> sizes_by_wckey(Shell& shell, const Request& request);

// In utilization.cpp.
Result<> cluster_utilization(Shell& shell, const Request& request);
Result<> reservation_utilization(Shell& shell, const Request& request);

}  // namespace sluice::cli::sreport
