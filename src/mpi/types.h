// The values of srun's --mpi, SLURM_MPI_TYPE and MpiDefault.
#pragma once

#include <string_view>

#include "base/error.h"

namespace sluice::mpi {

// Whether a step with --mpi=TYPE gets a NodeServer: every type but "none" offers all the protocols.
Result<bool> offers_servers(std::string_view type);
// What --mpi=list prints.
std::string_view type_listing();

}  // namespace sluice::mpi
