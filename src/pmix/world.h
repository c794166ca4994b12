#pragma once

#include <pmix_common.h>

#include "mpi/messages.h"

namespace sluice::pmix {

pmix_proc_t process_of(const mpi::Layout& layout, mpi::Rank rank);

// Tells libpmix of the step's layout, and which tasks may connect.
Result<> register_world(const mpi::PmixSetup& setup);

}  // namespace sluice::pmix
