// sluice clusters, and -M.
#include <algorithm>

#include "base/address.h"
#include "base/overloaded.h"
#include "controller/peers.h"
#include "controller/requests.h"
#include "controller/visits.h"
#include "core/sent_records.h"
#include "wire/codec.h"
#include "wire/join_token.h"

namespace sluice::controller {
namespace {

wire::ClusterList list_clusters(Service& service) {
  using wire::Relation;
  const auto& state = service.engine.state();
  const auto& clusters = *state.clusters;
  wire::ClusterList list{.federation = state.directory.cluster(kOwnCluster)->federation,
                         .federated_view = state.config->several_clusters.federated_view};
  auto& all = list.clusters;
  all.push_back({state.config->node.cluster_name, Relation::Self, true, service.host.name, service.host.options.port,
                 wire::RootRights::All});
  for (const auto& [name, link] : clusters.linked) {
    const auto relation = link.is_home()         ? Relation::Home
                          : link.shares_accounts ? Relation::Member
                                                 : Relation::External;
    all.push_back({.name = name, .relation = relation, .root_rights = link.root_rights});
    for (const auto& entry : core::entries_for(clusters, link))
      all.back().unsent_jobs += clusters.unsent.at(entry).size();
    for (const auto& member : link.members)
      all.push_back({.name = member, .relation = Relation::Member, .root_rights = link.root_rights});
  }
  const auto add_unlinked = [&](const std::string& name) -> wire::ClusterView& {
    const auto known = std::ranges::find_if(all, [&](const auto& view) { return iequals(view.name, name); });
    return known != all.end() ? *known : all.emplace_back(name, Relation::Unlinked);
  };
  for (const auto& [name, place] : clusters.senders) add_unlinked(name);
  for (const auto& member : clusters.federation) add_unlinked(member.name);
  for (const auto& entry : core::unlinked_entries(clusters))
    add_unlinked(entry).unsent_jobs += clusters.unsent.at(entry).size();
  for (auto& view : all) {
    if (service.peers && view.relation != Relation::Self) service.peers->describe_link(view);
    view.has_sent_records = clusters.senders.contains(view.name);
    const auto member = std::ranges::find(clusters.federation, to_lower(view.name), &ClusterRecord::name);
    if (member == clusters.federation.end()) continue;
    view.federation_index = member->federation_index;
    view.federation_state = member->federation_state;
    view.features = member->features;
  }
  std::ranges::sort(all.begin() + 1, all.end(), {}, &wire::ClusterView::name);
  return list;
}

void visit(const SessionPtr& session, const std::string& name) {
  if (name == core::own_cluster_name(session->service.engine.state())) return session->reply(wire::Done{});
  if (session->via().foreign_user) return session->reply(Error{ErrorCode::AccessDenied});
  pass_on(session, name);
}

// A link outlasts any job, so a compute host has no say in it.
Result<> check_may_link(const Session& session) {
  const auto& via = session.via();
  if (!session.actor().is_superuser() || via.foreign_user || (via.daemon.role == net::Role::Node && !via.host.empty()))
    return fail(ErrorCode::AccessDenied);
  const auto& fault = session.service.engine.fault();
  return fault ? fail(*fault) : Result<>();
}

Result<wire::Reply> make_token(Service& service, const wire::MakeClusterToken& request) {
  auto& state = service.engine.state();
  const auto authority = service.nodes.registrar.authority();
  const auto made =
      authority ? core::make_cluster_token(state, request, store::digest_of(request.secret)) : fail(authority.error());
  if (!made) return fail(made.error());
  const auto& options = service.host.options;
  return JoinTokenMade{"", made->expires, (*authority)->public_key(), own_address(options, *state.config),
                       is_loopback(options.listen_address)};
}

void change_links(const SessionPtr& session, const wire::ClusterQuestion& question) {
  auto& service = session->service;
  const auto finish = [session](const Result<>& result) { conclude(session, "", result); };
  if (const auto allowed = check_may_link(*session); !allowed) return finish(allowed);
  if (const auto* token = std::get_if<wire::MakeClusterToken>(&question)) {
    const auto made = make_token(service, *token);
    return session->reply(made ? *made : wire::Reply{made.error()});
  }
  if (const auto* join = std::get_if<wire::JoinCluster>(&question)) {
    if (join->secret.size() < wire::kJoinSecretBytes || join->token.empty()) return finish(fail(ErrorCode::Malformed));
    return peers_of(service).join(*join, finish);
  }
  auto& state = service.engine.state();
  if (const auto* removal = std::get_if<wire::RemoveCluster>(&question)) {
    const auto name = to_lower(removal->name);
    if (core::drop_unsent(state, name)) return finish({});
    const auto* link = state.clusters->link_to(name);
    if (link == nullptr) return finish(fail(format("no cluster called {} is linked with this one", printable(name))));
    if (link->name != name) return finish(fail(format("{} has joined {}, so remove it there", name, link->name)));
    peers_of(service).remove(name);
  } else {
    core::revoke_cluster_tokens(state);
  }
  finish({});
}

}  // namespace

void answer(const SessionPtr& session, const wire::AskClusters& request) {
  const auto question = wire::decode<wire::ClusterQuestion>(request.question);
  if (!question) return session->reply(question.error());
  if (std::holds_alternative<wire::ListClusters>(*question))
    return session->reply(wire::ClustersAnswer{wire::encode(list_clusters(session->service))});
  if (const auto* wanted = std::get_if<wire::VisitCluster>(&*question)) return visit(session, to_lower(wanted->name));
  change_links(session, *question);
}

}  // namespace sluice::controller
