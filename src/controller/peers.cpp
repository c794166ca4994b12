#include "controller/peers.h"

#include <algorithm>
#include <ranges>

#include "controller/visits.h"
#include "core/federation.h"
#include "core/shared_accounts.h"
#include "log/log.h"
#include "net/resolver.h"
#include "net/socket.h"
#include "wire/codec.h"
#include "wire/enrolment.h"

namespace sluice::controller {
namespace {

constexpr std::int64_t kTickMs = 1000;
constexpr std::int64_t kRedialMs = 250;
constexpr std::int64_t kRefusedRedialMs = 10'000;
// Each end sends something every tick.
constexpr int kSilentTicks = 20;
constexpr int kSilentTicksOfDial = 5;

std::vector<std::string> controller_addresses(const ClusterConfig& config) {
  std::vector<std::string> addresses;
  // A lone controller is best reached the way that it was joined.
  if (config.daemons.controllers.size() < 2) return addresses;
  addresses.reserve(config.daemons.controllers.size());
  for (const auto& controller : config.daemons.controllers) addresses.push_back(controller.address);
  return addresses;
}

}  // namespace

Peers& peers_of(Service& service) {
  if (!service.peers) service.peers = std::make_shared<Peers>(service);
  return *service.peers;
}

void start_peers(Service& service) {
  service.nodes.registrar.on_cluster = [&service](const net::LinkPtr& link, std::string_view greeting) {
    peers_of(service).accept(link, greeting);
  };
  const auto& clusters = *service.engine.state().clusters;
  if (!clusters.linked.empty() || clusters.own_index != 0) peers_of(service);
}

Peers::Peers(Service& service) : service_(service), clusters_(service.engine.state().clusters) {
  clusters_->on_news = [this] {
    if (std::exchange(flush_posted_, true)) return;
    service_.engine.soon([this] { flush(); });
  };
  for (const auto& [name, terms] : clusters_->linked) {
    if (terms.was_joined) dial_later(name, 0);
  }
  ticker_ = service_.host.loop.after(kTickMs, [this] { tick(); });
}

Peers::~Peers() {
  clusters_->on_news = nullptr;
  for (const auto& [name, line] : lines_) {
    if (line.link) line.link->close(net::CloseCause::Lost);
  }
}

void Peers::tick() {
  ticker_ = service_.host.loop.after(kTickMs, [this] { tick(); });
  std::vector<std::string> silent;
  for (auto& [name, line] : lines_) {
    if (!line.link) continue;
    if (++line.silent_ticks > (line.serial != 0 ? kSilentTicks : kSilentTicksOfDial)) silent.push_back(name);
    if (line.serial == 0) continue;
    if (line.link->backlog() == 0) line.link->send(wire::encode(wire::Letter(wire::ClusterBeat{})));
    deliver_records(name);
  }
  for (const auto& name : silent) lose(name, "it does not answer");
  tend_federation();
}

void Peers::accept(const net::LinkPtr& link, std::string_view greeting_bytes) {
  auto greeting = wire::decode<wire::ClusterGreeting>(greeting_bytes);
  if (greeting) {
    greeting->secret = store::digest_of(greeting->secret);
    if (!greeting->token.empty()) greeting->token = store::digest_of(greeting->token);
  }
  const auto admitted = greeting ? core::admit_cluster(state(), *greeting) : fail(greeting.error());
  if (!admitted) {
    net::warn_sparingly(format("the cluster at {} is refused: {}", link->peer_address(), describe(admitted.error())));
    return send(link, admitted.error());
  }
  const auto& terms = **admitted;
  const auto name = terms.name;
  if (const auto earlier = lines_.find(name); earlier != lines_.end()) lose(name, "it has dialled again");
  // What the others have yet to hear of the accounts is in this one's snapshot.
  flush();
  link->admit();
  lines_[name] = {.link = link,
                  .serial = core::next_serial(state(), serials_),
                  .address = link->peer_address(),
                  .port = greeting->port};
  listen(name);
  send(link, wire::ClusterWelcome{core::own_cluster_name(state()), terms.shares_accounts,
                                  controller_addresses(*state().config)});
  log::info("cluster {} is connected", name);
  if (!terms.shares_accounts) return send(link, wire::Neighbours{});
  send(link, wire::SharedAccounts{true, core::all_accounts(state())});
  tell_neighbours();
  core::open_contact(state(), name);
}

void Peers::join(const wire::JoinCluster& request, std::function<void(Result<>)> then) {
  for (const auto& [name, terms] : clusters_->linked) {
    if (terms.was_joined && terms.secret == request.secret) return then({});
  }
  if (joining_) return then(fail("another join is under way"));
  joining_ = {request, std::move(then)};
  wire::ClusterGreeting greeting{.secret = request.secret,
                                 .token = request.token,
                                 .obstacle = core::obstacle_to_sharing(state(), request.replaces_accounts)};
  for (const auto& [name, terms] : clusters_->linked) {
    greeting.known.push_back(name);
    greeting.known.insert(greeting.known.end(), terms.members.begin(), terms.members.end());
  }
  dial("", {.authority_key = request.authority_key, .addresses = {request.address}, .port = request.port}, greeting);
}

void Peers::finish_join(Result<> outcome) {
  lines_.erase("");
  std::exchange(joining_, std::nullopt)->then(std::move(outcome));
}

void Peers::dial_later(const std::string& name, std::int64_t delay_ms) {
  lines_[name].next_try = service_.host.loop.after(delay_ms, [this, name] {
    const auto& terms = clusters_->linked.at(name);
    dial(name, terms, {.secret = terms.secret});
  });
}

void Peers::dial(const std::string& name, const wire::LinkedCluster& terms, const wire::ClusterGreeting& greeting) {
  Line& line = lines_[name];
  if (!line.pinned) line.pinned = net::pinned_credentials(terms.authority_key).value_or(nullptr);
  if (!line.pinned) return lose(name, "its key cannot be read");
  line.address = terms.addresses[line.tries % terms.addresses.size()];
  line.port = terms.port;
  const auto round = line.tries++ / terms.addresses.size();
  auto own = greeting;
  own.name = to_lower(service_.host.site.config.node.cluster_name);
  own.port = service_.host.options.port;
  const auto frame = wire::encode(wire::Enrol{.cluster_greeting = wire::encode(own)});
  line.next_try = net::resolve(service_.host.loop, line.address, [this, name, round, frame](const auto& addresses) {
    if (addresses.empty()) return lose(name, "its name has no address");
    Line& dialling = lines_.at(name);
    dialling.link = net::dial(service_.host.loop, dialling.pinned, addresses[round % addresses.size()], dialling.port,
                              {net::Role::Controller, ""});
    dialling.silent_ticks = 0;
    listen(name);
    dialling.link->send(frame);
  });
}

void Peers::listen(const std::string& name) {
  net::Link& link = *lines_.at(name).link;
  link.receive([this, name](std::string_view frame) { on_frame(std::string(name), frame); },
               [this, name, &link](net::CloseCause) {
                 const bool is_stranger = link.failure() && link.failure()->code == ErrorCode::AccessDenied;
                 lose(std::string(name),
                      is_stranger ? "it is not the controller that made the token" : "no controller answers there");
               });
  if (lines_.at(name).serial == 0) return;
  link.accept_channels(
      [this, name](net::ConnectionPtr channel) { receive_visitor(service_, name, std::move(channel)); });
}

void Peers::welcomed(const std::string& name, const wire::ClusterWelcome& welcome) {
  auto terms = name.empty() ? wire::LinkedCluster{} : clusters_->linked.at(name);
  if (name.empty()) {
    const auto& request = joining_->request;
    const bool may_share = core::obstacle_to_sharing(state(), request.replaces_accounts).empty();
    if (welcome.name.empty() || welcome.name == core::own_cluster_name(state()) ||
        clusters_->link_to(welcome.name) != nullptr || (welcome.shares_accounts && !may_share)) {
      return lose(name, "its answer does not suit this cluster");
    }
    terms = {welcome.name,
             true,
             welcome.shares_accounts,
             wire::root_rights_for(welcome.shares_accounts, request.trusts_root),
             request.secret,
             request.authority_key,
             {request.address},
             request.port};
    joining_->name = welcome.name;
    lines_[welcome.name] = std::move(lines_.extract(name).mapped());
  }
  const auto before = terms.addresses;
  terms.addresses.resize(1);
  std::ranges::copy_if(welcome.addresses, std::back_inserter(terms.addresses),
                       [&](const std::string& address) { return address != before.front(); });
  if (name.empty() || terms.addresses != before) core::save_link(state(), terms);
  Line& line = lines_.at(terms.name);
  line.serial = core::next_serial(state(), serials_);
  line.trouble.clear();
  --line.tries;
  listen(terms.name);
  log::info("cluster {} is connected", terms.name);
}

void Peers::lose(const std::string& name, const std::string& why) {
  Line& line = lines_.at(name);
  if (line.link) std::exchange(line.link, nullptr)->close(net::CloseCause::Lost);
  const bool was_up = std::exchange(line.serial, 0) != 0;
  line.trouble = why;
  line.is_sending = false;
  line.delivery = {};
  if (joining_ && joining_->name == name)
    finish_join(fail(format("cannot join {}: {}", joining_->request.address, why)));
  const auto* terms = clusters_->find(name);
  if (terms == nullptr) return;
  if (terms->was_joined) dial_later(name, why.starts_with("it refuses") ? kRefusedRedialMs : kRedialMs);
  if (!was_up) return;
  log::warning("the link with cluster {} has ended: {}", name, why);
  core::close_contact(state(), name);
  if (terms->is_home()) {
    for (const auto& [member, neighbour] : std::exchange(neighbours_, {})) core::close_contact(state(), member);
  } else if (terms->shares_accounts) {
    tell_neighbours();
  }
}

void Peers::remove(const std::string& name) {
  if (const auto link = route_to(name)) send(link, wire::Farewell{});
  forget(name);
}

void Peers::forget(const std::string& name) {
  if (clusters_->linked.at(name).is_home()) neighbours_.clear();
  // The link lasts while a letter for it waits for a commit, and is not listened to meanwhile.
  if (const auto line = lines_.extract(name); !line.empty() && line.mapped().link) {
    line.mapped().link->receive([](std::string_view) {}, [](net::CloseCause) {});
    line.mapped().link->accept_channels([](const net::ConnectionPtr& /*channel*/) {});
  }
  core::unlink_cluster(state(), name);
  if (joining_ && joining_->name == name) finish_join(fail(format("{} has been removed", name)));
  tell_neighbours();
}

void Peers::tell_neighbours() {
  wire::Neighbours neighbours;
  for (const auto& [name, terms] : clusters_->linked) {
    if (!terms.shares_accounts || terms.was_joined) continue;
    const auto line = lines_.find(name);
    neighbours.all.push_back(line == lines_.end()
                                 ? wire::Neighbour{name}
                                 : wire::Neighbour{name, line->second.serial, line->second.address, line->second.port});
  }
  for (const auto& member : neighbours.all) {
    if (member.link != 0) send(lines_.at(member.name).link, neighbours);
  }
}

void Peers::meet_neighbours(const std::string& name, const wire::Neighbours& neighbours) {
  auto terms = clusters_->linked.at(name);
  if (terms.is_home()) {
    const auto before = std::exchange(neighbours_, {});
    const auto members = std::exchange(terms.members, {});
    for (const auto& one : neighbours.all) {
      if (one.name == core::own_cluster_name(state()) || clusters_->find(one.name) != nullptr) continue;
      terms.members.push_back(one.name);
      neighbours_[one.name] = one;
      const auto earlier = before.find(one.name);
      if (earlier != before.end() && earlier->second.link == one.link) continue;
      one.link != 0 ? core::open_contact(state(), one.name) : core::close_contact(state(), one.name);
    }
    if (terms.members != members) core::save_link(state(), terms);
    if (!clusters_->contacts.contains(name)) core::open_contact(state(), name);
  }
  if (joining_ && joining_->name == name) finish_join({});
}

net::LinkPtr Peers::route_to(std::string_view name) const {
  const auto* terms = clusters_->link_to(name);
  const auto line = terms != nullptr ? lines_.find(terms->name) : lines_.end();
  if (line == lines_.end() || line->second.serial == 0) return nullptr;
  const auto neighbour = neighbours_.find(name);
  const bool is_up = terms->name == name || (neighbour != neighbours_.end() && neighbour->second.link != 0);
  return is_up ? line->second.link : nullptr;
}

void Peers::describe_link(wire::ClusterView& view) const {
  view.is_up = route_to(view.name) != nullptr;
  if (const auto line = lines_.find(view.name); line != lines_.end()) {
    std::tie(view.address, view.port, view.trouble) =
        std::tie(line->second.address, line->second.port, line->second.trouble);
  } else if (const auto neighbour = neighbours_.find(view.name); neighbour != neighbours_.end()) {
    std::tie(view.address, view.port) = std::tie(neighbour->second.address, neighbour->second.port);
  }
}

}  // namespace sluice::controller
