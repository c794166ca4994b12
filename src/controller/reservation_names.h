#pragma once

#include <vector>

#include "model/reservation.h"

namespace sluice::controller {

struct CheckedEdit {
  EditReservation edit;  // With users and groups by name, where they were given by number.
  std::vector<Membership> members;
};

// Looks up the users and groups that an edit names. It may wait for a directory, so it must not run on the loop.
Result<CheckedEdit> check_names(EditReservation edit);

}  // namespace sluice::controller
