// A REST request that is being served, on its connection's own thread: a handler may block.
#pragma once

#include <boost/json/fwd.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/route.h"
#include "net/http.h"
#include "render/reply.h"
#include "wire/client.h"

namespace sluice::api {

class Server;

constexpr const char* kNoToken = "the request has no token; 'scontrol token' prints one";

struct RequestCount {
  const Route* route = nullptr;  // Null where none matched.
  unsigned status = 0;
  std::uint64_t requests = 0;
  std::uint64_t microseconds = 0;
};

class Call {
 public:
  Call(Server& server, const net::HttpPeer& peer, const net::HttpRequest& request, net::HttpResponse& response)
      : server(server), peer(peer), request(request), response(response) {}

  // Of the path or the query, decoded. The values of a repeated one are joined by commas. The router has checked that
  // an Integer is a whole number that is not negative, and that a Flag is one.
  std::optional<std::string_view> parameter(std::string_view name) const;
  std::optional<std::uint64_t> integer(std::string_view name) const;
  bool flag(std::string_view name) const;

  // Writes to the response, with the warnings so far. The call must outlive it.
  render::Reply reply() const;

  // It speaks as the caller. For a stranger it speaks as nobody, and only if may_read_metrics_anonymously().
  wire::Client& controller() const { return *client; }
  // A further connection of that kind, for a stream or another protocol.
  wire::Client connect() const;
  bool may_read_metrics_anonymously() const;
  // Whether a proxy says that it passes the request on for somebody else.
  bool is_relayed() const;
  // Since the controller started.
  std::vector<RequestCount> request_counts() const;

  Server& server;
  const net::HttpPeer& peer;
  const net::HttpRequest& request;
  net::HttpResponse& response;  // Its Content-Type is set already.

  const Route* route = nullptr;
  std::optional<Owner> caller;        // Unset for a stranger.
  Instant caller_expires = kForever;  // A stream ends then.
  std::string cluster_name;
  std::uint32_t version = 0;  // The N of v0.0.N; the newest where the path has none.
  bool wants_yaml = false;
  const boost::json::value* body = nullptr;  // Set if the route describes one; see body.h.
  std::vector<std::string> warnings;         // For the reply's "warnings".
  std::vector<std::pair<std::string, std::string>> parameters;
  wire::Client* client = nullptr;
};

}  // namespace sluice::api
