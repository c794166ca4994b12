#include "controller/visits.h"

#include <algorithm>

#include "controller/peers.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

Error unreachable(const core::Clusters& clusters, std::string_view cluster) {
  if (clusters.link_to(cluster) == nullptr)
    return {.detail = format("No cluster '{}' known by database.", printable(cluster))};
  return {.detail = format("cluster {} does not answer", cluster)};
}

void turn_away(const net::ConnectionPtr& channel, const Error& error) {
  channel->send(wire::encode(wire::Reply{error}));
  channel->close();
}

// With a failure if the cluster refuses the caller or the link breaks.
void await_admission(const net::ConnectionPtr& channel, const std::function<void(Result<>)>& then) {
  channel->receive(
      [channel, then](std::string_view frame) {
        const auto reply = wire::decode<wire::Reply>(frame);
        const auto* error = reply ? std::get_if<Error>(&*reply) : &reply.error();
        if (error == nullptr) return then({});
        const auto keep = then;
        channel->close();
        keep(fail(*error));
      },
      [then](net::CloseCause) { then(fail(ErrorCode::Unreachable)); });
}

void admit(Service& service, const std::string& link, const net::ConnectionPtr& channel, wire::Visitor visitor) {
  auto& state = service.engine.state();
  const auto* terms = state.clusters->find(link);
  if (terms == nullptr) return channel->close(net::CloseCause::Lost);
  if (!terms->is_home()) visitor.from = link;
  visitor.most = std::min(visitor.most, terms->root_rights);
  if (visitor.to != core::own_cluster_name(state)) {
    const auto onward = may_relay(*state.clusters, *terms, visitor.to) ? service.peers->route_to(visitor.to) : nullptr;
    if (!onward) return turn_away(channel, unreachable(*state.clusters, visitor.to));
    const auto next = onward->open_channel(channel->caller());
    next->send(wire::encode(visitor));
    net::splice(channel, next);
    return channel->pause(false);
  }
  const auto has_left = std::make_shared<bool>();
  channel->receive([](std::string_view) {}, [has_left](net::CloseCause) { *has_left = true; });
  check_foreigner(service, visitor.from, channel->caller(), visitor.user,
                  [&service, channel, visitor, has_left](const Result<core::Actor>& user) {
                    if (*has_left) return;
                    if (!user) return turn_away(channel, user.error());
                    channel->send(wire::encode(wire::Reply{wire::Done{}}));
                    service.accept_command(channel, {.daemon = {net::Role::Login, visitor.from},
                                                     .host = visitor.host,
                                                     .foreign_user = visitor.user,
                                                     .root_rights = visitor.most,
                                                     .hops = visitor.hops});
                    channel->pause(false);
                  });
}

}  // namespace

void open_visit(const SessionPtr& session, const std::string& cluster,
                std::function<void(Result<net::ConnectionPtr>)> then) {
  auto& service = session->service;
  const net::Caller caller{session->actor().identity.uid, session->actor().identity.gid};
  const auto& via = session->via();
  const auto most = via.foreign_user                  ? via.root_rights
                    : session->actor().is_superuser() ? wire::RootRights::All
                                                      : wire::RootRights::Read;
  const auto open = [session, cluster, caller, most, then = std::move(then)](const auto& user) {
    auto& state = session->service.engine.state();
    const auto& peers = session->service.peers;
    const auto link = peers ? peers->route_to(cluster) : nullptr;
    if (!link) return then(fail(unreachable(*state.clusters, cluster)));
    const auto channel = link->open_channel(caller);
    channel->send(wire::encode(wire::Visitor{core::own_cluster_name(state), cluster, user->user, session->host(), most,
                                             session->via().hops + 1}));
    then(channel);
  };
  // What this cluster has told the other so far, such as a new account, arrives first.
  service.host.users.look_up(caller.uid, caller.gid, service.engine.while_alive([&service, open](const auto& user) {
    if (service.peers) service.peers->flush();
    service.engine.when_durable([open, user] { open(user); });
  }));
}

void pass_on(const SessionPtr& session, const std::string& cluster, std::optional<wire::Request> request) {
  session->hold_frames();
  open_visit(session, cluster, [session, request = std::move(request)](const Result<net::ConnectionPtr>& channel) {
    const auto join = [session, channel, answers_done = !request](const Result<>& admitted) {
      if (!session->service.serves(*session)) return channel ? (*channel)->close() : void();
      const auto command = session->surrender();
      if (!admitted) return turn_away(command, admitted.error());
      if (answers_done) command->send(wire::encode(wire::Reply{wire::Done{}}));
      net::splice(command, *channel);
      command->pause(false);
    };
    if (!channel) return join(fail(channel.error()));
    if (request) (*channel)->send(wire::encode(*request));
    await_admission(*channel, session->service.engine.while_alive(join));
  });
}

