// One connection's requests, each taken through the guards, the router and its handler.
#pragma once

#include <memory>

#include "api/server.h"
#include "net/http_server.h"

namespace sluice::api {

std::unique_ptr<net::HttpHandler> make_visit(Server& server, const net::HttpPeer& peer);

}  // namespace sluice::api
