// The requests and responses of one HTTP connection. Only its .cpp file knows Beast.
#pragma once

#include <functional>

#include "net/http_server.h"

namespace sluice::net {

// Returns when the connection is over. `on_waiting` hears when it starts and stops waiting for a request.
void converse(BlockingSocket& socket, HttpHandler& handler, const std::function<void(bool waiting)>& on_waiting);

}  // namespace sluice::net
