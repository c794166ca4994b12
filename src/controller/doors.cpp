#include "controller/doors.h"

#include "api/rest.h"
#include "wire/codec.h"

namespace sluice::controller {

// With no service for a moment, a connection is dropped, and its owner tries again.
Result<> Doors::open_socket(Leadership& leadership) {
  auto socket = net::serve_unix(host_.loop, host_.options.socket_path, [&](net::ConnectionPtr command) {
    if (auto* service = leadership.service()) return service->accept_command(std::move(command), {});
    if (!relay_) return;
    command->receive([&, command](std::string_view frame) { stand_in(command, frame, leadership); },
                     [](net::CloseCause) {});
  });
  if (!socket) return fail(socket.error());
  socket_ = std::move(*socket);
  return {};
}

Result<> Doors::adjust(Leadership& leadership) {
  const auto& options = host_.options;
  port_.reset();
  // With no other controller to turn to, a request does better to wait for the database.
  if (!options.other_controllers.empty()) host_.rest.reset();
  relay_.reset();
  if (!leadership.leads()) {
    relay_.emplace(host_.loop, credentials_, options);
    return {};
  }
  auto links = net::serve_links(host_.loop, credentials_, options.listen_address, options.port, [&](net::LinkPtr link) {
    if (auto* service = leadership.service()) service->nodes.accept(std::move(link));
  });
  if (!links) return fail(links.error());
  port_ = std::move(links->handle);
  if (!host_.rest) return open_rest(leadership);
  host_.rest->server().set_policy(host_.site.rest);
  return {};
}

Result<> Doors::open_rest(Leadership& leadership) {
  const auto& options = host_.options;
  const auto accept = [&](net::ConnectionPtr command) {
    if (auto* service = leadership.service()) service->accept_command(std::move(command), {});
  };
  auto rest = api::Rest::listen(host_.loop,
                                std::make_shared<api::Server>(host_.loop, accept, options.only_user, host_.site.rest),
                                host_.site.config.rest, {options.rest_socket_path, options.rest_port});
  if (!rest) return fail(rest.error());
  host_.rest = std::move(*rest);
  return {};
}

// It answers a ping itself, since that matters most when the leader does not.
void Doors::stand_in(const net::ConnectionPtr& command, std::string_view frame, const Leadership& leadership) {
  const auto request = wire::decode<wire::Request>(frame);
  if (request && std::holds_alternative<wire::Ping>(request->body) && leadership.stands_by() &&
      command->backlog() == 0) {
    const Owner caller{command->caller().uid, command->caller().gid};
    const wire::Pong pong{host_.site.config.node.cluster_name, host_.name, caller, host_.controllers};
    return command->send(wire::encode(wire::Reply{pong}));
  }
  if (!relay_ || !relay_->pass(command, frame)) command->close(net::CloseCause::Lost);
}

}  // namespace sluice::controller
