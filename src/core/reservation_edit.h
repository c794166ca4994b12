// scontrol create, update and delete, for reservations. A reservation takes all of the changes or none.
#pragma once

#include "core/state.h"

namespace sluice::core {

// Returns the reservation's name. The caller has checked that the users and groups in the changes exist, and has put
// them by name; `members` are those of the groups.
Result<std::string> edit_reservation(State& state, const Actor& actor, const EditReservation& edit,
                                     const std::vector<Membership>& members = {});
// Changes nothing. The reservation that a version declares, to take the place of any of that name. It may have begun
// long ago; one that is over has no nodes.
Result<Reservation> draft_reservation(State& state, const EditReservation& edit,
                                      const std::vector<Membership>& members);

}  // namespace sluice::core
