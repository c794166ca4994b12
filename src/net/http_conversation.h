// The requests and responses of one HTTP connection. Only its .cpp file knows Beast.
#pragma once

#include <functional>

#include "net/http_server.h"

namespace sluice::net {

// False once a response holds its place, and true when any has ended.
using OnWaiting = std::function<void(bool waiting)>;

// Returns when the connection is over.
void converse(BlockingSocket& socket, HttpHandler& handler, const OnWaiting& on_waiting);

}  // namespace sluice::net
