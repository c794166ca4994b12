#include "node/relays.h"

#include "base/time.h"
#include "log/log.h"

namespace sluice::node {
namespace {

void refuse(net::Connection& parent, const OpenPlaces& request, const std::string& why) {
  for (const Target& target : request.targets) {
    const wire::PlaceOutcome outcome{.exit = {.code = 1}, .failure = why, .end_time = wall_clock()};
    parent.send(wire::encode(FromBranch{target.place, outcome}));
  }
}

}  // namespace

void Relays::open(const net::ConnectionPtr& parent, const std::string& peer, OpenPlaces request) {
  const std::string& self = services_.options.name;
  if (request.targets.empty() || request.targets.front().contact.name != self || request.run == wire::kScriptRun) {
    return refuse(*parent, request, format("the request is not for node {}", self));
  }
  const AttemptId attempt = request.attempt;
  jobs_.await(attempt, [this, &self, parent, peer, request = std::move(request)](Job* job) mutable {
    if (job == nullptr) return refuse(*parent, request, format("node {} does not have the job", self));
    if (!job->has_node(peer)) {
      log::warning("node {} may not launch steps of job {}", peer, job->record().id);
      return refuse(*parent, request, format("node {} is not one of the job's", peer));
    }
    start(parent, *job, std::move(request));
  });
}

void Relays::start(const net::ConnectionPtr& parent, Job& job, OpenPlaces request) {
  const wire::PlaceKey key{request.attempt, request.run, request.targets.front().place};
  Relay& relay = relays_[key];
  relay.parent = parent;
  relay.routes = std::make_unique<Fanout>(services_, [&relay](std::uint32_t place, wire::PlaceNews news) {
    relay.parent->send(wire::encode(FromBranch{place, std::move(news)}));
  });
  relay.routes->open(job, std::move(request));
  parent->receive(
      [&relay](std::string_view frame) {
        const auto message = wire::decode<ToBranch>(frame);
        if (!message) return;
        if (const auto* order = std::get_if<OrderForPlaces>(&*message)) return relay.routes->send(*order);
        relay.routes->release();
      },
      [this, key](net::CloseCause) { relays_.erase(key); });
  parent->pause(false);
}

}  // namespace sluice::node
