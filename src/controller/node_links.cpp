#include "controller/node_links.h"

#include "base/overloaded.h"
#include "core/attempts.h"
#include "core/nodes.h"
#include "log/log.h"
#include "wire/codec.h"
#include "wire/requests.h"

namespace sluice::controller {
namespace {

// A node that does not run the script needs only its own share, which keeps a wide launch linear.
JobPtr with_one_share(const JobRecord& job, std::uint32_t share) {
  auto spec = std::make_shared<JobSpec>(*job.spec);
  spec->arguments.clear();
  spec->submit_line.clear();
  return std::make_shared<JobRecord>(JobRecord{
      .key = job.key,
      .attempt = job.attempt,
      .id = job.id,
      .spec = std::move(spec),
      .owner = job.owner,
      .array = job.array,
      .het = job.het,
      .state = job.state,
      .time_limit = job.time_limit,
      .memory_per_node = job.memory_per_node,
      .memory_per_cpu = job.memory_per_cpu,
      .submit_time = job.submit_time,
      .start_time = job.start_time,
      .end_time = job.end_time,
      .allocation = {job.allocation.partition, job.allocation.node_list, {job.allocation.shares[share]}},
  });
}

}  // namespace

void NodeLinks::accept(net::LinkPtr link) {
  if (link->peer().role != net::Role::Node || engine_.fault()) return;
  net::Link* raw = link.get();
  link->receive([this, raw](std::string_view frame) { on_frame(raw, frame); },
                [this, raw](net::CloseCause) { drop(raw); });
  unregistered_[raw] = std::move(link);
}

const NodeLinks::Peer* NodeLinks::find(const std::string& node) const {
  const auto found = peers_.find(node);
  return found != peers_.end() && found->second.link ? &found->second : nullptr;
}

void NodeLinks::on_frame(net::Link* link, std::string_view frame) {
  auto message = wire::decode<wire::FromNode>(frame);
  if (!message) return refuse(link, describe(message.error()));
  auto& state = engine_.state();
  core::Node* node = state.find_node(link->peer().name);
  if (node == nullptr) return refuse(link, "it is not in the configuration");
  if (unregistered_.contains(link) != std::holds_alternative<wire::Register>(*message)) {
    return refuse(link, "it must register first, and once");
  }
  std::visit(Overloaded{[&](wire::Register& registration) { on_register(link, registration); },
                        [&](const wire::Heartbeat& heartbeat) {
                          core::node_heartbeat(state, *node, heartbeat.health);
                          link->send(wire::encode(wire::ToNode{wire::Heartbeat{}}));
                        },
                        [&](const auto& report) { core::node_reports(state, *node, report); }},
             *message);
}

void NodeLinks::on_register(net::Link* link, wire::Register& registration) {
  if (registration.version > wire::kProtocolVersion) return refuse(link, "it is newer than the controller");
  if (registration.incarnation.empty()) return refuse(link, "it has no incarnation");
  const std::string name = link->peer().name;
  // Orders made so far are for the link that it had.
  engine_.catch_up();
  Peer& peer = peers_[name];
  if (peer.link) peer.link->close(net::CloseCause::Lost);
  peer = {std::move(unregistered_.extract(link).mapped()), link->peer_address(), registration.peer_port,
          registration.boot_id == host_.boot_id ? registration.socket : ""};
  link->accept_channels([this, name](net::ConnectionPtr command) { on_relay_(std::move(command), name); });
  auto& state = engine_.state();
  core::register_node(state, *state.find_node(name),
                      {std::move(registration.incarnation), std::move(registration.release), registration.hardware,
                       registration.health, registration.start_time, std::move(registration.attempts)});
  send_when_durable(peer.link, welcome_for(name));
}

void NodeLinks::drop(net::Link* link) {
  const std::string name = link->peer().name;
  link->close(net::CloseCause::Lost);
  if (unregistered_.erase(link) != 0) return;
  peers_.at(name).link.reset();
  auto& state = engine_.state();
  if (core::Node* node = state.find_node(name)) core::node_disconnected(state, *node);
}

void NodeLinks::refuse(net::Link* link, const std::string& why) {
  log::warning("node {} refused: {}", link->peer().name, why);
  link->send(wire::encode(wire::ToNode{Error{ErrorCode::Other, format("the controller refuses this node: {}", why)}}));
  drop(link);
}

void NodeLinks::send(core::Order order) {
  const Peer* peer = find(order.node);
  if (peer == nullptr) return;
  std::visit(Overloaded{[&](core::LaunchOrder& launch) { send_launch(peer->link, std::move(launch)); },
                        [&](core::Disconnect) { drop(peer->link.get()); },
                        [&](auto& message) { send_when_durable(peer->link, wire::ToNode{std::move(message)}); }},
             order.what);
}

void NodeLinks::welcome_all() {
  engine_.catch_up();
  for (const auto& [name, peer] : peers_) {
    if (peer.link) send_when_durable(peer.link, welcome_for(name));
  }
}

void NodeLinks::send_when_durable(const net::LinkPtr& link, const wire::ToNode& message) {
  auto send = [link, frame = wire::encode(message)] { link->send(frame); };
  const bool acknowledges =
      std::holds_alternative<ForgetAttempt>(message) || std::holds_alternative<StepsCommitted>(message);
  acknowledges ? engine_.sometime_durable(std::move(send)) : engine_.when_durable(std::move(send));
}

void NodeLinks::send_launch(const net::LinkPtr& link, core::LaunchOrder order) {
  const JobRecord& job = *order.job;
  wire::Launch launch{.is_batch_node = order.share == job.allocation.batch_share, .components = order.components};
  if (!launch.is_batch_node && !job.het) {
    launch.job = with_one_share(job, order.share);
    launch.contacts = {contact_of(core::batch_node(job))};
    return send_when_durable(link, std::move(launch));
  }
  launch.job = order.job;
  if (order.components.empty()) order.components = {order.job};
  for (const auto& component : order.components) {
    for (const auto& share : component->allocation.shares) launch.contacts.push_back(contact_of(share.node));
  }
  if (!launch.is_batch_node) return send_when_durable(link, std::move(launch));
  engine_.fetch_blob(job.script_digest);
  engine_.fetch_blob(job.environment_digest);
  engine_.when_durable([this, link, launch = std::move(launch)]() mutable {
    const auto* script = engine_.blob(launch.job->script_digest);
    const auto* environment = engine_.blob(launch.job->environment_digest);
    if (script != nullptr && environment != nullptr) {
      launch.script = *script;
      launch.environment = *environment;
    } else if (!launch.job->script_digest.empty()) {
      auto& state = engine_.state();
      if (core::Node* node = state.find_node(core::batch_node(*launch.job))) {
        core::node_reports(state, *node,
                           {attempt_of(*launch.job), {1, 0}, {}, "its script cannot be read from the store"});
      }
      return;
    }
    link->send(wire::encode(wire::ToNode{std::move(launch)}));
  });
}

wire::Welcome NodeLinks::welcome_for(const std::string& node) {
  auto& state = engine_.state();
  wire::Welcome welcome{state.counters.epoch, state.config->node, state.config->nodes[*find_node(*state.config, node)],
                        state.config->path};
  welcome.settings.trust_configured_hardware |= state.trust_configured_hardware;
  return welcome;
}

wire::NodeContact NodeLinks::contact_of(const std::string& node) {
  const auto found = peers_.find(node);
  if (found == peers_.end()) return {node};
  wire::NodeContact contact{node, found->second.address, found->second.port};
  const ClusterConfig& config = *engine_.state().config;
  if (const auto index = find_node(config, node)) {
    contact.threads_per_core = config.nodes[*index].threads_per_core;
    contact.features = config.nodes[*index].features;
  }
  return contact;
}

}  // namespace sluice::controller
