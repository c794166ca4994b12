#include "controller/relay.h"

#include "base/process.h"
#include "wire/codec.h"
#include "wire/node_link.h"

namespace sluice::controller {
namespace {

constexpr Seconds kPatience = 3;

}  // namespace

Relay::Relay(net::Loop& loop, net::CredentialsPtr credentials, const Options& options)
    : uplink_(loop, std::move(credentials), options.port,
              {.greeting = [] { return wire::encode(wire::FromNode(wire::StandbyHello{short_host_name()})); },
               .heartbeat = [] { return wire::encode(wire::FromNode(wire::Heartbeat{})); },
               .on_frame = [](std::string_view /*echo*/) {},
               .on_loss = [](const std::string& /*why*/) {}}) {
  uplink_.set_patience(kPatience);
  uplink_.set_addresses(options.other_controllers);
}

bool Relay::pass(const net::ConnectionPtr& command, std::string_view first_frame) {
  if (uplink_.link() == nullptr) return false;
  const auto channel = uplink_.open_channel(command->caller());
  if (!first_frame.empty()) channel->send(first_frame);
  net::splice(command, channel);
  command->pause(false);
  return true;
}

}  // namespace sluice::controller
