#include "kube/controller_link.h"

#include "base/own_program.h"
#include "base/process.h"
#include "log/log.h"
#include "net/socket.h"
#include "wire/codec.h"
#include "wire/node_link.h"

namespace sluice::kube {
namespace {

constexpr Seconds kPatience = 15;
constexpr std::int64_t kCenturyMs = std::int64_t{100} * 365 * 24 * 3600 * 1000;

std::string greeting(bool has_joined) {
  return wire::encode(has_joined ? wire::FromNode(wire::Register{.version = wire::kProtocolVersion})
                                 : wire::FromNode(wire::StandbyHello{short_host_name()}));
}

}  // namespace

ControllerLink::ControllerLink() : keeps_running_(loop_.after(kCenturyMs, [] {})), thread_([this] { loop_.run(); }) {}

ControllerLink::~ControllerLink() {
  connect({});
  loop_.post([this] { loop_.stop(); });
}

void ControllerLink::connect(Route route) {
  loop_.post([this, route = std::move(route)] {
    if (uplink_ && uplink_->link() != nullptr) uplink_->hang_up("the route has changed", 0);
    uplink_.reset();
    if (!route.credentials) return;
    const auto on_loss = [this](const std::string& why) {
      if (is_up_.exchange(false)) log::warning("{}", why);
    };
    uplink_.emplace(loop_, route.credentials, route.port,
                    net::Uplink::Handlers{
                        .greeting = [has_joined = route.has_joined] { return greeting(has_joined); },
                        .heartbeat = [] { return wire::encode(wire::FromNode(wire::Heartbeat{})); },
                        .on_frame = [this](std::string_view frame) { take(frame); },
                        .on_loss = on_loss,
                    });
    uplink_->set_patience(kPatience);
    uplink_->set_addresses(route.addresses);
  });
}

void ControllerLink::take(std::string_view frame) {
  const auto message = wire::decode<wire::ToNode>(frame);
  if (const auto* refusal = message ? std::get_if<Error>(&*message) : nullptr)
    return net::warn_sparingly(describe(*refusal));
  if (!is_up_.exchange(true)) log::info("the controller answers");
}

wire::Client ControllerLink::client() {
  return wire::Client([this]() -> Result<UniqueFd> {
    if (!is_up_) return fail("the controller cannot be reached");
    auto ends = open_socket_pair();
    if (!ends) return fail(ends.error());
    loop_.post([this, far = std::make_shared<UniqueFd>(std::move((*ends)[1]))] {
      if (!uplink_ || uplink_->link() == nullptr) return;
      net::splice(net::adopt_socket_of(loop_, std::move(*far), {}), uplink_->open_channel({}));
    });
    return std::move((*ends)[0]);
  });
}

}  // namespace sluice::kube
