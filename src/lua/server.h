#pragma once

#include "wire/client.h"

namespace sluice::lua {

// Makes the controller's calls of one script, as wire/script_calls.h says, until it closes the socket.
int serve_calls(wire::Client& controller);

}  // namespace sluice::lua
