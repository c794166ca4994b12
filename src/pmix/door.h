// libpmix listens on a TCP port of its own choosing, lets any local user in, and offers no way to change that (it never
// calls the `listener` hook). So this program defines listen and accept itself: libpmix's socket is swapped for
// kPmixDoorFd, through which the supervisor passes the connections that it has accepted and checked.
#pragma once

namespace sluice::pmix {

// Whether libpmix has called our listen. If not, it has opened a port behind our back.
bool door_is_in_place();

}  // namespace sluice::pmix
