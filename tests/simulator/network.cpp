#include "network.h"

#include <algorithm>
#include <utility>

namespace sluice::proof {

using net::CloseCause;

std::pair<EndPtr, EndPtr> End::make_pair(Kind kind, Machine& far, net::Caller caller) {
  Process& process = *world().running;
  auto ours = std::make_shared<End>(kind, process.machine, far, caller);
  auto theirs = std::make_shared<End>(kind, far, process.machine, caller);
  ours->far_ = theirs;
  theirs->far_ = ours;
  ours->adopt(process);
  return {std::move(ours), std::move(theirs)};
}

End::End(Kind kind, Machine& near, Machine& far, net::Caller caller)
    : kind_(kind),
      machine_(near),
      far_machine_(far),
      caller_(caller),
      peer_{far.role, far.name},
      latency_(world().between(10 * kMicrosecond, kind == Kind::Link ? 2 * kMillisecond : 90 * kMicrosecond)),
      loses_tail_(world().one_in(2)) {}

void End::adopt(Process& owner) {
  owner_ = &owner;
  std::erase_if(owner.connections, [](const auto& connection) { return connection.expired(); });
  owner.connections.push_back(weak_from_this());
  for (const Item& item : inbox_) dispatch_at(item.arrival);
}

Nanos End::earliest_arrival() const {
  const Nanos now = world().now();
  if (kind_ == Kind::Unix) return now + latency_;
  return std::max({now, machine_.mute_until, far_machine_.deaf_until, far_machine_.down_until}) + latency_;
}

Nanos End::next_arrival() {
  const Nanos jitter = world().one_in(2) ? 0 : world().roll(world().one_in(50) ? 200 * latency_ : latency_);
  return last_arrival_ = std::max(last_arrival_, earliest_arrival() + jitter);
}

void End::send(std::string_view frame) {
  if (!closed_ && world().has_effect()) transmit({.frame = std::string(frame)});
}

void End::transmit(Item item) {
  const EndPtr carrier = kind_ == Kind::Channel ? link_.lock() : shared_from_this();
  if (!carrier || carrier->closed_) return;
  item.arrival = carrier->next_arrival();
  // A host that has rebooted answers with a reset.
  if (std::exchange(carrier->far_has_vanished_, false))
    carrier->arrive({.arrival = item.arrival, .close = CloseCause::Lost});
  if (const auto far = far_.lock()) far->arrive(std::move(item));
}

void End::arrive(Item item) {
  if (closed_) return;
  dispatch_at(item.arrival);
  inbox_.push_back(std::move(item));
}

void End::lose_the_rest(Nanos when) {
  while (!inbox_.empty() && inbox_.back().arrival > world().now()) inbox_.pop_back();
  arrive({.arrival = when, .close = CloseCause::Lost});
}

void End::cut() {
  lose_the_rest(world().now() + latency_);
  // The other end may learn of it much later, when this one has long come back on a new link.
  const Nanos ignorance = world().one_in(3) ? world().roll(3 * kSecond) : 0;
  if (const auto far = far_.lock()) far->lose_the_rest(world().now() + far->latency_ + ignorance);
  if (const auto far = std::exchange(far_, {}).lock()) far->far_.reset();
}

void End::shut() {
  closed_ = true;
  for (const auto& weak : std::exchange(channels_, {})) {
    if (const auto channel = weak.lock()) channel->lose_the_rest(world().now() + channel->latency_);
  }
  // Any of these may hold the last pointer to this.
  const std::tuple released(std::move(handlers_), std::exchange(on_channel_, nullptr), std::exchange(unaccepted_, {}),
                            std::exchange(inbox_, {}));
}

void End::close(CloseCause cause) {
  if (closed_) return;
  const bool has_died = owner_ != nullptr && !owner_->alive;
  const auto link = link_.lock();
  if (const auto far = far_.lock(); far && kind_ == Kind::Unix) {
    far->arrive({.arrival = std::max(last_arrival_, earliest_arrival()), .close = CloseCause::Closed});
  } else if (far && kind_ == Kind::Channel) {
    if (link && !link->closed_ && !has_died && !link->far_.expired()) {
      far->arrive({.arrival = std::max(link->last_arrival_, link->earliest_arrival()) + latency_, .close = cause});
    }
  } else if (far && has_died && owner_->has_lost_power()) {
    far->far_has_vanished_ = true;
  } else if (far && loses_tail_ && has_died) {
    far->lose_the_rest(earliest_arrival());
  } else if (far) {
    const Nanos after_channels = std::max(last_arrival_, earliest_arrival()) + 100 * kMicrosecond;
    far->arrive({.arrival = after_channels, .close = owner_ != nullptr ? cause : CloseCause::Lost});
  }
  shut();
}

void End::receive(OnFrame on_frame, OnClose on_close) {
  if (closed_) return;
  handlers_ = std::make_shared<Handlers>(std::move(on_frame), std::move(on_close));
  if (!inbox_.empty()) dispatch_at(world().now());
}

void End::pause(bool paused) {
  if (std::exchange(paused_, paused) && !paused && !inbox_.empty()) dispatch_at(world().now());
}

void End::when_drained(net::Callback callback) {
  world().at(world().now(), owner_, [weak = weak_from_this(), callback = std::move(callback)] {
    if (const auto self = weak.lock(); self && !self->closed_) callback();
  });
}

net::ConnectionPtr End::open_channel(net::Caller caller) {
  auto [ours, theirs] = make_pair(Kind::Channel, far_machine_, caller);
  ours->link_ = weak_from_this();
  theirs->link_ = far_;
  channels_.push_back(ours);
  if (closed_) ours->lose_the_rest(world().now());
  if (!closed_ && world().has_effect()) transmit({.channel = std::move(theirs)});
  return std::move(ours);
}

void End::accept_channels(net::OnConnection on_channel) {
  on_channel_ = std::move(on_channel);
  if (!unaccepted_.empty()) dispatch_at(world().now());
}

void End::dispatch_at(Nanos time) {
  if (owner_ == nullptr) return;
  world().at(time, owner_, [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->dispatch();
  });
}

void End::dispatch() {
  // The caller's pointer does not count, or a connection that its handler dropped would go on.
  const auto is_wanted = [this] { return !closed_ && owner_->alive && weak_from_this().use_count() > 1; };
  while (is_wanted()) {
    if (on_channel_ && !unaccepted_.empty()) {
      auto channel = std::move(unaccepted_.front());
      unaccepted_.erase(unaccepted_.begin());
      net::OnConnection{on_channel_}(std::move(channel));
      continue;
    }
    if (!handlers_ || paused_ || inbox_.empty() || inbox_.front().arrival > world().now()) return;
    Item item = std::move(inbox_.front());
    inbox_.pop_front();
    const auto handlers = handlers_;
    if (item.close) {
      shut();
      handlers->on_close(*item.close);
    } else if (item.channel) {
      item.channel->adopt(*owner_);
      channels_.push_back(item.channel);
      unaccepted_.push_back(std::move(item.channel));
    } else {
      handlers->on_frame(item.frame);
    }
  }
}

void Listener::offer(EndPtr end) {
  backlog.push_back(std::move(end));
  if (owner == nullptr) return;
  world().at(world().now(), owner, [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->on_arrival();
  });
}

EndPtr Listener::accept() {
  if (backlog.empty()) return nullptr;
  auto end = std::move(backlog.front());
  backlog.pop_front();
  end->adopt(*owner);
  return end;
}

}  // namespace sluice::proof
