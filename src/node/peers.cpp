#include "node/peers.h"

#include <algorithm>
#include <utility>

#include "log/log.h"

namespace sluice::node {
namespace {

constexpr std::int64_t kSweepMs = 300'000;

}  // namespace

Result<std::uint16_t> Peers::listen(const std::string& address, std::uint16_t wanted_port, OnChannel on_channel) {
  const auto on_link = [this, on_channel = std::move(on_channel)](net::LinkPtr link) {
    accept(std::move(link), on_channel);
  };
  auto listener = net::serve_links(loop_, credentials_, address, wanted_port, on_link);
  if (!listener && wanted_port != 0) {
    log::warning("{}; jobs that started earlier cannot launch steps on this node", describe(listener.error()));
    listener = net::serve_links(loop_, credentials_, address, 0, on_link);
  }
  if (!listener) return fail(listener.error());
  listener_ = std::move(listener->handle);
  return listener->port;
}

void Peers::accept(net::LinkPtr link, const OnChannel& on_channel) {
  if (link->peer().role != net::Role::Node) return;
  const net::Link* key = link.get();
  link->receive([](std::string_view /*frame*/) {}, [this, key](net::CloseCause) { accepted_.erase(key); });
  link->accept_channels(
      [on_channel, peer = link->peer().name](net::ConnectionPtr channel) { on_channel(std::move(channel), peer); });
  accepted_[key] = std::move(link);
}

net::ConnectionPtr Peers::open_channel(const wire::NodeContact& contact, net::Caller caller) {
  const Address address{contact.name, contact.address, contact.port};
  Dialled& dialled = dialled_[address];
  if (!dialled.link) {
    dialled.link = net::dial(loop_, credentials_, contact.address, contact.port, {net::Role::Node, contact.name});
    dialled.link->receive([](std::string_view /*frame*/) {},
                          [this, address](net::CloseCause) { dialled_.erase(address); });
  }
  dialled.used = true;
  if (!sweep_) sweep_later();
  const auto both =
      std::make_shared<std::pair<net::LinkPtr, net::ConnectionPtr>>(dialled.link, dialled.link->open_channel(caller));
  return {both, both->second.get()};
}

void Peers::revoke(const wire::Revocations& revocations) {
  net::set_revoked(*credentials_, revocations.serials);
  const auto cut = [&](const net::LinkPtr& link) {
    if (std::ranges::count(revocations.serials, link->proof().serial) == 0) return false;
    log::warning("node {} is revoked, so its link ends", link->peer().name);
    link->close(net::CloseCause::Lost);
    return true;
  };
  std::erase_if(accepted_, [&](const auto& entry) { return cut(entry.second); });
  std::erase_if(dialled_, [&](const auto& entry) { return cut(entry.second.link); });
}

void Peers::sweep_later() {
  sweep_ = loop_.after(kSweepMs, [this] {
    for (auto next = dialled_.begin(); next != dialled_.end();) {
      const bool in_use = std::exchange(next->second.used, false) || next->second.link.use_count() > 1;
      next = in_use ? std::next(next) : dialled_.erase(next);
    }
    sweep_.reset();
    if (!dialled_.empty()) sweep_later();
  });
}

}  // namespace sluice::node
