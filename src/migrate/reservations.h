#pragma once

#include <vector>

#include "migrate/slurm.h"
#include "model/reservation.h"

namespace sluice::migrate {

// Each as scontrol would create it, with its settings as typed.
Result<std::vector<EditReservation>> read_reservations(const Slurm& slurm, Instant now);

}  // namespace sluice::migrate
