#include "api/rest.h"

#include "api/visit.h"
#include "base/address.h"
#include "base/process.h"
#include "base/text.h"
#include "log/log.h"
#include "model/rest.h"
#include "net/tcp.h"

namespace sluice::api {
namespace {

constexpr const char* kLoopback = "127.0.0.1";

std::string url_of(const RestAddress& address, const RestSettings& settings) {
  const bool is_any = address.host == "0.0.0.0" || address.host == "::";
  auto host = is_any ? full_host_name() : address.host.contains(':') ? format("[{}]", address.host) : address.host;
  if (!settings.host_names.empty() && !is_loopback(address.host)) host = settings.host_names.front();
  return format("{}://{}:{}", address.encrypted ? "https" : "http", host, address.port);
}

}  // namespace

Result<std::unique_ptr<Rest>> Rest::listen(net::Loop& loop, std::shared_ptr<Server> server,
                                           const RestSettings& settings, const Places& places) {
  auto rest = std::make_unique<Rest>();
  rest->server_ = server;
  std::vector<net::HttpListener> listeners;
  for (const auto& url : settings.listen) {
    const auto address = parse_rest_address(url).value_or(RestAddress{});
    auto socket = net::listen_tcp(address.host, address.port);
    if (!socket) return fail(format("RestListen: {}", describe(socket.error())));
    listeners.push_back({std::move(*socket)});
    // A reconfigure may take the certificate away, and this port must not turn plain then.
    if (address.encrypted) {
      listeners.back().certificate = [server, last = server->policy()->certificate]() mutable {
        if (auto present = server->policy()->certificate) last = std::move(present);
        return last;
      };
    }
    if (rest->url_.empty()) rest->url_ = url_of(address, settings);
  }
  if (settings.listen.empty() && !settings.only_socket) {
    auto socket = net::listen_tcp(kLoopback, places.default_port);
    if (!socket) {
      log::warning("REST: {}; it moves to another port", describe(socket.error()));
      socket = net::listen_tcp(kLoopback, 0);
    }
    SLUICE_TRY(socket);
    rest->url_ = url_of({false, kLoopback, net::local_port(socket->get())}, settings);
    listeners.push_back({std::move(*socket)});
  }
  auto socket = wire::listen_unix(places.socket_path, 0666);
  SLUICE_TRY(socket);
  listeners.push_back({std::move(*socket)});
  rest->http_ = std::make_unique<net::HttpServer>(
      loop, std::move(listeners), [server = std::move(server)](const auto& peer) { return make_visit(*server, peer); });
  return rest;
}

}  // namespace sluice::api
