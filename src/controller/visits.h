// Commands on their way to another cluster, and those that come from one.
#pragma once

#include <functional>
#include <string>

#include "controller/session.h"
#include "core/clusters.h"

namespace sluice::controller {

// Calls back with a channel on which that cluster serves the session's caller. Its first frame is Done or an Error.
void open_visit(const SessionPtr& session, const std::string& cluster,
                std::function<void(Result<net::ConnectionPtr>)> then);
// Gives the connection to that cluster, which answers `request`; without one, it answers Done.
void pass_on(const SessionPtr& session, const std::string& cluster, std::optional<wire::Request> request = {});
// Calls `on_frame` with each of that cluster's replies, until it returns false. A broken link is Unreachable.
void ask_cluster(
    const SessionPtr& session, const std::string& cluster, const wire::Request& request,
    const std::function<bool(const Result<std::string_view>& frame, const net::ConnectionPtr& channel)>& on_frame);
// For a change. Its token names it among those of all callers. If the link breaks, the command is made to try again.
void change_at(const SessionPtr& session, const std::string& cluster, const std::string& token, wire::Request request,
               std::function<void(wire::Reply)> then);

// A channel that the linked cluster `link` has opened.
void receive_visitor(Service& service, const std::string& link, net::ConnectionPtr channel);
// Only a home does, and only between its members.
bool may_relay(const core::Clusters& clusters, const wire::LinkedCluster& from, std::string_view to);
// Another cluster's user is the one with the same uid here, who must have the same name and be in that group.
void check_foreigner(Service& service, const std::string& cluster, net::Caller caller, const std::string& name,
                     const std::function<void(Result<core::Actor>)>& then);
bool counts_as_own_root(const Host& host, wire::RootRights rights);
std::unexpected<Error> refuse_root(std::string_view cluster);

}  // namespace sluice::controller