void ask_cluster(const SessionPtr& session, const std::string& cluster, const wire::Request& request,
                 const std::function<bool(const Result<std::string_view>&, const net::ConnectionPtr&)>& on_frame) {
  auto& engine = session->service.engine;
  const auto listen = [&engine, on_frame](const net::ConnectionPtr& channel) {
    channel->receive(
        engine.while_alive([channel, on_frame](std::string_view frame) {
          // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the call may end this lambda
          const auto keep = channel;
          if (!on_frame(frame, keep)) keep->close();
        }),
        engine.while_alive([on_frame](net::CloseCause) { on_frame(fail(ErrorCode::Unreachable), nullptr); }));
  };
  open_visit(session, cluster, [&engine, listen, on_frame, frame = wire::encode(request)](const auto& channel) {
    if (!channel) return void(on_frame(fail(channel.error()), nullptr));
    (*channel)->send(frame);
    await_admission(*channel, engine.while_alive([listen, on_frame, channel](const Result<>& admitted) {
      admitted ? listen(*channel) : void(on_frame(fail(admitted.error()), nullptr));
    }));
  });
}

void change_at(const SessionPtr& session, const std::string& cluster, const std::string& token, wire::Request request,
               std::function<void(wire::Reply)> then) {
  if (!token.empty()) request.token = store::digest_of(token);
  ask_cluster(session, cluster, request,
              [session, token, then = std::move(then)](const Result<std::string_view>& frame, const auto& /*channel*/) {
                auto reply = frame ? wire::decode<wire::Reply>(*frame) : fail(frame.error());
                if (reply || reply.error().code != ErrorCode::Unreachable) {
                  then(reply ? std::move(*reply) : wire::Reply{reply.error()});
                  return false;
                }
                session->service.receipts.abandon(token);
                session->sever();
                session->surrender();
                return false;
              });
}

void receive_visitor(Service& service, const std::string& link, net::ConnectionPtr channel) {
  net::Connection& connection = *channel;
  connection.receive(service.engine.while_alive([&service, link, channel = std::move(channel)](std::string_view frame) {
    const auto keep = channel;  // NOLINT(performance-unnecessary-copy-initialization): the call may end this lambda
    keep->pause(true);
    const auto visitor = wire::decode<wire::Visitor>(frame);
    visitor ? admit(service, std::string(link), keep, *visitor) : turn_away(keep, visitor.error());
  }),
                     [](net::CloseCause) {});
}

bool may_relay(const core::Clusters& clusters, const wire::LinkedCluster& from, std::string_view to) {
  const auto is_member = [](const auto* link) { return link != nullptr && link->shares_accounts && !link->was_joined; };
  return is_member(&from) && is_member(clusters.find(to)) && from.name != to;
}

void check_foreigner(Service& service, const std::string& cluster, net::Caller caller, const std::string& name,
                     const std::function<void(Result<core::Actor>)>& then) {
  auto& host = service.host;
  const auto own = host.site.config.node.cluster_name;
  const auto refuse = [=](std::string_view why) {
    then(fail(ErrorCode::AccessDenied, format("user {} of cluster {} {} on {}", printable(name), cluster, why, own)));
  };
  const auto with_user = [=, &service, &host](const std::shared_ptr<const net::UserInfo>& user) {
    if (!user->known || user->user != name) return refuse(format("does not have uid {}", caller.uid));
    if (caller.uid != host.options.only_user.value_or(caller.uid)) return refuse("is not served");
    host.users.look_up(caller.uid, user->primary_gid, service.engine.while_alive([=, &host](const auto& plain) {
      if (std::ranges::count(plain->groups, caller.gid) == 0) return refuse(format("is not in group {}", caller.gid));
      then(actor_of(host, *user));
    }));
  };
  host.users.look_up(caller.uid, caller.gid, service.engine.while_alive(with_user));
}

// A cluster of one's own has no other user to protect.
bool counts_as_own_root(const Host& host, wire::RootRights rights) {
  return rights == wire::RootRights::All || host.options.only_user;
}

std::unexpected<Error> refuse_root(std::string_view cluster) {
  return fail(ErrorCode::AccessDenied, format("this cluster does not trust the root of cluster {} with that", cluster));
}

}  // namespace sluice::controller
