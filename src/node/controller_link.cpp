#include "node/controller_link.h"

#include <utility>

#include "base/file.h"
#include "base/time.h"
#include "log/log.h"
#include "net/authority.h"
#include "node/hardware.h"
#include "wire/codec.h"

namespace sluice::node {
namespace {

constexpr std::int64_t kRefusedPauseMs = 2000;
// A power cut may take the journal, and the controller that this host joined by may not be the one that leads.
constexpr std::string_view kOtherControllersName = "controllers";

}  // namespace

ControllerLink::ControllerLink(net::Loop& loop, const Options& options, net::CredentialsPtr credentials)
    : options_(options),
      credentials_(std::move(credentials)),
      uplink_(loop, credentials_, options.controller_port,
              {.greeting = [this] { return wire::encode(wire::FromNode(handlers_.registration())); },
               .heartbeat = [this] { return wire::encode(wire::FromNode(heartbeat())); },
               .on_frame = std::bind_front(&ControllerLink::take, this),
               .on_loss = std::bind_front(&ControllerLink::lost, this)}) {}

void ControllerLink::start(const wire::Welcome& last, Handlers handlers) {
  handlers_ = std::move(handlers);
  follow(last);
}

void ControllerLink::follow(const wire::Welcome& message) {
  epoch_ = message.epoch;
  std::vector<std::string> addresses;
  for (const auto& [name, address] : message.controllers) {
    if (name != options_.controller.name && address != options_.controller.address) addresses.push_back(address);
  }
  const std::string path = resolve_path(options_.spool_folder, kOtherControllersName);
  const std::string known = read_file(path).value_or("");
  if (message.epoch == 0) {
    addresses = split_copy(known);
  } else if (const std::string told = join(addresses); told != known) {
    if (const auto kept = replace_file(path, told, 0600, Durability::PowerLoss); !kept) {
      log::warning("cannot note the controllers' addresses: {}", describe(kept.error()));
    }
  }
  addresses.insert(addresses.begin(), options_.controller.address);
  uplink_.set_addresses(std::move(addresses));
  uplink_.set_patience(message.settings.node_timeout);
}

wire::Heartbeat ControllerLink::heartbeat() const {
  wire::Heartbeat beat{measure_health(), expiry_of(*credentials_)};
  beat.health.watts = power_.watts;
  beat.health.average_watts = power_.average_watts;
  beat.health.joules = power_.joules;
  return beat;
}

void ControllerLink::report_power(const NodeHealth& power) {
  power_ = power;
  send(heartbeat());
}

void ControllerLink::register_again() {
  if (uplink_.link() != nullptr) uplink_.hang_up("this node's hardware has changed", 0);
}

void ControllerLink::back_off(std::string why) {
  refusal_ = std::move(why);
  uplink_.hang_up(refusal_, kRefusedPauseMs);
}

void ControllerLink::lost(const std::string& why) {
  const bool expired = wall_clock() > expiry_of(*credentials_);
  if (expired) refusal_ = "this host's certificate has expired; it must join again";
  const std::string& complaint = expired ? refusal_ : why;
  if (std::exchange(last_complaint_, complaint) != complaint) log::warning("{}", complaint);
  registered_ = false;
  early_orders_.clear();
}

void ControllerLink::take(std::string_view frame) {
  auto order = wire::decode<wire::ToNode>(frame);
  if (!order) return log::error("cannot read an order of the controller: {}", describe(order.error()));
  if (const auto* error = std::get_if<Error>(&*order)) return back_off(describe(*error));
  if (const auto* renewal = std::get_if<wire::Renewal>(&*order)) return renew(*renewal);
  if (auto* message = std::get_if<wire::Welcome>(&*order)) return welcome(std::move(*message));
  if (registered_) return handlers_.on_order(std::move(*order));
  early_orders_.push_back(std::move(*order));
}

void ControllerLink::renew(const wire::Renewal& renewal) {
  const auto& path = options_.credentials_path;
  auto outcome = net::install_certificates(path, renewal.certificates, path);
  if (outcome) outcome = net::reload_credentials(*credentials_, path);
  if (!outcome) return log::error("cannot renew this host's certificate: {}", describe(outcome.error()));
  log::info("this host's certificate is renewed until {}", format_instant(expiry_of(*credentials_)));
}

void ControllerLink::welcome(wire::Welcome message) {
  if (message.epoch < epoch_) {
    return back_off(
        format("refusing a controller of epoch {} after one of epoch {}; if the cluster was made anew, empty {}",
               message.epoch, epoch_, options_.spool_folder));
  }
  follow(message);
  handlers_.on_order(std::move(message));
  if (std::exchange(registered_, true)) return;
  log::info("registered with the controller, epoch {}", epoch_);
  last_complaint_.clear();
  refusal_.clear();
  uplink_.link()->accept_channels(handlers_.on_channel);
  handlers_.on_registered();
  for (auto& order : std::exchange(early_orders_, {})) handlers_.on_order(std::move(order));
}

void ControllerLink::send(const wire::FromNode& message) {
  if (!registered_) return;
  const auto frame = wire::encode(message);
  const bool gets_no_answer =
      std::holds_alternative<Obeyed>(message) || std::holds_alternative<wire::VersionTaken>(message);
  gets_no_answer ? uplink_.link()->send(frame) : uplink_.send_for_answer(frame);
}

net::ConnectionPtr ControllerLink::open_channel(net::Caller caller) {
  return registered_ ? uplink_.open_channel(caller) : nullptr;
}

}  // namespace sluice::node
