#include "node/controller_link.h"

#include <algorithm>

#include "log/log.h"
#include "node/hardware.h"
#include "wire/codec.h"

namespace sluice::node {
namespace {

constexpr std::int64_t kFirstRedialMs = 5;
constexpr std::int64_t kLongestRedialMs = 250;
constexpr std::int64_t kRefusedPauseMs = 2000;
constexpr std::int64_t kLongestBeatMs = 30'000;
constexpr int kBeatsInTimeout = 3;

}  // namespace

void ControllerLink::start(std::uint64_t highest_epoch, Handlers handlers) {
  epoch_ = highest_epoch;
  handlers_ = std::move(handlers);
  dial();
}

void ControllerLink::dial() {
  link_ = net::dial(loop_, credentials_, options_.controller_address, options_.controller_port,
                    {net::Role::Controller, ""});
  link_->receive([this](std::string_view frame) { take(frame); },
                 [this](net::CloseCause) {
                   redial_ms_ = std::clamp(redial_ms_ * 3 / 2, kFirstRedialMs, kLongestRedialMs);
                   hang_up("no link to the controller", redial_ms_);
                 });
  link_->send(wire::encode(wire::FromNode(handlers_.registration())));
  silent_beats_ = 0;
  beat_later();
}

void ControllerLink::hang_up(const std::string& why, std::int64_t pause_ms) {
  if (std::exchange(last_complaint_, why) != why) log::warning("{}", why);
  std::exchange(link_, nullptr)->close(net::CloseCause::Lost);
  registered_ = false;
  early_orders_.clear();
  timer_ = loop_.after(pause_ms, [this] { dial(); });
}

void ControllerLink::beat_later() {
  const std::int64_t share_ms = std::min(node_timeout_, kLongestBeatMs) * 1000 / kBeatsInTimeout;
  timer_ = loop_.after(share_ms == 0 ? kLongestBeatMs : std::min(share_ms, kLongestBeatMs), [this] {
    if (++silent_beats_ > kBeatsInTimeout) return hang_up("the controller has stopped answering", 0);
    send(wire::Heartbeat{measure_health()});
    beat_later();
  });
}

void ControllerLink::take(std::string_view frame) {
  silent_beats_ = 0;
  auto order = wire::decode<wire::ToNode>(frame);
  if (!order) return log::error("cannot read an order of the controller: {}", describe(order.error()));
  if (const auto* error = std::get_if<Error>(&*order)) return hang_up(describe(*error), kRefusedPauseMs);
  if (auto* message = std::get_if<wire::Welcome>(&*order)) return welcome(std::move(*message));
  if (registered_) return handlers_.on_order(std::move(*order));
  early_orders_.push_back(std::move(*order));
}

void ControllerLink::welcome(wire::Welcome message) {
  if (message.epoch < epoch_) {
    return hang_up(
        format("refusing a controller of epoch {} after one of epoch {}; if the cluster was made anew, empty {}",
               message.epoch, epoch_, options_.spool_folder),
        kRefusedPauseMs);
  }
  epoch_ = message.epoch;
  node_timeout_ = message.settings.node_timeout;
  beat_later();
  handlers_.on_order(std::move(message));
  if (std::exchange(registered_, true)) return;
  log::info("registered with the controller, epoch {}", epoch_);
  last_complaint_.clear();
  redial_ms_ = 0;
  link_->accept_channels(handlers_.on_channel);
  handlers_.on_registered();
  for (auto& order : std::exchange(early_orders_, {})) handlers_.on_order(std::move(order));
}

void ControllerLink::send(const wire::FromNode& message) {
  if (registered_) link_->send(wire::encode(message));
}

net::ConnectionPtr ControllerLink::open_channel(net::Caller caller) {
  return registered_ ? link_->open_channel(caller) : nullptr;
}

}  // namespace sluice::node
